"""A failure that only took another id is traced to where it began."""

from tests.support.modules import PYTEST, module, named, unittests

CASES = "import m, pytest\n@pytest.mark.parametrize('v', [{}])\ndef test_p(v):\n    assert v['n'] != m.BAD\n"
TEARDOWN = "import m\ndef teardown_module():\n    assert m.CLEAN\ndef test_a(): pass\n"


def cases(*numbers):
    return {"test_m.py": CASES.format(", ".join(f"{{'n': {number}}}" for number in numbers))}


def test_a_teardown_error_moves_to_the_last_test(history):
    changes = {0: {"test_m.py": TEARDOWN, **module("CLEAN = 1")}, 2: module("CLEAN = 0")}
    shas = history.line(4, {**changes, 4: {"test_m.py": TEARDOWN + "def test_b(): pass\n"}})
    result, culprit = named(history, shas, PYTEST)
    assert (culprit, result.tests) == (2, ("test_m.py::test_b",))


def test_a_case_is_inserted_before_the_failing_one(history):
    shas = history.line(
        3, {0: {**cases(1, 2, 3), **module("BAD = 0")}, 1: module("BAD = 2"), 3: cases(9, 1, 2, 3)}
    )
    result, culprit = named(history, shas, PYTEST)
    assert (culprit, result.tests) == (1, ("test_m.py::test_p[v2]",))


def test_a_commit_that_mends_one_test_and_breaks_another_alike_is_the_culprit(history):
    suite = {**unittests(test_1="assert m.A", test_b="assert m.B"), **module("A = B = 1")}
    assert (
        named(history, history.line(5, {0: suite, 2: module("A, B = 0, 1"), 5: module("A, B = 1, 0")}))[1]
        == 5
    )


def test_a_branch_breaks_a_test_that_main_renames(history):
    good = history.commit({**unittests(test_old="assert m.A"), **module("A = 1")})
    history.git("checkout", "-qb", "topic")
    culprit, _ = history.commit(module("A = 0")), history.commit()
    history.git("checkout", "-q", "main")
    history.commit(unittests(test_new="assert m.A"))
    merge = history.merge("topic")
    result, at = named(history, [good, culprit, merge])
    assert (at, result.merge) == (1, merge)


def test_a_renamed_test_that_always_failed_does_not_hide_another_culprit(history):
    first = {**unittests(test_old="assert m.A", test_b="assert m.B == 1"), **module("A, B = 0, 1")}
    renamed = unittests(test_new="assert m.A", test_b="assert m.B == 1")
    assert named(history, history.line(4, {0: first, 1: renamed, 3: module("A, B = 0, 2")}))[1] == 3


def test_tests_whose_names_differ_in_a_number_are_two_tests(history):
    suite = {**unittests(test_101="assert m.A", test_202="assert m.B"), **module("A = B = 1")}
    last = {**module("A, B = 1, 0"), "test_other.py": ""}
    assert named(history, history.line(5, {0: suite, 2: module("A, B = 0, 1"), 5: last}))[1] == 5


def test_a_deleted_failing_test_and_an_unrelated_new_one_are_no_rename(history):
    first = {**unittests(test_total="self.assertEqual(m.A, 1)"), **module("A = 1")}
    swapped = {**unittests(test_slug="self.assertEqual('a', 'b')"), **module("A = 1")}
    assert named(history, history.line(5, {0: first, 2: module("A = 2"), 5: swapped}))[1] == 5


def test_a_teardown_error_that_hid_behind_a_failing_test_is_not_the_new_tests(history):
    failing = TEARDOWN.replace("test_a(): pass", "test_a(): assert 0")
    changes = {0: {"test_m.py": failing, **module("CLEAN = 1")}, 1: module("CLEAN = 0")}
    shas = history.line(2, {**changes, 2: {"test_m.py": failing + "def test_b(): pass\n"}})
    result, _ = named(history, shas, PYTEST)
    assert (result.status, result.candidates) == ("range", (shas[1],))


def test_a_rename_in_the_commit_that_mends_an_import_gives_a_range(history):
    first = {**unittests(test_old="assert m.A"), **module("A = 1")}
    last = {**unittests(test_new="assert m.A"), **module("A = 0")}
    shas = history.line(3, {0: first, 1: module("A = ("), 3: last})
    result, _ = named(history, shas)
    assert (result.status, list(result.candidates)) == ("range", shas[1:])


def test_a_teardown_error_that_was_mended_is_not_its_tests_own_failure(history):
    suite = {
        "test_m.py": TEARDOWN.replace("test_a(): pass", "test_a(): assert m.A"),
        **module("CLEAN = A = 1"),
    }
    changes = {
        0: suite,
        1: module("CLEAN, A = 0, 1"),
        2: module("CLEAN = A = 0"),
        3: module("CLEAN, A = 1, 0"),
    }
    assert named(history, history.line(3, changes), PYTEST)[1] == 2
