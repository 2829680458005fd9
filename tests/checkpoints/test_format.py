"""`format1/` is a store as version 1 wrote it. Every later version must open it: never regenerate it."""

import json
import subprocess
from pathlib import Path

import pytest

from firstbad.errors import FirstbadError
from tests.support.turns import Agent, files_of, recorded

FIXTURE = Path(__file__).parent / "format1"
LOG = ".git/firstbad/checkpoints/log.json"


@pytest.fixture
def stored(history):
    stream = (FIXTURE / "snapshots.fast-import").read_bytes()
    subprocess.run(["git", "fast-import", "--quiet"], cwd=history.path, input=stream, check=True)
    history.write({LOG: (FIXTURE / "log.json").read_bytes(), "value": "fine\n"})
    history.git("config", "firstbad.keepDays", "1000000")


def test_it_is_listed_rewound_searched_and_added_to(history, stored):
    listed = json.loads(history.firstbad("checkpoints", "--json").stdout)
    assert [(point["id"], point["label"], point["uncertain"]) for point in listed] == [
        ("1", "the files when recording began", False),
        ("2", "Add notes", False),
        ("3", "edits between turns", False),
        ("4", "Change the value", True),
        ("5", "Add more notes", False),
        ("6", "rewind to checkpoint 1", False),
    ]
    assert listed[1]["left_out"] == [{"path": "vendor", "reason": "a nested repository"}]
    assert history.firstbad("rewind", "--undo").returncode == 0
    assert sorted(files_of(history)) == ["by-hand", "more", "notes", "value"]
    result = history.bisect("--checkpoints", "--no-explain", "--confirm", "1", "--", "grep fine value")
    assert result["culprit"]["id"] == "4"
    Agent(history).turn("A new turn", {"new": "x"})
    assert recorded(history)[-1].label == "A new turn"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"format": 1', '"format": 2', "Upgrade firstbad"),
        ('"format": 1', '"format": "1"', "damaged"),
        ('"turns"', '"turn', "damaged"),
        ('"id": "2"', '"id": 2', "damaged"),
    ],
)
def test_a_newer_or_damaged_list_is_refused_and_kept(history, stored, old, new, cause):
    text = (FIXTURE / "log.json").read_text().replace(old, new)
    history.write({LOG: text})
    with pytest.raises(FirstbadError, match=cause):
        Agent(history).start("a prompt")
    assert (history.path / LOG).read_text() == text
