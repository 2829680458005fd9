"""`firstbad run --checkpoints`, through the real command."""

import json
import re
import shutil
import subprocess
import sys
import time

import pytest

from tests.support.history import History
from tests.support.turns import Agent, checkpoint, files_of

CHECK = ("--", "! grep -rqs BROKEN src")
QUICK = ("--checkpoints", "--no-explain", "--confirm", "1")


def play(history, turns, broken):
    agent = Agent(history)
    for number in range(1, turns + 1):
        agent.turn(f"prompt {number}", {f"src/{number}.txt": "BROKEN\n" if number == broken else "fine\n"})
    return agent


def searches(result):
    return sum(step["phase"] == "search" for step in result["steps"])


def advised(history, result, start):
    """Run the command that a next step gives."""
    (words,) = re.findall(rf"`firstbad ({start}[0-9]+)`", " ".join(result["next_steps"]))
    done = history.firstbad(*words.split())
    assert done.returncode == 0, done.stderr


def test_twenty_turns_name_the_prompt_with_its_diff_and_the_ways_back(history):
    history.commit({"src/0.txt": "fine\n"})
    play(history, 20, broken=4)
    before, listed = files_of(history), history.firstbad("checkpoints", "--json").stdout
    result = history.bisect("--checkpoints", *CHECK)
    assert (result["culprit"]["label"], result["parent"]["label"]) == ("prompt 4", "prompt 3")
    assert result["summary"] == f"The turn “prompt 4” broke `{CHECK[-1]}` (checkpoint 5)."
    assert result["culprit"]["sha"] == json.loads(listed)[4]["sha"]
    assert searches(result) <= 5
    assert re.findall(r"^\+.*", result["diff"], re.MULTILINE) == ["+++ b/src/4.txt", "+BROKEN"]
    assert result["revert"] == {"applies": True, "outcome": "pass"}
    assert (files_of(history), history.firstbad("checkpoints", "--json").stdout) == (before, listed)

    advised(history, result, "rewind --only ")
    assert set(before) - set(files_of(history)) == {"src/4.txt"}
    advised(history, result, "rewind ")
    assert sorted(files_of(history)) == [f"src/{number}.txt" for number in range(4)]


def test_a_hundred_turns_take_seven_search_runs(history):
    for number in range(101):
        checkpoint(
            history, {"src/file": f"{number} {'BROKEN' if number >= 63 else 'fine'}"}, f"turn {number}"
        )
    result = history.bisect(*QUICK, *CHECK)
    assert result["culprit"]["label"] == "turn 63"
    assert searches(result) <= 7


def test_nothing_to_bisect_when_the_present_state_passes(history):
    play(history, 2, broken=1)
    history.write({"src/1.txt": "mended by hand"})
    result = history.bisect(*QUICK, *CHECK)
    assert result["status"] == "bad_passes"
    assert result["summary"] == f"Nothing to bisect: `{CHECK[-1]}` passed 3 runs on the files as they stand."


@pytest.mark.parametrize("turns", [0, 2])
def test_the_earliest_fails_and_the_last_commit_is_tried(history, turns):
    history.commit({"src/0.txt": "fine"})
    checkpoint(history, {"src/0.txt": "BROKEN"})
    play(history, turns, broken=None)
    result = history.bisect(*QUICK, *CHECK)
    assert (result["status"], result["culprit"]) == ("good_fails", None)
    assert "earliest checkpoint (1) fails too" in result["summary"]
    assert "before any recorded turn" in history.bisect(*QUICK, "--good", "HEAD", *CHECK)["summary"]


@pytest.mark.parametrize("turn_follows", [True, False])
def test_edits_between_turns_are_not_blamed_on_a_turn(history, turn_follows):
    agent = play(history, 2, broken=None)
    history.write({"src/by-hand": "BROKEN"})
    if turn_follows:
        agent.turn("innocent", {"src/3.txt": "fine"})
    result = history.bisect(*QUICK, *CHECK)
    assert result["culprit"]["label"] == "edits between turns"
    assert result["summary"].startswith("No turn broke `")
    assert "`firstbad rewind 3`" in result["next_steps"][1]


def test_doubt_about_the_turn_is_in_the_answer(history):
    one, two = Agent(history, "one"), Agent(history, "two")
    one.start("first agent")
    history.write({"src/a": "EARLY"})
    two.turn("second agent", {"src/b": "BROKEN"})
    overlap = history.bisect(*QUICK, *CHECK)
    assert all(words in overlap["summary"] for words in ("uncertain", "first agent", "second agent"))
    unended = history.bisect(*QUICK, "--", "! grep -rqs EARLY src")
    assert "“first agent” probably broke `" in unended["summary"]


def test_a_turn_that_only_hides_a_file_from_checkpoints_is_not_blamed_outright(history):
    checkpoint(history, {"settings.env": "needed"})
    checkpoint(history, {".gitignore": "*.env\n"}, "ignore the settings")
    checkpoint(history, {"src/file": "BROKEN"}, "guilty")
    check = ("--", f"test -e settings.env && {CHECK[1]}")
    doubtful = history.bisect(*QUICK, *check)
    assert "uncertain: checkpoints stop holding `settings.env`" in doubtful["summary"]
    assert "--overlay settings.env" in doubtful["next_steps"][0]
    assert history.bisect(*QUICK, "--overlay", "settings.env", *check)["culprit"]["label"] == "guilty"


