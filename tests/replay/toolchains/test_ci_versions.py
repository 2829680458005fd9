import os
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from firstbad.errors import Untestable
from firstbad.hunt.engine import hunt
from firstbad.hunt.runs.key import Conditions
from firstbad.replay.toolchains import tools
from firstbad.replay.toolchains.actions.programs import setup_program
from firstbad.replay.toolchains.setup_step import SetupStep, SharedSetup
from firstbad.request import Hints, JobVersions, WorkflowCheck
from firstbad.sandbox.interfaces import RunAgain
from tests.support import workflows
from tests.support.bench import a_request
from tests.support.searching import breaking_line, request_for
from tests.support.workflows import CI

pytestmark = [
    pytest.mark.skipif(os.name == "nt", reason="the steps are POSIX shell"),
    pytest.mark.usefixtures("tool_cache"),
]
NODE_SAYS = "v{version} {home}/bin/node"


@pytest.fixture
def bare_machine(shell_tools, monkeypatch):
    monkeypatch.setenv("PATH", str(shell_tools))


def logged(runner="", earlier=None, by_number=(), **toolchains):
    return Hints(red=JobVersions(toolchains, {}, runner, 0, earlier or {}, by_number))


def go(job, version):
    return job.uses("actions/setup-go@v5", go_version=version)["go-version"]


def test_each_step_gets_the_logged_release_that_it_accepts(new_job):
    job = new_job(hints=logged(go="1.5.9"))
    assert [go(job, asked) for asked in ("1.5", "1.x", "stable", "oldstable", "")] == ["1.5.9"] * 5
    assert go(job, "1.6") == "1.6.1"
    assert job.toolchains.notes() == ["The replay used Go 1.5.9, as CI did."]
    job = new_job(hints=logged(go="1.5.9", earlier={"go": ("1.6.1",)}))
    assert [go(job, asked) for asked in ("1.x", "1.5")] == ["1.6.1", "1.5.9"]


def test_a_commit_that_leaves_the_series_open_does_not_get_the_one_that_a_later_commit_names(new_job):
    job = new_job(hints=logged(go="1.5.9", by_number=("1.5.9",)))
    assert [go(job, asked) for asked in ("1.5", ">=1.5")] == ["1.5.9", "1.6.1"]


def test_a_release_that_cannot_be_had_is_named(new_job):
    job = new_job(hints=logged(go="1.5.12"))
    assert go(job, "1.x") == "1.5.10"
    assert "CI used Go 1.5.12, which could not be installed" in job.toolchains.notes()[0]


def test_a_series_that_cannot_be_had_is_named_in_the_answer(history):
    steps = "- {uses: actions/setup-go@v5, with: {go-version: 1.x}}\n- {name: Test, run: grep -q ok state}\n"
    good, _ = breaking_line(history, 1, 1, {0: {CI: workflows.job(steps)}})
    request = request_for(history, hints=logged("ubuntu-24.04 1", go="1.7.2"), good=good)
    result = hunt(replace(request, check=WorkflowCheck(CI, step="Test")))
    assert (result.status, "CI used Go 1.7.2" in result.summary) == ("unsupported", True)
    assert "`firstbad init --action host`" in result.next_steps[0]
    assert [note for note in result.notes if note.startswith("CI ran on the image ubuntu-24.04 1,")]


def test_a_required_release_outranks_the_log_and_has_no_stand_in(new_job):
    assert go(new_job(hints=logged(go="1.6.1"), toolchains={"go": "1.5.9"}), "1.x") == "1.5.9"
    assert go(new_job(toolchains={"go": "1.5"}), "1.x") == "1.5.10"
    with pytest.raises(Untestable, match=r"Go 1\.5\.8"):
        go(new_job(toolchains={"go": "1.5.8"}), "1.x")


def test_runs_with_other_versions_are_not_taken_from_the_journal():
    given = (
        {},
        {"hints": logged(go="1.5.9")},
        {"hints": logged("ubuntu-22.04 1")},
        {"toolchains": {"go": "1"}},
    )
    assert len({Conditions.of(a_request(**each), "search") for each in given}) == len(given)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere it is provided at once")
def test_with_no_set_up_step_the_runners_version_comes_when_it_is_called(new_job, tool_cache, monkeypatch):
    tool_cache("node", "node", NODE_SAYS, "20.1.0", "22.1.0", "24.1.0")
    [own] = Path(os.environ["RUNNER_TOOL_CACHE"]).glob("node/20.1.0/*/bin")
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{own}")
    assert new_job("node x").sh("node").startswith("v20.")
    assert new_job("node x", hints=logged("ubuntu-26.04-arm 1")).sh("node").startswith("v24.")

    job = new_job("make", hints=logged("ubuntu-24.04 1"))
    with pytest.raises(RunAgain):
        job.toolchains.after_step(job.run, job.attempt("node"), True)
    assert new_job("make", hints=logged("ubuntu-24.04 1")).sh("node").startswith("v22.")
    assert "since ubuntu-24.04 has 22" in job.toolchains.notes()[0]


def test_an_open_range_is_the_newest_python_and_the_last_line_of_a_file_wins(
    new_job, tool_cache, monkeypatch
):
    """One real Python plays each release."""
    real = os.path.realpath(sys._base_executable)
    tool_cache("Python", "python3", f"'CPython|{{version}}|{real}'", "3.9.1", "3.13.1", "3.14.1")
    [own] = Path(os.environ["RUNNER_TOOL_CACHE"]).glob("Python/3.9.1/*/bin")
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{own}")
    job = new_job(
        "pip install .",
        uses=["actions/setup-python@v6"],
        files={".python-version": "3.14\n3.13.1/envs/mine\n"},
    )
    assert job.uses("actions/setup-python@v6")["python-version"] == "3.13.1"
    assert job.uses("actions/setup-python@v6", python_version="3.x")["python-version"] == "3.14.1"
    assert "`3.x` gave the newest release at hand, 3.14.1" in job.toolchains.notes()[0]
    job = new_job(hints=logged(python="3.13.1"), uses=["actions/setup-python@v6"])
    assert job.uses("actions/setup-python@v6", python_version="3.x")["python-version"] == "3.13.1"
    assert "this machine's 3.9.1" in new_job("pip install .").toolchains.notes()[-1]


def test_cmake_is_the_runners_and_not_the_newest(new_job, monkeypatch):
    """CMake 4 refuses the many projects that ask for one before 3.5."""
    asked = []
    monkeypatch.setattr(tools, "find_installed", lambda *_: None)
    monkeypatch.setattr(tools, "install_packages", lambda _, specs: asked.append(specs[0]))
    job = new_job()
    with pytest.raises(Untestable):
        setup_program("cmake", SetupStep(SharedSetup(False), job.run, job.env, job.run.tree))
    assert asked[-1].startswith("cmake >=3.31,<3.32")
