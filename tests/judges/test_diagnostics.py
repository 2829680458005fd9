import pytest

from firstbad.errors import Cause
from tests.support.judging import assert_found, search
from tests.support.linting import linted

RUFF = "ruff check --select F"
BODY = "".join(f"x{n} = {n}\n" for n in range(20))
UNUSED = "import os\n" + BODY


@pytest.mark.parametrize("command", [RUFF, "! grep -n import *.py | sed 's/:import/: no/' | grep ."])
def test_an_older_lint_error_that_was_mended_is_not_blamed(history, command):
    changes = {0: {"a.py": "", "b.py": ""}, 3: {"a.py": UNUSED}, 6: {"b.py": UNUSED}, 8: {"a.py": ""}}
    commits = history.line(9, changes)
    assert_found(search(history, commits, command), commits[6])


def test_a_renamed_file_keeps_the_first_culprit(history):
    changes = {0: {"a.py": BODY}, 2: {"a.py": UNUSED}, 4: {"a.py": None, "b.py": f"\n\n{UNUSED}"}}
    commits = history.line(5, changes)
    result = search(history, commits, RUFF)
    assert_found(result, commits[2])
    assert result["tests"] == ["b.py: F401 `os` imported but unused"]


def test_a_tool_that_ran_in_a_folder(history):
    older = [{"api/a.py": UNUSED}]
    bench, commits = linted(history, f"cd api && {RUFF}", {"api/a.py": None, "api/b.py": UNUSED}, older)
    before = bench.at(commits[0])
    assert (before.outcome, before.files, before.narrowed) == ("fail", ("api/a.py",), "")
    assert [bench.judge().exists(bench.failure.tests[0], sha) for sha in commits] == [False, True]


@pytest.mark.parametrize(
    ("command", "state"),
    [
        (f"{RUFF} src tests", "passed"),
        (f"{RUFF} tests && {RUFF} src", "passed"),
        (f"{RUFF} src && {RUFF} tests", "not_run"),
        (f'for f in */*.py; do {RUFF} "$f" || exit 1; done', "not_run"),
        (f"! grep -q os src/a.py && {RUFF}", "not_run"),
        (f"{RUFF} tests && ! grep -q os src/a.py", "passed"),
    ],
)
def test_a_file_passes_only_when_its_turn_came(history, command, state):
    older = [{"src/a.py": UNUSED, "tests/b.py": ""}]
    bench, commits = linted(history, command, {"src/a.py": "", "tests/b.py": UNUSED}, older)
    verdict = bench.at(commits[0])
    assert list(verdict.tests.values()) == [state]
    assert verdict.cause is (Cause.OTHER_FAILURE if state == "not_run" else None)
