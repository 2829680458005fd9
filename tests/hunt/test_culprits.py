"""Old and flaky failures beside the new one hide no culprit."""

import pytest

from tests.support.modules import module, named, unittests

MANY = {f"test_{number:02}": "assert m.MANY" for number in range(50)}


@pytest.mark.parametrize("good", [True, False])
@pytest.mark.parametrize("old", [{"test_old": "assert m.MANY"}, MANY])
def test_tests_that_have_always_failed(history, old, good):
    first = {**unittests(**old, test_z="assert m.Z"), **module("MANY, Z = 0, 1")}
    shas = history.line(6, {0: first, 5: module("MANY = Z = 0")})
    result, culprit = named(history, shas, good=shas[0] if good else None)
    assert (culprit, result.tests) == (5, ("test_m.T.test_z",))


def test_the_fifty_first_failing_test_has_its_own_culprit(history):
    first = {**unittests(**MANY, test_z="assert m.Z"), **module("MANY = Z = 1")}
    shas = history.line(3, {0: first, 1: module("MANY, Z = 0, 1"), 3: module("MANY = Z = 0")})
    result, culprit = named(history, shas, no_explain=False)
    assert (culprit, [(each.culprit.sha, each.tests) for each in result.more]) == (
        1,
        [(shas[3], ("test_m.T.test_z",))],
    )


@pytest.mark.parametrize("passes_in", ["(1,)", "(2, 4)", "range(2, 99, 3)"])
def test_a_flaky_bystander(history, tmp_path, passes_in):
    count = f"f = open({str(tmp_path / 'runs')!r}, 'a'); n = f.tell(); f.write('x'); f.close(); assert n in {passes_in}"
    first = {**unittests(test_flaky=count, test_z="assert m.Z"), **module("Z = 1")}
    result, culprit = named(history, history.line(8, {0: first, 6: module("Z = 0")}), confirm=3)
    assert (culprit, result.tests) == (6, ("test_m.T.test_z",))
