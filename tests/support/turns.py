"""Records checkpoints and plays an agent's turns on a `History`, in this process for speed."""

import json
import os

from firstbad.checkpoints import rewind as rewinding
from firstbad.checkpoints.agents import read_event
from firstbad.checkpoints.store import CheckpointStore, opened
from firstbad.checkpoints.turns import observe, record_by_hand
from firstbad.git.snapshots import Worktree


def checkpoint(history, files=None, label=""):
    history.write(files or {})
    with opened(history.path) as store:
        return record_by_hand(store, label)


def rewind(history, point):
    with opened(history.path) as store:
        return rewinding.rewind(store, point.id)


def take_back(history, point):
    with opened(history.path) as store:
        return rewinding.take_back(store, point.id)


def undo(history):
    with opened(history.path) as store:
        return rewinding.undo(store)


def recorded(history):
    return CheckpointStore(Worktree(history.path)).log.checkpoints


def labels(history):
    """All but the first, which is the starting state."""
    return [point.label for point in recorded(history)[1:]]


def held(history, point):
    """A checkpoint's files, read with plain git."""
    return sorted(filter(None, history.git("ls-tree", "-r", "-z", "--name-only", point.sha).split("\0")))


def files_of(history):
    """Every file's content and mode, and every link's target, outside the git directory."""
    return {
        path.relative_to(history.path).as_posix(): (
            os.readlink(path) if path.is_symlink() else (path.read_bytes(), path.stat().st_mode)
        )
        for path in history.path.rglob("*")
        if ".git" not in path.relative_to(history.path).parts and (path.is_symlink() or path.is_file())
    }


class Agent:
    """One Claude Code session."""

    def __init__(self, history, session="one"):
        self.history = history
        self.session = session

    def send(self, name, **fields):
        payload = {"session_id": self.session, "hook_event_name": name, **fields}
        with opened(self.history.path) as store:
            observe(store, read_event("claude", json.dumps(payload).encode()))

    def start(self, prompt, **fields):
        self.send("UserPromptSubmit", prompt=prompt, **fields)

    def stop(self, **fields):
        self.send("Stop", **fields)

    def turn(self, prompt, files):
        self.start(prompt)
        self.history.write(files)
        self.stop()
