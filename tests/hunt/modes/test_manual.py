"""Manual mode, answered by looking at the scratch tree as a person would."""

import io
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from firstbad.cli.manual import run_manual
from firstbad.errors import FirstbadError
from firstbad.hunt.engine import hunt
from firstbad.hunt.modes.manual import Action
from firstbad.model import Outcome, Status
from firstbad.request import CommandCheck, Options, Request
from tests.support.history import FIRSTBAD
from tests.support.turns import Agent


def request_for(history, **options):
    return Request(history.path, CommandCheck(()), Options(**options))


def interview(history, first=(), **options):
    """Give the `first` answers (None for a true one), then true ones. Returns the result and who was asked about."""
    asked, scripted = [], iter(first)

    def ask(question):
        asked.append(question.commit.sha)
        return next(scripted, None) or (Outcome.FAIL if (question.tree / "bug").exists() else Outcome.PASS)

    return hunt(request_for(history, **options), ask=ask), asked


@pytest.fixture
def commits(history):
    return history.line(8, {3: {"bug": "x"}})


def test_nothing_is_asked_twice_and_the_ends_are_not_asked(history, commits):
    before = history.snapshot()
    result, asked = interview(history, good=commits[0])
    assert (result.culprit.sha, result.parent.sha, result.judged_by) == (commits[3], commits[2], "person")
    assert asked == [commits[4], commits[2], commits[3]]
    assert [item.target for item in result.blast_radius if item.kind == "changed"] == ["bug"]
    (report,) = history.path.glob(".git/firstbad/runs/*/report.md")
    assert "A person judged" in report.read_text()
    assert history.snapshot() == before


def test_undo_takes_back_a_wrong_answer(history, commits):
    result, asked = interview(history, [Action.UNDO, Outcome.PASS, Action.UNDO], good=commits[0])
    assert asked[:4] == [commits[4], commits[4], commits[6], commits[4]]
    assert (result.culprit.sha, len(result.steps)) == (commits[3], 3)


def test_skips_give_a_range(history, commits):
    result, _ = interview(history, [None, None, Outcome.SKIP], good=commits[0])
    assert (result.status, result.candidates) == (Status.RANGE, (commits[3], commits[4]))


def test_quit_and_resume(history, commits):
    stopped, _ = interview(history, [None, Action.QUIT], good=commits[0])
    assert (stopped.status, stopped.candidates) == (Status.INCOMPLETE, tuple(commits[1:5]))
    result, asked = interview(history, good=commits[0], resume=True)
    assert (result.culprit.sha, asked) == (commits[3], [commits[2], commits[3]])


def test_with_no_good_end_it_asks_its_way_back(history, commits):
    result, asked = interview(history)
    assert result.culprit.sha == commits[3]
    assert len(asked) == len(set(asked))
    assert interview(history, [Outcome.FAIL] * 5)[0].status is Status.GOOD_FAILS


def test_the_same_files_are_not_asked_about_again(history):
    commits = history.line(3, {0: {"a": "1"}, 1: {"a": "2"}, 2: {"a": "1"}, 3: {"bug": "x"}})
    result, asked = interview(history, good=commits[0])
    assert (result.culprit.sha, asked) == (commits[3], [commits[1]])


def test_into_a_merge_from_a_good_end_on_another_branch(history):
    base = history.commit()
    history.git("checkout", "-b", "release")
    release = history.commit()
    history.git("checkout", "-b", "feature", base)
    _, culprit, _ = history.line(2, {1: {"bug": "x"}})
    history.git("checkout", "main")
    history.commit()
    merge = history.merge("feature")
    result, asked = interview(history, good=release)
    assert (result.culprit.sha, result.merge, asked[0]) == (culprit, merge, base)
    assert len(asked) == len(set(asked))


def test_setup_runs_first_and_its_failure_is_a_skip_that_undo_passes_over(history):
    commits = history.line(8, {2: {"wip": "x"}, 3: {"wip": None}, 4: {"bug": "x"}})
    result, asked = interview(history, [None, Action.UNDO], good=commits[0], setup="test ! -e wip")
    assert (result.culprit.sha, asked[2]) == (commits[4], commits[4])
    assert commits[2] not in asked


def test_what_the_setup_starts_runs_until_the_answer(history, commits):
    servers = []

    def ask(question):
        servers.append(psutil.Process(int((question.tree / "pid").read_text())))
        assert servers[0].status() != psutil.STATUS_ZOMBIE
        return Action.QUIT

    hunt(request_for(history, good=commits[0], setup="sleep 600 & echo $! >pid"), ask=ask)
    assert not servers[0].is_running() or servers[0].status() == psutil.STATUS_ZOMBIE


def test_ends_that_make_no_sense(history, commits):
    with pytest.raises(FirstbadError, match="same files"):
        interview(history, good=commits[8], bad=commits[8])
    result, asked = interview(history, good=commits[8], bad=commits[0])
    assert (result.status, "newer than" in result.summary, asked) == (Status.GOOD_FAILS, True, [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_answers_as_people_type_and_save_them(history, commits, monkeypatch, capsys, encoding):
    typed = " BAD \r\n\r\nmaybe\r\ng\r\nb".encode(encoding)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed)))
    assert run_manual(request_for(history, good=commits[0])).culprit.sha == commits[3]
    assert "`maybe` is not an answer" in capsys.readouterr().err


def test_the_end_of_input_quits_and_leaves_everything_as_it_was(history, commits):
    before = history.snapshot()
    result = history.bisect("--manual", "--good", commits[0], stdin="bad\n")
    assert (result["status"], len(result["steps"])) == ("incomplete", 1)
    assert history.snapshot() == before
    assert not list(Path(os.environ["TMPDIR"]).glob("firstbad-*"))


class Terminal:
    """The real command on a pseudo-terminal, with its standard output kept apart."""

    def __init__(self, history, *words):
        self.keyboard, screen = pytest.importorskip("pty").openpty()
        self.process = subprocess.Popen(
            [*FIRSTBAD, "run", *words], cwd=history.path, stdin=screen, stderr=screen, stdout=subprocess.PIPE
        )
        os.close(screen)

    def question(self):
        """The path that the next question shows; None when there are no more."""
        shown = b""
        while not shown.endswith(b"quit? "):
            try:
                more = os.read(self.keyboard, 4096)
            except OSError:
                more = b""
            if not more:
                return None
            shown += more
        return Path(re.findall(r"\n  (/.*)\r", shown.decode())[-1])


@pytest.fixture
def turns(history):
    for number in range(1, 7):
        Agent(history).turn(f"prompt {number}", {"bug" if number == 4 else f"file{number}": "x"})


def test_checkpoints_with_no_command_in_a_terminal(history, turns):
    terminal = Terminal(history, "--checkpoints", "--json")
    while tree := terminal.question():
        os.write(terminal.keyboard, b"bad\n" if (tree / "bug").exists() else b"good\n")
    result = json.loads(terminal.process.communicate()[0])
    assert result["summary"] == "The turn “prompt 4” broke it (checkpoint 5). A person judged each step."
    assert terminal.process.returncode == 0


@pytest.mark.parametrize("name", ["SIGINT", "SIGHUP"])
def test_a_signal_at_a_question_removes_the_scratch_tree(history, turns, name):
    before = history.snapshot()
    terminal = Terminal(history, "--checkpoints")
    tree = terminal.question()
    assert tree.is_dir()
    terminal.process.send_signal(getattr(signal, name))
    assert terminal.process.wait() == 130
    assert not tree.exists()
    assert history.snapshot() == before
