"""Kills and a full disk, at every step that writes."""

import itertools
import os
import shutil
import signal
import subprocess
import sys

import pytest

from firstbad.checkpoints import rewind as rewinding
from firstbad.checkpoints.store import opened
from tests.support.history import FIRSTBAD
from tests.support.turns import checkpoint, files_of, held, recorded

resource = pytest.importorskip("resource", reason="needs POSIX processes")
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")

OLD = {"a": "old", "dir/b": "old", "only-old": "old"}
NEW = {"a": "new", "dir/b": "new", "only-old": None, "only-new/c": "new"}


def killed_at(step, action):
    """Run the action in a child that is killed just before its step-th rename or removal. True if it was."""
    child = os.fork()
    if child == 0:
        steps = itertools.count(1)

        def watch(event, _):
            if event in ("os.rename", "os.remove") and next(steps) == step:
                os.kill(os.getpid(), signal.SIGKILL)

        sys.addaudithook(watch)
        try:
            action()
            os._exit(0)
        finally:
            os._exit(1)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code in (0, -signal.SIGKILL)
    return code != 0


def in_store(history, action, *args):
    with opened(history.path) as store:
        return action(store, *args)


def test_a_checkpoint_killed_at_any_step_leaves_a_store_that_works(history):
    checkpoint(history, OLD)
    for step in itertools.count(1):
        history.write({"a": f"edit {step}"})
        killed = killed_at(step, lambda: checkpoint(history))
        assert history.git("show", f"{checkpoint(history).sha}:a") == f"edit {step}"
        if not killed:
            break
    assert step > 3
    assert all(held(history, point) == sorted(OLD) for point in recorded(history))
    assert not list(history.path.glob(".git/firstbad/checkpoints/git/work-*"))


@pytest.mark.parametrize("then", ["undo", "again"])
def test_a_rewind_killed_at_any_step_can_be_undone_or_finished(history, then):
    target, old = checkpoint(history, OLD), files_of(history)
    history.write(NEW)
    half_way = 0
    for step in itertools.count(1):
        history.write({"a": f"unrecorded work {step}"})
        shutil.rmtree(
            history.path / ".git/firstbad/checkpoints/aside", ignore_errors=True
        )  # Keeps steps alike.
        new = files_of(history)
        killed = killed_at(step, lambda: in_store(history, rewinding.rewind, target.id))
        half_way += files_of(history) not in (old, new)
        if then == "again" and files_of(history) not in (old, new):
            in_store(history, rewinding.rewind, target.id)
            assert files_of(history) == old
        if files_of(history) != new:
            in_store(history, rewinding.undo)
        assert files_of(history) == new
        if not killed:
            break
    assert half_way >= 3


def test_an_undo_killed_half_way_can_be_run_again(history):
    target, old = checkpoint(history, OLD), files_of(history)
    history.write(NEW)
    new = files_of(history)
    in_store(history, rewinding.rewind, target.id)
    step = 0
    while files_of(history) == old:
        assert killed_at(step := step + 1, lambda: in_store(history, rewinding.undo))
    assert files_of(history) != new
    in_store(history, rewinding.undo)
    assert files_of(history) == new


def with_room_for(size, history, *args, stdin=""):
    """A limit on file sizes fails writes as a full disk does, and needs no privileges."""
    return subprocess.run(
        [*FIRSTBAD, *args],
        cwd=history.path,
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},  # Python would keep a truncated .pyc.
        input=stdin,
        capture_output=True,
        text=True,
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
    )


@pytest.mark.parametrize("room", [0, 600, 20_000])
def test_a_full_disk_loses_nothing_and_blocks_no_prompt(history, room):
    target = checkpoint(history, {"a": "old", "big": os.urandom(50_000)})
    checkpoint(history, {"a": "new", "big": os.urandom(50_000)})
    before = files_of(history)
    failed = with_room_for(room, history, "rewind", target.id)
    assert (failed.returncode, "Traceback" in failed.stderr) == (2, False)
    assert files_of(history) == before

    history.write({"big": os.urandom(50_000)})
    hook = with_room_for(room, history, "hook", "claude", stdin='{"hook_event_name": "Stop"}')
    assert (hook.returncode, hook.stdout) == (0, "{}\n")
    assert "no checkpoint was recorded" in hook.stderr
    assert [point.id for point in recorded(history)] == ["1", "2"]
    in_store(history, rewinding.rewind, target.id)
    assert (history.path / "a").read_text() == "old"
    history.git("fsck")
