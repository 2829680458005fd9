"""A test that never passed here proves little."""

import time

import pytest

from tests.support.modules import module, named, unittests

FIRST = {**unittests(test_a="assert m.A"), **module("A = 1"), ".gitignore": ".env\nbuild\n"}


@pytest.mark.parametrize("reads", ["open('.env').close()", "os.environ['API_TOKEN']"])
def test_a_new_test_that_needs_an_ignored_file(history, reads):
    shas = history.line(6, {0: FIRST, 2: unittests(test_a="assert m.A", test_env=reads), 5: module("A = 0")})
    history.write({".env": "API_TOKEN=x\n"})
    result, culprit = named(history, shas, no_explain=False)
    assert (culprit, result.more) == (5, ())
    assert any("--overlay .env" in note for note in result.notes)
    alone, culprit = named(history, shas, bad=shas[4])
    assert (alone.status, alone.next_steps) == ("unsupported", ("Search again with `--overlay .env`.",))


def test_a_new_test_that_fails_is_still_blamed_beside_an_ignored_file(history):
    shas = history.line(3, {0: FIRST, 2: unittests(test_a="assert m.A", test_new="assert m.A == 'build'")})
    history.write({".env": "API_TOKEN=x\n", "build/out": ""})
    assert named(history, shas)[1] == 2


@pytest.mark.parametrize(("days", "good", "expected"), [(400, False, None), (400, True, 2), (1, False, 2)])
def test_an_old_test_that_never_passed_names_nobody_when_the_good_end_is_a_guess(
    history, days, good, expected
):
    history.clock = int(time.time()) - days * 86400
    dated = unittests(test_a="assert m.A", test_valid="import time; assert time.time() < 1700000000")
    shas = history.line(3, {0: FIRST, 2: dated})
    result, culprit = named(history, shas, good=shas[0] if good else None)
    assert (culprit, result.status) == (expected, "found" if expected else "good_fails")
