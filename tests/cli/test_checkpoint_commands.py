import json
import os
from datetime import datetime

import pytest

from tests.support.history import History
from tests.support.turns import checkpoint


def test_record_list_rewind_and_undo_from_a_subfolder(history):
    def firstbad(*words):
        done = history.firstbad(*words, cwd=history.path / "sub")
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    history.write({"top": "1", "sub/a": "1"})
    History(history.path / os.fsdecode(b"nested-\xff"))
    assert json.loads(firstbad("checkpoints", "--json")) == []
    assert "nested-? (a nested repository)" in firstbad("checkpoint")
    history.write({"top": "2"})
    assert firstbad("checkpoint", "-m", "Change the top").startswith("Checkpoint 2: Change the top\n")
    first, second = json.loads(firstbad("checkpoints", "--json"))
    assert (first["id"], second["label"]) == ("1", "Change the top")
    assert datetime.fromisoformat(first["time"]) <= datetime.fromisoformat(second["time"])

    assert "1 file written, 0 deleted." in firstbad("rewind", first["sha"][:8])
    assert (history.path / "top").read_text() == "1"
    assert "Change the top (rewound)" in firstbad("checkpoints")
    firstbad("rewind", "--undo")
    assert (history.path / "top").read_text() == "2"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "takes a checkpoint's id"),
        (["1", "--undo"], "takes a checkpoint's id"),
        (["9"], "no checkpoint `9`"),
    ],
)
def test_wrong_use_of_rewind_is_explained(history, words, cause):
    checkpoint(history)
    done = history.firstbad("rewind", *words)
    assert (done.returncode, cause in done.stderr) == (2, True)
