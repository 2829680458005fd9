"""A commit may fail for another reason than the bad end does."""

import pytest

from firstbad.errors import FirstbadError
from firstbad.judges.tests.unstarted import nothing_started
from tests.support.searching import culprit_of, search

UNITTEST = "python -m unittest"
SUITE = """import unittest, m
class T(unittest.TestCase):
    def test_a(self): assert m.A
    def test_b(self): assert m.B
"""


def project(history, length, modules):
    changes = {at: {"m.py": text} for at, text in modules.items()}
    return history.line(length, {0: {"m.py": "A = B = 1", "test_m.py": SUITE}, **changes})


def bisected(history, shas, result):
    history.git("bisect", "start", shas[-1], shas[0])
    said = history.git("bisect", "run", result.predicate)
    return [sha for sha in shas if f"{sha} is the first bad commit" in said]


def test_a_mended_test_is_not_blamed_for_a_failure_that_names_none(history):
    shas = project(history, 4, {2: "A, B = 0, 1", 3: "A = B = 1", 4: "import os; os._exit(1)"})
    assert culprit_of(search(history, UNITTEST, good=shas[0], confirm=1)) == shas[4]


def test_another_failure_that_lasts_until_todays_may_have_hidden_it(history):
    shas = project(history, 3, {1: "A, B = 0, 1", 3: "import os; os._exit(1)"})
    result = search(history, UNITTEST, good=shas[0], confirm=1)
    assert (result.status, list(result.candidates)) == ("range", shas[1:])


def test_a_test_that_was_seen_mended_is_blamed_on_its_second_break(history):
    shas = project(history, 6, {1: "A, B = 0, 1", 2: "A, B = 1, 0", 6: "A = B = 0"})
    result = search(history, UNITTEST, good=shas[0], confirm=1, no_explain=False)
    assert (culprit_of(result), result.tests) == (shas[2], ("test_m.T.test_b",))
    assert [(more.culprit.sha, more.tests) for more in result.more] == [(shas[6], ("test_m.T.test_a",))]


def test_the_predicate_looks_past_another_unittest_failure(history):
    shas = project(history, 3, {1: "A, B = 0, 1", 3: "A, B = 1, 0"})
    result = search(history, UNITTEST, good=shas[0], confirm=1)
    assert bisected(history, shas, result) == [culprit_of(result)] == [shas[3]]


def test_the_predicate_leaves_no_stale_build_and_keeps_the_users_files(history):
    shas = history.line(4, {0: {".gitignore": "build/\nmine\n", "v": "ok"}, 3: {"v": "no"}})
    history.write({"mine": "kept"})
    command = "[ -d build ] || { mkdir build; cp v build; }; grep -q ok build/v"
    assert bisected(history, shas, search(history, command, good=shas[0], confirm=1)) == [shas[3]]
    assert history.git("status", "--porcelain", "--ignored").strip() == "!! mine"


def test_a_command_that_names_a_renamed_file(history):
    moved = {"test_m.py": None, "test_n.py": SUITE}
    shas = history.line(2, {0: {"m.py": "A = B = 1", "test_m.py": SUITE}, 1: {"m.py": "A = B = 0"}, 2: moved})
    assert culprit_of(search(history, f"{UNITTEST} test_n.T.test_a", good=shas[0], confirm=1)) == shas[1]


def test_looking_back_does_not_jump_to_an_older_fault_with_other_words(history):
    states = {0: "ok", 1: "old fault", 3: "ok", 4: "new fault"}
    shas = history.line(6, {at: {"state": text} for at, text in states.items()})
    assert culprit_of(search(history, "cat state; grep -q ok state", confirm=1)) == shas[4]


def test_a_script_that_is_absent_out_of_sight_of_the_command_line(history):
    shas = history.line(
        2, {0: {"d/t.py": "", "d/keep": ""}, 1: {"d/t.py": None}, 2: {"d/t.py": "raise OSError"}}
    )
    result = search(history, "cd d && python -S t.py", good=shas[0], confirm=1)
    assert (result.status, list(result.candidates)) == ("range", shas[1:])
    with pytest.raises(FirstbadError, match="No module named pytset"):
        search(history, "python -S -m pytset", good=shas[0])


@pytest.mark.parametrize(
    ("output", "unstarted"),
    [
        ("make: *** No rule to make target 'tset'.  Stop.", True),
        ("make: *** No rule to make target 'a.h', needed by 'a.o'.  Stop.", False),
        ("make: ./check: No such file or directory\nmake: *** [Makefile:2: test] Error 127", True),
        ("sh: 0: cannot open x.sh: No such file", True),
        ("/usr/bin/bash: line 1: cd: web: No such file or directory", True),
        ('npm error Missing script: "tset"\nnpm error', True),
        ("Error: Cannot find module 't.js'\n  code: 'MODULE_NOT_FOUND',\n  requireStack: []\n}", True),
        ("Error: Cannot find module './a'\n  requireStack: [ 't.js' ]\n}", False),
        ("ModuleNotFoundError: No module named 'a'", False),
        ("sh: 1: tput: not found\nAssertionError", False),
    ],
)
def test_what_a_missing_script_looks_like(output, unstarted):
    assert bool(nothing_started(output.split("\n"))) is unstarted


def test_a_build_is_not_taken_for_an_install_because_a_dependency_changed(history):
    files = {"gen.sh": "cat v > out", "v": "ok", "requirements.txt": ""}
    shas = history.line(6, {0: files, 1: {"requirements.txt": "a"}, 5: {"v": "no"}})
    result = search(history, "grep -q ok out", good=shas[0], setup="sh gen.sh", confirm=1)
    assert culprit_of(result) == shas[5]
    assert not any("contradicted" in note for note in result.notes)
