"""The judge against real pytest runs."""

import sys
from types import SimpleNamespace

import pytest

from firstbad.model import Failure, Outcome
from firstbad.sandbox.interfaces import Exit, Launch
from tests.support.judging import Bench
from tests.support.suites import need

PASSES = "def test_it(): pass\n"
FAILS = "def test_it(): assert False\n"
OTHER_FAILS = "open('collected-other', 'w')\ndef test_first(): assert False\n"
HUNTED = Failure(("tests/test_b.py::test_it",), "pytest")
both_ways = pytest.mark.parametrize("narrow", [True, False], ids=["narrowed", "whole"])


def bench(history, old, command="pytest -q", bad=None, failure=HUNTED):
    """The older commit, and a bench whose bad end has only the hunted test."""
    sha = history.commit(old)
    history.git("rm", "-rq", "--ignore-unmatch", "tests")
    history.commit(bad or {"tests/test_b.py": FAILS})
    return sha, Bench(history, command, failure)


def test_discovery_names_the_tests_the_cause_and_the_files(history):
    history.commit(
        {
            "conftest.py": "",
            "pkg/calc.py": "def add():\n    raise ValueError('no sums today')\n",
            "tests/test_b.py": "from pkg import calc\ndef test_it():\n    calc.add()\n",
        }
    )
    found = Bench(history, "pytest -rN --tb=native").found
    assert (found.outcome, found.runner, found.failed) == (Outcome.FAIL, "pytest", HUNTED.tests)
    assert found.files == ("pkg/calc.py", "tests/test_b.py")
    assert found.excerpt.endswith("ValueError: no sums today")
    assert "a run" not in found.excerpt


def test_with_no_tests_named_the_exit_code_decides_and_the_error_is_quoted(history):
    history.commit({"check.py": "import lib\n", "lib.py": "print('noise\\n' * 50)\nraise OSError('boom')\n"})
    found = Bench(history, "python check.py").found
    assert (found.outcome, found.failed, found.files) == (Outcome.FAIL, (), ("lib.py", "check.py"))
    assert found.excerpt.endswith("OSError: boom")


@both_ways
def test_another_failure_and_stopping_early_do_not_hide_a_pass(history, narrow):
    files = {"tests/test_a.py": OTHER_FAILS, "tests/test_0.py": "import gone\n", "tests/test_b.py": PASSES}
    sha, runs = bench(history, files, "pytest -x")
    verdict = runs.at(sha, narrow)
    assert verdict.outcome is Outcome.PASS
    assert verdict.failed == (() if narrow else ("tests/test_0.py", "tests/test_a.py::test_first"))
    assert verdict.narrowed == ("only the failing test" if narrow else "")
    assert runs.touched("collected-other") is not narrow


def test_once_the_runner_is_known_discovery_sees_past_the_first_failure(history):
    sha, runs = bench(history, {"tests/test_a.py": OTHER_FAILS, "tests/test_b.py": FAILS}, "pytest -x")
    failures = [runs.run(sha, runs.judge(Failure(runner=runner))).failed for runner in (None, "pytest")]
    assert failures == [("tests/test_a.py::test_first",), ("tests/test_a.py::test_first", *HUNTED.tests)]


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("import pytest\ndef test_it(): pytest.importorskip('gone')\n", "was skipped or not reached"),
        ("import pytest\npytest.importorskip('gone')\n" + PASSES, "did not run"),
        ("import gone\n" + PASSES, "could not be loaded"),
        ("import os\nos._exit(0)\n" + PASSES, "did not run"),
    ],
)
def test_a_test_that_did_not_run_says_nothing(history, source, reason):
    sha, runs = bench(history, {"tests/test_b.py": source})
    verdict = runs.at(sha)
    assert (verdict.outcome, verdict.reason) == (Outcome.SKIP, f"tests/test_b.py::test_it {reason}")


