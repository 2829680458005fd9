"""Whole searches, through the real command, in which the exit code alone would name an innocent commit."""

import os

import pytest

from tests.support.judging import assert_found, search
from tests.support.suites import function_test, need, runner_env


@pytest.mark.slow
def test_the_predicate_hunts_the_same_test_under_git_bisect(history, monkeypatch):
    changes = {3: function_test("x", False), 5: function_test("x", True), 7: function_test("y", False)}
    commits = history.line(8, {0: function_test("x", True) | function_test("y", True), **changes})
    result = search(history, commits, "pytest -q")
    assert_found(result, commits[7])
    assert os.access(result["predicate"], os.X_OK)
    monkeypatch.setenv("PYTEST_ADDOPTS", runner_env()["PYTEST_ADDOPTS"])
    history.git("bisect", "start", commits[8], commits[0])
    assert f"{commits[7]} is the first bad commit" in history.git("bisect", "run", result["predicate"])


NEW_TEST = {
    0: {"lib.py": "VALUE = 1\n", "Makefile": "test:\n\tpytest -q test_new.py\n"},
    2: {"lib.py": "VALUE = 2\n"},
    5: {"test_new.py": "import lib\ndef test_value(): assert lib.VALUE == 1\n"},
}


def test_a_new_test_has_been_failing_since_it_was_added(history):
    need("make")
    commits = history.line(6, NEW_TEST)
    result = search(history, commits, "make test")
    assert_found(result, commits[5])
    assert "since it was added" in result["summary"]


def test_overlaying_a_new_test_finds_the_older_cause(history):
    need("make")
    commits = history.line(6, NEW_TEST)
    assert_found(search(history, commits, "make test", "--overlay", "test_new.py"), commits[2])


@pytest.mark.slow
@pytest.mark.parametrize("new_name", ["test_value", "test_renamed"], ids=["file", "file and function"])
def test_a_renamed_test_behind_an_earlier_failure(history, new_name):
    source = "import lib\ndef {}(): assert lib.VALUE == 1\n"
    changes = {
        0: {"lib.py": "VALUE = 1\n", "test_old.py": source.format("test_value")} | function_test("a", True),
        2: function_test("a", False),
        3: {"lib.py": "VALUE = 2\n"},
        6: {"test_old.py": None, "test_new.py": source.format(new_name)} | function_test("a", True),
    }
    commits = history.line(7, changes)
    assert_found(search(history, commits, "pytest -x"), commits[3])


def test_a_failure_that_needs_an_earlier_test_falls_back_to_the_whole_command(history):
    source = "seen = []\ndef test_a(): seen.extend({})\ndef test_b(): assert not seen\n"
    commits = history.line(3, {0: {"test_x.py": source.format("[]")}, 2: {"test_x.py": source.format("[1]")}})
    assert_found(search(history, commits, "pytest"), commits[2])
