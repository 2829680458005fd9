import json
from pathlib import Path

import pytest

from firstbad.errors import FirstbadError
from firstbad.hunt.runs import journal
from firstbad.model import Outcome, TestState
from firstbad.report import html, markdown, terminal
from firstbad.report.result_json import from_json, to_json

FIXTURES = Path(__file__).parents[1] / "fixtures/format-1"


def stored():
    return json.loads((FIXTURES / "result.json").read_text())


def holds(new, old):
    """Whether all of `old` is in `new`, which may have more fields."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    return len(new) == len(old) and all(map(holds, new, old)) if isinstance(old, list) else new == old


def test_a_result_of_format_1_opens_whole():
    result = from_json(stored())
    assert holds(to_json(result), stored())
    assert (result.culprit.subject, result.more[0].culprit.subject, result.hunks[0].path) == (
        "c2",
        "c6",
        "words.py",
    )
    assert all(result.culprit.sha[:7] in renderer.render(result) for renderer in (html, markdown, terminal))


def test_a_journal_of_format_1_opens_whole(tmp_path):
    contents = journal.read(FIXTURES / "journal.jsonl")
    assert [(seen.sha, seen.outcome) for seen in contents.observations] == [
        (step["sha"], step["outcome"]) for step in stored()["steps"]
    ]
    assert contents.observations[0].outcome is Outcome.FAIL
    assert contents.observations[1].verdict.tests["test_words.py::test_word"] is TestState.FAILED
    journal.Journal(tmp_path / "again", contents)
    rows = (
        list(map(json.loads, path.read_text().splitlines()))
        for path in (tmp_path / "again", FIXTURES / "journal.jsonl")
    )
    again, first = rows
    assert holds(again, [{**first[0], "format": 2}, *first[1:]])


@pytest.mark.parametrize(
    "damage",
    [
        {"schema": 2},
        {"status": "guilty"},
        {"status": "flaky"},
        {"culprit": None},
        {"culprit": {"sha": "--output=x", "subject": "", "author": ""}},
        {"summary": ["text"]},
        {"steps": [{}]},
        {"candidates": "abc"},
        {"seconds": float("nan")},
        {"seconds": 10**400},
        {"judged_by": "nobody"},
        {"hunks": [{"path": "a", "start": True, "end": 1, "diff": ""}]},
    ],
)
def test_a_damaged_result_is_refused(damage):
    with pytest.raises(FirstbadError):
        from_json({**stored(), **damage})


@pytest.mark.parametrize(
    "text", ['{"format": 3}\n', '{"format": 1}\nnot json\n', '{"format": 1}\n{"sha": 1}\n', "[]\n"]
)
def test_a_damaged_journal_is_refused(tmp_path, text):
    (tmp_path / "journal").write_text(text)
    with pytest.raises(FirstbadError, match="journal"):
        journal.read(tmp_path / "journal")