def test_a_test_that_the_project_skips_is_good_except_at_the_bad_end(history):
    marks = ("@pytest.mark.skip", "@pytest.mark.xfail", "pytest.skip('later', allow_module_level=True)")
    commits = [history.commit({"tests/test_b.py": f"import pytest\n{mark}\n{FAILS}"}) for mark in marks]
    history.commit({"tests/test_b.py": f"import pytest\n@pytest.mark.skipif(True, reason='here')\n{FAILS}"})
    runs = Bench(history, "pytest -q", HUNTED)
    assert {(one.outcome, *one.tests.values()) for one in map(runs.at, commits)} == {("pass", "skipped")}
    assert runs.at(runs.bad).outcome is Outcome.SKIP


def test_a_value_that_is_new_in_every_run_is_no_part_of_an_id(history):
    fixed = "123e4567-e89b-12d3-a456-426614174000"
    source = "import pytest, uuid\n@pytest.mark.parametrize('key', [str(uuid.uuid4()), '{0}'])\n"
    source += "def test_it(key): assert key {1} '{0}'\n"
    other_fails, runs = bench(
        history,
        {"tests/test_b.py": source.format(fixed, "!=")},
        bad={"tests/test_b.py": source.format(fixed, "==")},
        failure=None,
    )
    (hunted,) = runs.failure.tests
    again = runs.at(runs.bad)
    assert (again.outcome, again.symptoms[hunted]) == (Outcome.FAIL, runs.found.symptoms[hunted])
    assert runs.state(other_fails) == "passed"


def test_output_that_was_cut_shows_no_pass(history, tmp_path):
    history.commit({"tests/test_b.py": FAILS})
    runs = Bench(history, "true", HUNTED)
    runs.at(runs.bad)
    run = SimpleNamespace(sha=runs.bad, tree=runs.tree, temp=tmp_path, note=print, share=print)
    judge, verdicts = runs.judge(), []
    for cut in (False, True):
        judge.prepare(run, Launch("tox", {}, run.tree))
        verdicts.append(judge.judge(run, Exit(1, "tests/test_b.py::test_it PASSED\n", cut=cut)))
    assert [(one.outcome, len(one.unread)) for one in verdicts] == [("pass", 0), ("skip", 1)]


def test_leaving_out_a_whole_folder_counts_as_narrowing(history):
    sha, runs = bench(history, {"tests/unit/a_test.py": OTHER_FAILS, "tests/test_b.py": PASSES})
    assert runs.at(sha).narrowed == "only the failing test"
    assert runs.at(runs.bad).narrowed == ""  # It is the only test there.


def test_a_deselected_test_is_run_when_narrowing_and_says_nothing_otherwise(history):
    files = {"tests/test_b.py": FAILS + "def test_more(): pass\n"}
    sha, runs = bench(history, files, "pytest --deselect tests/test_b.py::test_it")
    assert (runs.state(sha), runs.state(sha, narrow=False), runs.code) == ("failed", "not_run", 0)


def test_a_shard_that_lacks_the_file_is_no_pass(history):
    sha, runs = bench(
        history, {"tests/test_a.py": PASSES, "tests/test_b.py": FAILS}, "pytest tests/test_a.py"
    )
    assert (runs.state(sha, narrow=False), runs.code) == ("not_run", 0)


def test_a_crash_before_the_test_says_nothing_and_a_crash_in_it_is_a_failure(history):
    crash = "import os\ndef test_{}(): os._exit(139)\n"
    inside = history.commit({"tests/test_b.py": crash.format("it")})
    before, runs = bench(history, {"tests/test_b.py": crash.format("first") + PASSES})
    assert (runs.state(before, narrow=False), runs.state(inside)) == ("not_run", "failed")


def test_a_pass_in_one_invocation_does_not_cover_another_that_broke(history):
    files = {"tests/test_b.py": PASSES, "conftest.py": "import os\nassert os.environ['LEG'] == '1'\n"}
    sha, runs = bench(history, files, "LEG=1 pytest && LEG=2 pytest")
    assert runs.state(sha) == "not_run"


