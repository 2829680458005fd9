"""Which turn each change is blamed on."""

import time
from itertools import pairwise

from firstbad.checkpoints.turns import SILENCE_SECONDS
from firstbad.report.messages.checkpoints import NO_PROMPT
from tests.support.turns import Agent, checkpoint, labels, recorded


def blamed(history):
    """For each checkpoint after the first: its label, the files that it changed, and whether it is in doubt."""
    points = recorded(history)
    return [
        (point.label, history.git("diff", "--name-only", before.sha, point.sha), point.uncertain)
        for before, point in pairwise(points)
    ]


def test_a_change_carries_the_prompt_of_its_own_turn_not_the_next(history):
    agent = Agent(history)
    for number in (3, 4, 5):
        agent.turn(f"prompt {number}", {f"file{number}": "x"})
    assert blamed(history) == [(f"prompt {number}", f"file{number}", False) for number in (3, 4, 5)]


def test_edits_between_turns_belong_to_no_turn(history):
    agent = Agent(history)
    agent.turn("first", {"a": "x"})
    history.write({"by-hand": "x"})
    agent.turn("second", {"b": "x"})
    assert blamed(history)[1:] == [("edits between turns", "by-hand", False), ("second", "b", False)]


def test_a_turn_that_changes_nothing_records_nothing(history):
    agent = Agent(history)
    agent.turn("a question", {})
    agent.turn("work", {"a": "x"})
    assert labels(history) == ["work"]


def test_a_missing_end_closes_the_turn_at_the_next_start_as_uncertain(history):
    agent = Agent(history)
    agent.start("interrupted")
    history.write({"a": "x"})
    agent.turn("next", {"b": "x"})
    assert blamed(history) == [("interrupted", "a", True), ("next", "b", False)]


def test_a_missing_start_does_not_blame_the_turn_before(history):
    agent = Agent(history)
    agent.turn("innocent", {"a": "x"})
    history.write({"b": "x"})
    agent.stop()
    assert blamed(history) == [("innocent", "a", False), (NO_PROMPT, "b", True)]


def test_the_end_of_another_turn_does_not_vouch_for_the_open_one(history):
    agent = Agent(history)
    agent.start("interrupted", prompt_id="p1")
    history.write({"a": "x"})
    agent.stop(prompt_id="p2")
    assert blamed(history) == [("interrupted", "a", True)]


def test_duplicate_events_change_nothing(history):
    agent = Agent(history)
    for number, ids in enumerate(({}, {"prompt_id": "p1"}, {})):
        agent.start("go on", **ids)
        agent.start("go on", **ids)
        history.write({f"file{number}": "x"})
        agent.stop(**ids)
        agent.stop(**ids)
    assert blamed(history) == [("go on", f"file{number}", False) for number in range(3)]


def test_a_turn_that_another_hook_keeps_going_keeps_its_prompt(history):
    agent = Agent(history)
    agent.turn("make it pass", {"a": "x"})
    history.write({"b": "x"})
    agent.stop(stop_hook_active=True)
    assert blamed(history) == [("make it pass", "a", False), ("make it pass", "b", False)]


def test_two_agents_share_the_blame_only_while_both_run(history):
    one, two = Agent(history, "one"), Agent(history, "two")
    one.start("long job")
    history.write({"a": "x"})
    two.turn("quick job", {"b": "x"})
    history.write({"c": "x"})
    one.stop()
    assert blamed(history) == [("long job", "a", False), ("quick job", "b", True), ("long job", "c", False)]
    assert recorded(history)[2].rivals == ["long job"]


def test_an_abandoned_session_stops_casting_doubt(history, monkeypatch):
    Agent(history, "closed").start("abandoned")
    history.write({"a": "x"})
    later = time.time() + SILENCE_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    Agent(history, "new").turn("next day", {"b": "x"})
    assert blamed(history) == [("abandoned", "a", True), ("next day", "b", False)]


def test_a_checkpoint_taken_during_a_turn_belongs_to_it(history):
    agent = Agent(history)
    agent.start("work")
    checkpoint(history, {"a": "x"})
    agent.stop()
    assert blamed(history) == [("work", "a", False)]


def test_a_prompt_is_cut_and_cannot_drive_a_terminal(history):
    Agent(history).turn("\x1b[2Jtwo\r\nlines \ud800" + "x" * 5000, {"a": "x"})
    (label,) = labels(history)
    assert label.startswith(" [2Jtwo\nlines ?x")
    assert len(label) <= 2000
