"""A rewind gives files and folders their permissions back."""

import json
import os
import shutil
import stat

import pytest

from firstbad.errors import FirstbadError
from tests.support.turns import Agent, checkpoint, recorded, rewind, take_back, undo

STORED = ".git/firstbad/checkpoints/permissions.json"


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def write(history, path, mode, text="text"):
    (history.path / path).unlink(missing_ok=True)
    history.write({path: text})
    (history.path / path).chmod(mode)


def mode_of(history, path):
    return stat.S_IMODE((history.path / path).stat().st_mode)


@pytest.mark.parametrize("mode", [0o600, 0o444, 0o664, 0o700, 0o2751])
def test_undo_brings_back_a_new_file_and_its_folders_as_they_were(history, mode):
    point = checkpoint(history, {"a": "1"})
    write(history, "keys/ssh/id", mode)
    (history.path / "keys").chmod(0o700)
    (history.path / "keys/ssh").chmod(0o1770)
    rewind(history, point)
    assert not (history.path / "keys").exists()
    undo(history)
    assert [mode_of(history, path) for path in ("keys", "keys/ssh", "keys/ssh/id")] == [0o700, 0o1770, mode]


@pytest.mark.parametrize(
    "go_back", [lambda h: rewind(h, recorded(h)[-2]), lambda h: take_back(h, recorded(h)[-1])]
)
def test_what_a_turn_deleted_comes_back_private(history, go_back):
    history.git("config", "firstbad.keepCheckpoints", "2")  # The one that saw the key is dropped.
    agent = Agent(history)
    agent.start("make a key")
    write(history, "keys/id", 0o600)
    agent.stop()
    agent.turn("other work", {"a": "1"})
    (history.path / "keys").chmod(0o700)
    agent.start("tidy up")
    shutil.rmtree(history.path / "keys")
    agent.stop()
    go_back(history)
    assert (mode_of(history, "keys"), mode_of(history, "keys/id")) == (0o700, 0o600)


@pytest.mark.parametrize(
    ("then", "now", "rewound"),
    [
        (0o600, 0o644, 0o600),
        (0o700, 0o600, 0o700),
        (0o600, 0o744, 0o600),
        (0o644, 0o444, 0o644),
        (0o644, 0o600, 0o600),
        (0o755, 0o640, 0o750),
    ],
)
def test_a_file_that_is_overwritten_is_opened_to_nobody_new(history, then, now, rewound):
    write(history, "file", then, "old")
    point = checkpoint(history)
    write(history, "file", now, "new")
    rewind(history, point)
    assert mode_of(history, "file") == rewound
    undo(history)
    assert mode_of(history, "file") == now


def test_taking_back_a_turn_takes_back_its_permissions_and_keeps_later_ones(history):
    write(history, "file", 0o600, "old")
    checkpoint(history)
    write(history, "file", 0o644, "new")
    point = checkpoint(history)
    (history.path / "file").chmod(0o744)
    take_back(history, point)
    assert mode_of(history, "file") == 0o700


def test_a_folder_that_is_emptied_and_filled_stays_private(history):
    point = checkpoint(history, {"private/old": "1"})
    history.write({"private/new": "2", "private/old": None})
    (history.path / "private").chmod(0o700)
    rewind(history, point)
    assert mode_of(history, "private") == 0o700


def test_the_umask_of_the_rewind_does_not_count(history):
    os.umask(0o077)
    point = checkpoint(history, {"keys/id": "secret"})
    shutil.rmtree(history.path / "keys")
    os.umask(0o002)
    rewind(history, point)
    assert (mode_of(history, "keys"), mode_of(history, "keys/id")) == (0o700, 0o600)


@pytest.mark.parametrize("stored", [None, "{", '{"format": 1, "umask": 18, "changes": {"a": []}}'])
def test_with_none_recorded_a_file_keeps_its_present_ones(history, stored):
    write(history, "file", 0o755, "old")
    point = checkpoint(history)
    history.write({STORED: stored})
    write(history, "file", 0o640, "new")
    write(history, "key", 0o600)
    rewind(history, point)
    assert mode_of(history, "file") == 0o750
    undo(history)
    assert (mode_of(history, "file"), mode_of(history, "key")) == (0o640, 0o600)


def test_a_newer_format_is_refused_and_kept(history):
    point = checkpoint(history, {"a": "1"})
    history.write({STORED: '{"format": 2}'})
    with pytest.raises(FirstbadError, match="Upgrade firstbad"):
        rewind(history, point)
    assert json.loads((history.path / STORED).read_text()) == {"format": 2}