@pytest.mark.parametrize(
    "old",
    [
        {"README": ""},
        {"tests/test_b.py": "def test_item(): pass\n"},
        {"tests/test_b.py": "import gone\n"},
    ],
)
def test_a_test_not_written_yet_is_good(history, old):
    sha, runs = bench(history, old, "pytest tests/test_b.py::test_it || exit 2")
    assert (runs.state(sha), runs.code) == ("absent", 2)


def test_a_namesake_that_lives_on_is_not_the_hunted_test(history):
    keep = {"tests/test_a.py": FAILS}
    sha, runs = bench(history, keep, bad={**keep, "tests/test_b.py": FAILS})
    assert runs.state(sha, narrow=False) == "absent"


def test_a_namesake_in_another_class_is_not_the_hunted_test(history):
    old = "class TestA:\n    def test_it(self): assert False\nclass TestB:\n    def test_x(self): pass\n"
    bad = {"tests/test_b.py": old + "    def test_it(self): assert False\n"}
    failure = Failure(("tests/test_b.py::TestB::test_it",), "pytest")
    sha, runs = bench(history, {"tests/test_b.py": old}, bad=bad, failure=failure)
    assert runs.state(sha) == "absent"


@pytest.mark.parametrize(
    ("old", "state"),
    [
        ({"tests/old/test_a.py": FAILS}, "failed"),
        ({"tests/test_a.py": "x = 1\n" * 30 + PASSES, "tests/test_b.py": "def test_x(): pass\n"}, "passed"),
        ({"tests/test_b.py": "class TestOld:\n    def test_it(self): assert False\n"}, "failed"),
    ],
    ids=["renamed file", "other file", "other class"],
)
def test_a_moved_test_is_followed(history, old, state):
    sha, runs = bench(history, old)
    assert runs.state(sha) == state


def test_an_inherited_test_is_followed_through_a_renamed_file(history):
    def files(name, result):
        base = f"class Base:\n    def test_it(self): assert {result}\n"
        return {"tests/base.py": base, f"tests/{name}": "from base import Base\nclass TestOne(Base): pass\n"}

    failure = Failure(("tests/test_b.py::TestOne::test_it",), "pytest")
    sha, runs = bench(history, files("test_a.py", True), bad=files("test_b.py", False), failure=failure)
    assert runs.state(sha) == "passed"


@pytest.mark.parametrize(
    ("values", "state"),
    [("['ok', '--x; $(touch pwned)']", "failed"), ("['ok']", "absent"), ("['spelled otherwise']", "absent")],
)
def test_parameters(history, values, state):
    source = "import pytest\n@pytest.mark.parametrize('v', {})\ndef test_it(v): assert v == 'ok'\n"
    failure = Failure(("tests/test_b.py::test_it[--x; $(touch pwned)]",), "pytest")
    sha, runs = bench(history, {"tests/test_b.py": source.format(values)}, failure=failure)
    assert runs.state(sha) == state
    assert not runs.touched("pwned")


def test_a_collection_error_can_itself_be_hunted(history):
    missing = history.commit()
    renamed = history.commit({"tests/test_a.py": "import gone\n"})
    loads, runs = bench(
        history,
        {"tests/test_a.py": None, "tests/test_b.py": FAILS},
        bad={"tests/test_b.py": "import gone\n"},
        failure=None,
    )
    assert runs.failure.tests == ("tests/test_b.py",)
    assert [runs.state(sha) for sha in (missing, renamed, loads)] == ["absent", "failed", "passed"]


