"""The skill and the plugin. The skill's own commands are taken from its text, and run."""

import hashlib
import json
import re
import subprocess
import time
from pathlib import Path

import pytest
import skills_ref

import firstbad
from firstbad.cli.agents import install
from tests.support.turns import Agent

ROOT = Path(__file__).parents[2]
SKILL = ROOT / "skills/bisect"
PLUGIN = ROOT / "plugins/firstbad"
WORKS, BROKEN = "echo $(($1 * $2))\n", "echo $(($1 + $2))\n"


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def commands(page):
    return re.findall(r"^```sh\n(.*?)\n```", (SKILL / page).read_text(), re.DOTALL | re.MULTILINE)


def shell(history, line):
    return subprocess.run(line, shell=True, cwd=history.path, capture_output=True, text=True, check=False)


def write_check(history):
    template = (SKILL / "assets/check.sh").read_text()
    steps = iter(["    sh -n price", '    [ "$(sh price 2 3)" = 6 ]'])
    history.write({"bisect-check.sh": re.sub(r'.*echo "Fill in.*', lambda _: next(steps), template)})


@pytest.fixture
def commits(history):
    commits = history.line(
        24, {0: {"price": WORKS}, 12: {"price": "if"}, 13: {"price": WORKS}, 17: {"price": BROKEN}}
    )
    history.git("tag", "v1.0", commits[0])
    write_check(history)
    return commits


def test_the_skill_is_valid():
    assert skills_ref.validate(SKILL) == []


def test_the_plugin_holds_the_same_skill_hooks_and_version(history):
    assert contents(PLUGIN / "skills/bisect") == contents(SKILL), "Copy skills/bisect into the plugin."
    install(history.path, "claude", remove=False)
    assert (PLUGIN / "hooks/hooks.json").read_text() == (history.path / ".claude/settings.json").read_text()
    assert json.loads((PLUGIN / ".claude-plugin/plugin.json").read_text())["version"] == firstbad.__version__


def test_an_earlier_releases_skill_is_brought_up_to_date(history, monkeypatch):
    monkeypatch.setattr("firstbad.checkpoints.skill._RELEASED", {hashlib.sha256(b"older\n").hexdigest()})
    history.write({".claude/skills/bisect/SKILL.md": "older\r\n"})
    install(history.path, "claude", remove=False)
    assert contents(history.path / ".claude/skills/bisect") == contents(SKILL)


def test_the_template_keeps_the_exit_code_contract(history):
    assert shell(history, f"sh '{SKILL}/assets/check.sh'").returncode == 125
    write_check(history)
    for price, code in ((WORKS, 0), (BROKEN, 1), ("if", 125)):
        history.write({"price": price})
        assert shell(history, "sh bisect-check.sh").returncode == code


def test_the_skills_commands_find_a_commit_with_all_that_it_hands_over(history, commits):
    check, _, on_commits, _, diff = commands("SKILL.md")
    assert shell(history, check).returncode == 1
    result = json.loads(shell(history, on_commits).stdout)
    assert (result["culprit"]["sha"], result["parent"]["sha"]) == (commits[17], commits[16])
    assert f"+{BROKEN}" in shell(history, diff.replace("PARENT CULPRIT", " ".join(commits[16:18]))).stdout
    for field in ("hunks", "predicate", "confirmation", "steps", "blast_radius", "next_steps", "revert"):
        assert result[field], field
    assert subprocess.run([result["predicate"]], cwd=history.path, check=False).returncode == 1


def test_the_skills_commands_find_a_turn_from_inside_a_later_turn(history):
    _, listing, _, on_turns, diff = commands("SKILL.md")
    history.commit({"price": WORKS})
    agent = Agent(history)
    agent.turn("simplify the price", {"price": BROKEN})
    agent.turn("write notes", {"notes": "x"})
    agent.start("which turn broke the price?")
    write_check(history)
    assert "simplify the price" in shell(history, listing).stdout
    result = json.loads(shell(history, on_turns).stdout)
    assert result["culprit"]["label"] == "simplify the price"
    ends = f"{result['parent']['sha']} {result['culprit']['sha']}"
    assert f"+{BROKEN}" in shell(history, diff.replace("PARENT CULPRIT", ends)).stdout


def test_the_background_run_for_codex(history, commits):
    (line,) = commands("references/codex.md")
    work = Path(shell(history, line).stdout.strip())
    deadline = time.monotonic() + 300
    while not (work / "exit").exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert json.loads((work / "result.json").read_text())["culprit"]["sha"] == commits[17]
