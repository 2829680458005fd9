"""The predicate gives the search's verdict at every commit, in a Python that has no packages."""

import os
import subprocess

import pytest

from firstbad.judges.settings import ByNumber, ByTests
from firstbad.model import Commit, Failure
from firstbad.request import WorkflowCheck
from tests.support import suites
from tests.support.history import History
from tests.support.predicates import Check

UNITTEST = "python -m unittest"
HEAD = "import unittest, m\nclass T(unittest.TestCase):\n"
A, B = (f"    def test_{name}(self): assert m.{name.upper()}\n" for name in "ab")
START = {"m.py": "A = B = 1", "test_m.py": HEAD + A + B}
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


def exit_code(check, runner, test):
    check.failure = Failure((test,), runner)
    return check.write(ByTests(check.bad, narrow=True)).run(**suites.runner_env()).returncode


@pytest.mark.parametrize("runner", RUNNERS)
def test_only_the_hunted_test_decides(history, runner):
    files, command, tests = RUNNERS[runner]
    suites.need(command.split()[0])
    history.commit(files)
    check = Check(history, command)
    assert [exit_code(check, runner, test) for test in tests] == [1, 0, 125]


def test_125_passes_through_and_an_id_stays_text(history):
    history.commit()
    test = "a.py::test_it['; touch pwned; '$(touch pwned)`touch pwned`]"
    assert exit_code(Check(history, "exit 125"), "pytest", test) == 125
    assert exit_code(Check(history, "true"), "pytest", test) == 125  # It did not run.
    assert not (history.path / "pwned").exists()


def test_another_tests_failure_and_a_renamed_file(history):
    moved = {"test_m.py": None, "test_n.py": START["test_m.py"]}
    shas = history.line(3, {0: START, 1: {"m.py": "A, B = 0, 1"}, 2: {"m.py": "A, B = 1, 0"}, 3: moved})
    check = Check(history, UNITTEST).hunt_tests()
    assert check.agreed(shas) == "pass pass fail fail"
    assert check.bisect(shas[0]) == shas[2]


def test_a_new_test_and_a_file_that_does_not_load(history):
    changes = {
        0: {"m.py": "A, B = 1, 0", "test_m.py": HEAD + A},
        1: {"m.py": "if", "test_m.py": HEAD + A + B},
        2: {"m.py": "A, B = 1, 0"},
    }
    shas = history.line(2, changes)
    assert Check(history, UNITTEST).hunt_tests().agreed(shas) == "pass skip fail"


def test_a_failure_that_needs_an_earlier_test_under_repeats(history):
    spoils = "    def test_a(self): m.B = 0\n"
    shas = history.line(1, {0: START, 1: {"test_m.py": HEAD + spoils + B}})
    check = Check(history, UNITTEST, flaky=True).hunt_tests(narrow=True)
    assert check.agreed(shas[1:]) == "pass"
    assert check.write(ByTests(check.bad, narrow=False), runs=2).agreed(shas) == "pass fail"


def junit(*failing):
    cases = (f'<testcase classname="S" name="{n}">{"<failure/>" * (n in failing)}</testcase>' for n in "ab")
    return {"results": f"<testsuite>{''.join(cases)}</testsuite>"}


REPORTS = {0: junit(), 1: junit("a"), 2: {"results": None}, 3: junit("b")}
REPORT = "cp results report.xml && ! grep -q failure report.xml"


def test_junit_xml_counts_only_when_this_run_wrote_it(history):
    shas = history.line(3, REPORTS)
    assert Check(history, REPORT).hunt_tests().agreed(shas) == "pass pass skip fail"


def job(*steps):
    return {"ci.yml": "on: push\njobs:\n  t:\n    runs-on: ubuntu-latest\n    steps:\n" + "".join(steps)}


def step(text):
    return f"    - {text}\n"


CHECKOUT = step("uses: actions/checkout@v4")


