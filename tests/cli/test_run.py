import contextlib
import io
import json
import os
import pty
import re
import subprocess
from pathlib import Path

import pytest

from firstbad.cli import live
from firstbad.cli.main import main
from firstbad.hunt.progress import Window
from tests.support.history import FIRSTBAD
from tests.support.searching import OK, breaking_line, scratch_areas


def test_the_result_and_its_files(history):
    shas = breaking_line(history, 6, 4)
    done = history.firstbad("run", "--json", "--good", shas[0], "--", "grep", "-q", "ok", "state")
    result = json.loads(done.stdout)
    assert (done.returncode, result["schema"], result["status"]) == (0, 1, "found")
    assert result["culprit"] == {"sha": shas[4], "subject": "c4", "author": "Test Author"}
    assert {"sha", "phase", "outcome", "exit_code", "seconds", "log"} <= set(result["steps"][0])
    assert {"good", "bad", "parent", "candidates", "tests", "more", "blast_radius", "hunks", "revert"} <= set(
        result
    )
    out = Path(result["predicate"]).parent
    assert out.is_relative_to(history.path / ".git")
    assert json.loads((out / "result.json").read_text()) == result
    assert shas[4][:7] in (out / "report.md").read_text()
    assert all(Path(step["log"]).is_file() for step in result["steps"])
    assert "\x1b" not in done.stderr
    assert "6 suspects left" in done.stderr


def test_several_words_are_no_shell_line(history):
    history.commit()
    done = history.firstbad("run", "--", "test", "$HOME; exit 1", "=", "$HOME; exit 1")
    assert (done.returncode, done.stdout.startswith("bad_passes")) == (1, True)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ([], "no check"),
        (["--", " "], "empty"),
        (["--good", "nowhere", "--", "true"], "`nowhere` is not a commit"),
        (["--good=--output=x", "--", "true"], "is not a commit"),
        (["--confirm", "0", "--", "true"], "at least 1"),
        (["--timeout", "nan", "--", "true"], "seconds above 0"),
        (["--confidence", "99", "--flaky", "--", "true"], "such as 0.99"),
        (["--env", "oops", "--", "true"], "NAME=VALUE"),
        (["--metric", "(", "--", "true"], "regular expression"),
        (["--threshold", "3", "--", "true"], "need a number"),
        (["--good", "HEAD", "--since", "today", "--", "true"], "do not go together"),
        (["--job", "test", "--", "true"], "--workflow"),
        (["--overlay", "nothing", "--", "true"], "does not exist"),
        (["--overlay", "..", "--", "true"], "not among"),
        (["--manual", "--", "true"], "takes no command"),
    ],
)
def test_wrong_use_is_named(history, monkeypatch, capsys, words, said):
    history.commit()
    monkeypatch.chdir(history.path)
    assert main(["run", *words]) == 2
    assert said in capsys.readouterr().err
    assert scratch_areas() == []


def test_outside_a_repository_and_before_the_first_commit(history, tmp_path, monkeypatch, capsys):
    for folder, said in ((tmp_path, "not in a git repository"), (history.path, "Make a commit first")):
        monkeypatch.chdir(folder)
        assert main(["run", "--", "true"]) == 2
        assert said in capsys.readouterr().err


def test_a_dry_run_runs_nothing(history, tmp_path, monkeypatch, capsys):
    shas = breaking_line(history, 4, 2)
    monkeypatch.chdir(history.path)
    assert main(["run", "--dry-run", "--good", shas[0], "--setup", f"touch {tmp_path}/ran", "--", OK]) == 0
    assert "4 commits, about 10 runs" in capsys.readouterr().out
    assert not (tmp_path / "ran").exists()
    assert not (history.path / ".git/firstbad").exists()


def test_a_terminal_gets_the_live_strip(history):
    shas = breaking_line(history, 8, 3)
    ours, theirs = pty.openpty()
    words = [*FIRSTBAD, "run", "--no-explain", "--good", shas[0], "--", OK]
    process = subprocess.Popen(
        words, cwd=history.path, stdout=theirs, stderr=theirs, env={**os.environ, "TERM": "xterm"}
    )
    os.close(theirs)
    screen = b""
    with open(ours, "rb", buffering=0) as terminal, contextlib.suppress(OSError):
        while chunk := terminal.read(4096):
            screen += chunk
    assert process.wait() == 0
    assert re.search(r"\x1b\[3\dm█", screen.decode())
    assert "runs to go" in screen.decode()


def test_the_strip_shows_what_is_left():
    window = Window(tuple("abcdefgh"), 2, 5, 8)
    assert "".join(cell for cell, _ in live.strip(window, {"e"}, 72)) == "▁▁▁█░█▄▄"
    assert "".join(cell for cell, _ in live.strip(window, set(), 4)) == "▁██▄"


def test_a_long_step_shows_that_it_is_alive(monkeypatch):
    monkeypatch.setattr(live, "QUIET_SECONDS", 0)
    stream = io.StringIO()
    live.PlainProgress(stream).alive("a" * 40, 31.0, "\x1b[1mcompiling")
    assert stream.getvalue() == "aaaaaaaa is still running after 31 s: compiling\n"