@pytest.mark.parametrize(
    "command",
    [
        "make test",
        "tox -q",
        "coverage run -m pytest && coverage report --fail-under=100",
        "pytest --cov=tests --cov-fail-under=100 -n 2 -W error",
        f"export PYTHONPATH=src\n{sys.executable} -m pytest",
        "uv run --no-project --offline pytest",
        "cd tests && pytest",
    ],
)
def test_narrowing_reaches_pytest_behind_other_tools(history, command):
    need("make", "tox", "coverage", *(["uv"] if "uv" in command else []))
    tox = "[testenv]\nskip_install = true\nsetenv = PYTHONPATH=src\nallowlist_externals = *\n"
    files = {
        "Makefile": "test:\n\tPYTHONPATH=src python -m pytest\n",
        "tox.ini": f"{tox}commands = {sys.executable} -m pytest\n",
        "tests/test_a.py": OTHER_FAILS,
        "tests/test_b.py": PASSES,
    }
    sha, runs = bench(history, files, command)
    runs.env = {"VIRTUALENV_NO_SEED": "1"}
    if command.startswith("cd"):
        runs.failure = Failure(("test_b.py::test_it",), "pytest")
    verdict = runs.at(sha)
    assert (verdict.outcome, verdict.narrowed) == (Outcome.PASS, "only the failing test")
    assert not runs.touched("collected-other")


def test_a_pytest_that_the_plugin_does_not_reach_is_read_from_its_output(history):
    files = {"tests/test_a.py": OTHER_FAILS, "tests/test_b.py": PASSES}
    sha, runs = bench(history, files, "python -I -m pytest -q")
    verdict = runs.at(sha)
    assert (verdict.outcome, verdict.narrowed) == (Outcome.PASS, "")
    runs.command = "python -I -m pytest -rs"
    assert runs.state(sha) == "passed"
    runs.command = "python -I -m pytest -rs -x"
    assert runs.state(sha) == "not_run"


def test_a_pytest_that_a_test_starts_is_left_alone(history):
    source = """
def test_it(pytester):
    pytester.makepyfile(test_inner="def test_it(): assert False\\ndef test_more(): pass")
    pytester.runpytest().assert_outcomes(passed=1, failed=1)
    pytester.runpytest_subprocess().assert_outcomes(passed=1, failed=1)
"""
    sha, runs = bench(history, {"tests/test_b.py": source}, "pytest -p pytester")
    verdict = runs.at(sha)
    assert (verdict.outcome, verdict.failed) == (Outcome.PASS, ())


def test_the_projects_own_sitecustomize_still_runs(history):
    files = {"site/sitecustomize.py": "open('customized', 'w')\n", "tests/test_b.py": PASSES}
    sha, runs = bench(history, files, "PYTHONPATH=site pytest")
    assert runs.state(sha) == "passed"
    assert runs.touched("customized")


def test_exit_125_and_a_timeout_outrank_what_the_tests_said(history):
    sha, runs = bench(history, {"tests/test_b.py": PASSES}, "pytest; exit 125")
    assert runs.at(sha).outcome is Outcome.SKIP
    run = type("Run", (), {"tree": runs.tree, "temp": runs.tree})
    assert runs.judge().judge(run, Exit(None, "tests/test_b.py::test_it PASSED")).outcome is Outcome.SKIP


def test_an_id_that_a_person_typed_needs_no_runner_and_may_leave_out_parameters(history):
    source = "import pytest\n@pytest.mark.parametrize('v', [1, 2])\ndef test_it(v): assert v < {}\n"
    files = [{"tests/test_b.py": source.format(limit)} for limit in (3, 2)]
    sha, runs = bench(history, files[0], bad=files[1], failure=Failure(HUNTED.tests))
    assert (runs.state(sha), runs.state(runs.bad)) == ("passed", "failed")


def test_exists_goes_by_the_exact_name_and_place(history):
    sha, runs = bench(history, {"tests/test_a.py": "class TestA:\n    def test_it(self): pass\n"})
    exists = runs.judge().exists
    assert exists("tests/test_a.py::TestA::test_it[1]", sha)
    assert not exists("tests/test_a.py::TestA::test_it", runs.bad)
    assert not exists("tests/test_a.py::TestB::test_it", sha)
    assert not exists("tests/test_a.py::TestA::test_i", sha)


def test_questions_differ_only_where_verdicts_could(history):
    _, runs = bench(history, {"README": ""})
    asked = [(Failure(), False), (Failure(timed_out=True), False), (HUNTED, False), (HUNTED, True)]
    assert len({runs.judge(*one).question for one in asked}) == 4
    assert runs.judge(Failure(), True).question == runs.judge(Failure(), False).question
