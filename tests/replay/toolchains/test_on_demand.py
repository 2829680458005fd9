import sys
from dataclasses import replace

import pytest

from firstbad.hunt.engine import hunt
from firstbad.replay.toolchains import on_demand, tools
from firstbad.replay.toolchains.launchers import write_script
from firstbad.request import Hints, WorkflowCheck
from tests.support.searching import breaking_line, culprit_of, request_for
from tests.support.workflows import CI, job

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these are the programs of Linux runners")
CHECK = "grep -q ok state || { echo 'error: bad state'; exit 1; }\n"


@pytest.fixture
def bare_machine(shell_tools, monkeypatch):
    monkeypatch.setenv("PATH", str(shell_tools))


def search(history, use, log=""):
    """c1 starts to use a program in the test's script, and c2 breaks the test."""
    steps = job("- run: echo set up\n- name: Test\n  run: sh test.sh\n")
    commits = breaking_line(
        history, 2, 2, {0: {CI: steps, "test.sh": CHECK}, 1: {"test.sh": f"{use}\n{CHECK}"}}
    )
    request = request_for(history, hints=Hints(log), good=commits[0], confirm=1)
    return commits, hunt(replace(request, check=WorkflowCheck(CI, step="Test")))


def test_the_commit_that_first_uses_a_program_is_not_blamed(history):
    """The script hides the program's own complaint, and would wait for it for ever."""
    commits, result = search(history, "until tree --version >/dev/null 2>&1; do sleep 1; done")
    assert culprit_of(result) == commits[2]
    assert [note for note in result.notes if "installed tree from conda-forge" in note]
    assert {step.exit_code for step in result.steps} == {0, 1}


@pytest.mark.parametrize(("program", "log"), [("docker", "error: bad state"), ("rsync", "")])
def test_a_program_that_cannot_be_had_is_named_with_the_way_round(history, monkeypatch, program, log):
    monkeypatch.setattr(on_demand, "install_packages", lambda *_: None)
    _, result = search(history, f"{program} --version || exit", log)
    assert (result.status, f"`{program}`" in result.summary) == ("unsupported", True)
    assert "`firstbad init --action host`" in result.next_steps[0]


@pytest.mark.parametrize(("program", "log"), [("rsnyc", ""), ("rsync", "test.sh: 1: rsync: not found")])
def test_a_program_that_ci_lacks_too_is_the_commits_fault(new_job, program, log):
    install = new_job(hints=Hints(log))
    ended = install.attempt(f"{program} --version")
    install.toolchains.after_step(install.run, ended, True)
    assert (ended.code, install.toolchains.refusal()) == (127, None)


def test_ctest_comes_with_cmake(new_job, tmp_path, monkeypatch):
    (tmp_path / "forge/bin").mkdir(parents=True)
    for name in ("cmake", "ctest"):
        write_script(tmp_path / "forge/bin" / name, f"echo {name} version 3.31.0")
    monkeypatch.setattr(tools, "install_packages", lambda *_: tmp_path / "forge")
    assert new_job("cmake .").sh("ctest") == "ctest version 3.31.0"
