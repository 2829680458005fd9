import json
import os
import shutil
import signal
import threading
import time
from dataclasses import replace

import pytest

from firstbad import stopping
from firstbad.errors import Stopped
from firstbad.git.repo import Repo
from firstbad.hunt.engine import hunt
from tests.support.searching import breaking_line, is_running, request_for, scratch_areas, wait_for


@pytest.fixture
def hanging_git(tmp_path, monkeypatch):
    """Makes one command of git hang in a child process. Gives that child's id once it does."""
    monkeypatch.setattr(stopping, "GRACE_SECONDS", 0.1)
    real, pid = shutil.which("git"), tmp_path / "pid"

    def hang_in(command):
        (tmp_path / "bin").mkdir()
        hang = f"sleep 600 & echo $! > {pid}.new; mv {pid}.new {pid}; wait"
        (tmp_path / "bin/git").write_text(
            f'#!/bin/sh\ncase " $* " in *" {command} "*) {hang};; esac\nexec {real} "$@"\n'
        )
        (tmp_path / "bin/git").chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
        return lambda: wait_for(pid.exists) or int(pid.read_text())

    return hang_in


@pytest.mark.parametrize(
    ("command", "status", "summary"),
    [
        ("init", "incomplete", "before any run"),
        ("checkout", "incomplete", "was interrupted"),
        ("--raw", "found", "broke"),  # The blast radius.
    ],
)
def test_a_stop_ends_git_at_every_stage(history, hanging_git, tmp_path, command, status, summary):
    shas = breaking_line(history, 1, 1)
    child, stop = hanging_git(command), threading.Event()
    threading.Thread(target=lambda: child() and stop.set(), daemon=True).start()
    result = hunt(request_for(history, good=shas[0], confirm=1, out=str(tmp_path / "out")), stop=stop)
    assert (result.status, summary in result.summary, scratch_areas()) == (status, True, [])
    assert json.loads((tmp_path / "out/result.json").read_text())["status"] == status
    wait_for(lambda: not is_running(child()))


def test_the_budget_and_the_time_count_from_the_start_of_the_command(history):
    shas = breaking_line(history, 1, 1)
    result = hunt(replace(request_for(history, good=shas[0], budget=500), started=time.time() - 600))
    assert (result.status, result.steps, result.seconds >= 600) == ("incomplete", (), True)
    assert result.summary.startswith("The budget of 500 s ran out")


def test_git_that_died_of_the_same_ctrl_c_has_not_said_no(history):
    history.commit()
    dies = ("-c", f"alias.die=!kill -{signal.SIGKILL:d} $PPID", "die")
    assert Repo(history.path).call(*dies).code
    with stopping.stoppable(Stopped), pytest.raises(Stopped):
        Repo(history.path).call(*dies)