def test_a_replayed_job_is_judged_in_its_copy_of_the_checkout(history):
    shas = history.line(3, REPORTS | {0: junit() | job(CHECKOUT, step(f"{{name: Test, run: '{REPORT}'}}"))})
    check = Check(history, WorkflowCheck("ci.yml")).hunt_tests()
    assert check.agreed(shas) == "pass pass skip fail"
    assert history.git("status", "--porcelain") == ""


def test_a_replayed_step_is_narrowed_in_its_own_folder_and_variables(history):
    test = step(f"{{run: {UNITTEST}, working-directory: sub, env: {{PYTHONPATH: .}}}}")
    start = {f"sub/{name}": text for name, text in START.items()} | job(
        CHECKOUT, step("run: test -e ci.yml"), test
    )
    shas = history.line(2, {0: start, 1: {"sub/m.py": "A, B = 0, 1"}, 2: {"sub/m.py": "A, B = 1, 0"}})
    check = Check(history, WorkflowCheck("ci.yml")).hunt_tests()
    assert check.agreed(shas) == "pass pass fail"
    assert "Ran 1 test " in check.run().stdout


def test_a_clone_that_lacks_the_bad_commit_judges_the_tests_that_it_has(history, tmp_path):
    shas = history.line(1, {0: START, 1: {"m.py": "A, B = 1, 0"}})
    check = Check(history, UNITTEST).hunt_tests()
    clone = History(tmp_path / "clone")
    clone.git("fetch", "-q", str(history.path), shas[0])
    clone.git("checkout", "-q", shas[0])
    done = check.run(cwd=clone.path)
    assert (done.returncode, f"lacks commit {shas[1][:8]}" in done.stderr) == (0, True)
    clone.write({"m.py": "A, B = 1, 0"})
    assert check.run(cwd=clone.path).returncode == 1


def test_between_checkpoints_an_uncommitted_file_is_followed_through_its_rename(history):
    base = history.commit({".gitignore": "__pycache__\n"})
    bad = history.commit({"m.py": "A, B = 1, 0", "test_n.py": START["test_m.py"]})
    check = Check(history, UNITTEST, line=(Commit(bad, "", ""),)).hunt_tests()
    history.git("checkout", "-q", base)
    history.write(START | {"m.py": "A, B = 2, 0"})
    before = history.snapshot()
    assert check.run().returncode == 1
    assert history.snapshot() == before


def test_a_number_is_the_median_of_its_runs_with_a_reset_before_each(history, tmp_path):
    history.commit()
    numbers = tmp_path / "numbers"
    check = Check(history, f"head -1 {numbers}", metric=r"(\d+)", reset=f"sed -i.old 1d {numbers}")
    check.write(ByNumber(r"(\d+)", limit=50), runs=3)
    for lines, code in (("- 99 1 2", 0), ("- 99 98 2", 1), ("- none", 125)):
        numbers.write_text(lines.replace(" ", "\n"))
        assert check.run().returncode == code


def test_the_users_own_result_file_is_neither_removed_nor_read(history):
    history.commit()
    mine = '[{"name": "a", "unit": "s", "value": 9}]'
    history.write({"bench.json": mine})
    done = Check(history, "true", metric_file="bench.json").write(ByNumber(path="bench.json", limit=1)).run()
    assert (done.returncode, "did not write" in done.stderr) == (125, True)
    assert (history.path / "bench.json").read_text() == mine


def test_a_child_that_outlives_the_test_does_not_hold_up_the_verdict(history, tmp_path):
    history.commit()
    os.mkfifo(gate := tmp_path / "gate")
    check = Check(history, f"cat {gate} & echo 7").write(ByNumber(r"(\d+)", limit=5))
    try:
        assert subprocess.run([check.path], cwd=history.path, timeout=120, check=False).returncode == 1
    finally:
        os.close(os.open(gate, os.O_RDWR))