def test_a_turn_that_a_rewind_dropped_is_not_blamed(history):
    agent = play(history, 6, broken=2)
    history.firstbad("rewind", "2")
    agent.turn("second attempt", {"src/again": "BROKEN"})
    assert history.bisect(*QUICK, *CHECK)["culprit"]["label"] == "second attempt"
    refused = history.firstbad("run", *QUICK, "--good", "4", *CHECK)
    assert (refused.returncode, "a rewind dropped it" in refused.stderr) == (2, True)


def test_good_and_bad_take_checkpoint_ids(history):
    for number, state in enumerate(("BROKEN", "fine", "fine too", "BROKEN", "BROKEN still", "mended"), 1):
        checkpoint(history, {"src/file": state}, f"step {number}")
    result = history.bisect(*QUICK, "--good", "2", "--bad", "5", *CHECK)
    assert [result[role]["id"] for role in ("good", "parent", "culprit", "bad")] == ["2", "3", "4", "5"]


def test_since_starts_at_the_last_checkpoint_before_that_time(history, monkeypatch):
    now = time.time()
    for days_ago, state in ((5, "BROKEN"), (3, "fine"), (1, "BROKEN")):
        monkeypatch.setattr(time, "time", lambda moment=now - days_ago * 86400: moment)
        checkpoint(history, {"src/file": state})
    result = history.bisect(*QUICK, "--since", "2 days ago", *CHECK)
    assert (result["good"]["id"], result["culprit"]["id"]) == ("2", "3")


def test_untestable_turns_give_a_range_by_prompt(history):
    for label in ("fine", "SYNTAX", "BROKEN"):
        checkpoint(history, {"src/file": label}, f"make it {label}")
    result = history.bisect(*QUICK, "--", f"grep -q SYNTAX src/file && exit 125; {CHECK[1]}")
    assert result["status"] == "range"
    assert "“make it SYNTAX” (2), “make it BROKEN” (3)" in result["summary"]


def test_resume_knows_the_unrecorded_present_state(history):
    play(history, 4, broken=2)
    history.write({"src/by-hand": "fine"})
    stopped = history.bisect(*QUICK, "--max-runs", "3", *CHECK)
    resumed = history.bisect(*QUICK, "--resume", *CHECK)
    assert (stopped["status"], resumed["culprit"]["label"]) == ("incomplete", "prompt 2")
    assert resumed["steps"][:3] == stopped["steps"]


def test_line_endings_reach_the_check_as_recorded_from_a_subfolder_with_sha256(tmp_path):
    history = History(tmp_path / "my repo", "--object-format=sha256")
    history.git("config", "core.autocrlf", "true")
    checkpoint(history, {".gitattributes": "* text eol=crlf\n", "src/run.sh": "true\n"})
    checkpoint(history, {"src/run.sh": "true\r\n"}, "saved on Windows")
    checkpoint(history, {"src/other": "x"})
    result = history.bisect(*QUICK, "--", "sh src/run.sh || exit 1", cwd=history.path / "src")
    assert result["culprit"]["label"] == "saved on Windows"


def test_without_checkpoints_it_says_how_to_get_some(history):
    done = history.firstbad("run", *QUICK, *CHECK)
    assert (done.returncode, "firstbad init --agent" in done.stderr) == (2, True)


@pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")
def test_ignored_node_modules_serve_every_turn_with_no_install(history):
    history.write({
        ".gitignore": "node_modules/\n",
        "package.json": json.dumps({"scripts": {"test": "node test.js"}}),
        "test.js": "require('assert').equal(require('double')(require('own')), 4)",
        "packages/own/index.js": "module.exports = 2",
        "node_modules/double/index.js": "module.exports = n => 2 * n",
    })  # fmt: skip
    (history.path / "node_modules/own").symlink_to(history.path / "packages/own")
    agent = play(history, 1, broken=None)
    agent.turn("tidy up", {"packages/own/index.js": "module.exports = 3"})
    assert history.bisect(*QUICK, "--", "npm", "test")["culprit"]["label"] == "tidy up"


def test_an_ignored_virtual_environment_imports_the_checkpoints_code(history):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", history.path / ".venv"], check=True)
    (packages,) = history.path.glob(".venv/lib/*/site-packages")
    (packages / "dependency.py").write_text("TWO = 2")
    (packages / "own.pth").write_text(str(history.path / "lib"))
    history.write({".gitignore": ".venv/\n", "lib/own.py": "V = 2"})
    agent = play(history, 1, broken=None)
    agent.turn("tidy up", {"lib/own.py": "V = 3"})
    check = ".venv/bin/python -c 'import own, dependency; assert own.V == dependency.TWO'"
    assert history.bisect(*QUICK, "--", check)["culprit"]["label"] == "tidy up"
