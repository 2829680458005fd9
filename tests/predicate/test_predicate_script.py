import subprocess

import pytest

from firstbad.model import Failure
from firstbad.predicate.hunting import hunting_script
from tests.support import suites

JS = "src/calc.test.js::sums > "
JS_TESTS = (f"{JS}of two (small) > adds $1 + 2", f"{JS}is fine", f"{JS}is skipped")
# The project, its command, and the ids of a failing, a passing and a skipped test.
RUNNERS = {
    "pytest": (
        suites.PYTEST,
        "pytest -x",
        [
            f"tests/test_calc.py::{name}"
            for name in ("TestWords::test_word[a - b]", "test_fine", "test_skipped")
        ],
    ),
    "unittest": (
        suites.UNITTEST,
        "python -m unittest -v",
        [f"tests.test_calc.Sums.test_{name}" for name in ("add", "plain", "skipped")],
    ),
    "go": (
        suites.GO,
        "go test ./calc",
        [f"example.com/m/calc::Test{name}" for name in ("Words/a_b", "Fine", "Skipped")],
    ),
    "cargo": (
        suites.CARGO,
        "cargo test --lib",
        [f"calc tests::{name}" for name in ("adds", "fine", "skipped")],
    ),
    "jest": (suites.JEST, "jest --verbose --colors calc", JS_TESTS),
    "vitest": (suites.VITEST, "vitest run --reporter=verbose calc", JS_TESTS),
    "node:test": (suites.NODE, "node --test", JS_TESTS),
}


def exit_code(history, runner, test, command):
    script = hunting_script(Failure((test,), runner), command)
    return subprocess.run(
        ["sh", "-c", script], cwd=history.path, env=suites.runner_env(), check=False
    ).returncode


@pytest.mark.parametrize("runner", RUNNERS)
def test_only_the_hunted_test_decides(history, runner):
    files, command, tests = RUNNERS[runner]
    suites.need(command.split()[0])
    history.commit(files)
    if runner not in ("pytest", "go"):  # Nothing narrows these, so one real run serves all three.
        history.write({"output.txt": suites.output_of(command, history.path)})
        command = "cat output.txt; exit 1"
    assert [exit_code(history, runner, test, command) for test in tests] == [1, 0, 125]


def test_a_new_test_is_good_and_a_renamed_file_is_followed(history):
    history.commit({"test_old.py": "def test_it(): assert False\n"})
    assert exit_code(history, "pytest", "test_new.py::test_unwritten", "pytest test_new.py") == 0
    assert exit_code(history, "pytest", "test_new.py::test_it", "pytest") == 1


def test_125_passes_through_and_an_id_stays_text(history):
    history.commit()
    test = "a.py::test_it['; touch pwned; '$(touch pwned)`touch pwned`]"
    assert exit_code(history, "pytest", test, "exit 125") == 125
    assert exit_code(history, "pytest", test, "true") == 0
    assert not (history.path / "pwned").exists()


@pytest.mark.parametrize("failure", [Failure(), Failure(("a.py",), "pytest"), Failure(("A::b",), "junit")])
def test_the_script_is_unchanged_where_output_cannot_tell(failure):
    assert hunting_script(failure, "make test") == "make test"
