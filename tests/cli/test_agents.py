"""`firstbad init --agent`."""

import json
import subprocess

import pytest

from firstbad.checkpoints.agents import AGENTS, read_event
from firstbad.checkpoints.commented_json import without_comments
from firstbad.cli.agents import install
from firstbad.errors import FirstbadError
from tests.support.turns import files_of, labels

CLAUDE = ".claude/settings.json"
THEIRS = {
    "permissions": {"allow": ["Bash(echo é)"]},
    "hooks": {
        "Stop": [{"hooks": [{"type": "command", "command": "lint && firstbad hook claude"}]}],
        "PreToolUse": [],
    },
}


def grouped(agent, timeout):
    return [{"hooks": [{"type": "command", "command": f"firstbad hook {agent}", "timeout": timeout}]}]


@pytest.mark.parametrize(
    ("agent", "settings", "skills", "events", "timeout"),
    [
        ("claude", CLAUDE, ".claude", "UserPromptSubmit Stop StopFailure", 20),
        ("codex", ".codex/hooks.json", ".agents", "UserPromptSubmit Stop Interrupt", 20),
        ("gemini", ".gemini/settings.json", ".agents", "BeforeAgent AfterAgent", 20_000),
        ("cursor", ".cursor/hooks.json", ".agents", "beforeSubmitPrompt stop", 20),
    ],
)
def test_each_agent_gets_its_own_shape_and_can_lose_it(history, agent, settings, skills, events, timeout):
    flat = [{"command": "firstbad hook cursor", "timeout": timeout}]
    expected = dict.fromkeys(events.split(), flat if agent == "cursor" else grouped(agent, timeout))
    expected |= {"Interrupt": grouped(agent, 3)} if agent == "codex" else {}
    install(history.path, agent, remove=False)
    version = {"version": 1} if agent == "cursor" else {}
    assert json.loads((history.path / settings).read_text()) == {**version, "hooks": expected}
    assert (history.path / skills / "skills/bisect/assets/check.sh").is_file()
    once = files_of(history)
    install(history.path, agent, remove=False)
    assert files_of(history) == once
    install(history.path, agent, remove=True)
    assert [path.name for path in history.path.iterdir()] == [".git"]


def test_the_installed_commands_record_a_turn(history):
    history.write({"sub/a": "1"})
    assert history.firstbad("init", "--agent", "claude", cwd=history.path / "sub").returncode == 0
    hooks = json.loads((history.path / CLAUDE).read_text())["hooks"]
    for event in ("UserPromptSubmit", "Stop"):
        payload = json.dumps({"hook_event_name": event, "prompt": "work"}).encode()
        subprocess.run(
            hooks[event][0]["hooks"][0]["command"], shell=True, cwd=history.path, input=payload, check=True
        )
        history.write({"sub/a": "2"})
    assert labels(history) == ["work"]


@pytest.mark.parametrize(
    ("indent", "ending", "encoding"), [(2, "\n", "utf-8"), ("\t", "\r\n", "utf-8-sig"), (4, "\r\n", "utf-16")]
)
def test_existing_settings_are_kept_and_come_back_byte_for_byte(history, indent, ending, encoding):
    text = json.dumps(THEIRS, indent=indent, ensure_ascii=False) + "\n"
    history.write({CLAUDE: text.replace("\n", ending).encode(encoding)})
    (history.path / CLAUDE).chmod(0o600)
    before = files_of(history)
    install(history.path, "claude", remove=False)
    merged = json.loads((history.path / CLAUDE).read_bytes())
    assert merged["permissions"] == THEIRS["permissions"]
    assert merged["hooks"]["Stop"] == THEIRS["hooks"]["Stop"] + grouped("claude", 20)
    install(history.path, "claude", remove=True)
    assert files_of(history) == before


@pytest.mark.parametrize(
    "text",
    [
        "// Mine.\n{}\n",
        '{\r\n\t/* "a": 1, */\r\n\t"url": "http://a/*b*/", // Why.\r\n\t"n": [1] // Last.\r\n}\r\n',
        '{"hooks": { // Lint.\n  "AfterAgent": [{"hooks": [{"command": "lint"}]} /* , */ ] // End.\n}}',
    ],
)
def test_the_comments_in_geminis_settings_stay(history, text):
    path = history.path / ".gemini/settings.json"
    history.write({".gemini/settings.json": text.encode()})
    install(history.path, "gemini", remove=False)
    hooks = json.loads(without_comments(path.read_text()))["hooks"]
    assert hooks["BeforeAgent"] == hooks["AfterAgent"][-1:] == grouped("gemini", 20_000)
    install(history.path, "gemini", remove=True)
    assert path.read_bytes() == text.encode()


def test_an_interrupt_ends_a_turn_of_codex():
    event = read_event("codex", b'{"hook_event_name": "Interrupt", "session_id": "s", "turn_id": "t"}')
    assert (event.starts, event.session, event.turn_id) == (False, "s", "t")


def test_a_hook_that_shares_a_group_and_a_linked_file_are_handled(history, tmp_path):
    ours, theirs = (
        {"type": "command", "command": line} for line in (".venv/bin/firstbad hook claude", "lint")
    )
    (tmp_path / "dotfile").write_text(json.dumps({"hooks": {"Stop": [{"hooks": [ours, theirs]}]}}))
    (history.path / ".claude").mkdir()
    (history.path / CLAUDE).symlink_to(tmp_path / "dotfile")
    install(history.path, "claude", remove=True)
    assert json.loads((tmp_path / "dotfile").read_text()) == {"hooks": {"Stop": [{"hooks": [theirs]}]}}
    assert (history.path / CLAUDE).is_symlink()


@pytest.mark.parametrize(
    "content",
    [
        '{"a": 1,',
        "// a comment\n{}",
        '{"a": 1, "a": 2}',
        "[]",
        '{"hooks": []}',
        '{"hooks": {"Stop": {}}}',
        b'{"a": "\xe9"}',
    ],
)
def test_settings_that_cannot_be_rewritten_whole_are_left_alone(history, content):
    history.write({CLAUDE: content})
    before = files_of(history)
    with pytest.raises(FirstbadError, match=r"settings\.json.*nothing was changed.*firstbad hook claude"):
        install(history.path, "claude", remove=False)
    assert files_of(history) == before


def test_someone_elses_bisect_skill_is_neither_replaced_nor_removed(history, capsys):
    history.write({".claude/skills/bisect/SKILL.md": "mine"})
    before = files_of(history)
    for remove in (False, True):
        install(history.path, "claude", remove)
        assert "Kept .claude/skills/bisect" in capsys.readouterr().out
    assert files_of(history) == before


def test_a_shared_skill_goes_with_the_last_agent_that_uses_it(history):
    for agent, remove in (("codex", False), ("gemini", False), ("codex", True)):
        install(history.path, agent, remove)
    assert (history.path / ".agents/skills/bisect/SKILL.md").exists()
    install(history.path, "gemini", remove=True)
    assert files_of(history) == {}


def test_an_unknown_agent_is_told_the_known_ones(history):
    with pytest.raises(FirstbadError, match=", ".join(AGENTS)):
        install(history.path, "clippy", remove=False)


@pytest.mark.parametrize(
    "theirs", [CLAUDE, f"{CLAUDE}.firstbad", ".claude/", ".claude/skills/bisect/assets/"]
)
def test_an_empty_file_or_folder_of_the_users_stays(history, theirs):
    if theirs.endswith("/"):
        (history.path / theirs).mkdir(parents=True)
    else:
        history.write({theirs: "{}\n"})
    before = files_of(history)
    for remove in (True, False, True):
        install(history.path, "claude", remove)
    assert (files_of(history), (history.path / theirs).exists()) == (before, True)


def test_nothing_is_deleted_or_made_through_a_link_in_the_skills_place(history, tmp_path):
    place, theirs = history.path / ".claude/skills/bisect", history.path / "their-copy"
    install(history.path, "claude", remove=False)
    place.rename(theirs)
    place.symlink_to(theirs)
    install(history.path, "claude", remove=True)
    assert (place / "SKILL.md").is_file()

    (theirs / "SKILL.md").unlink()
    (theirs / "SKILL.md").symlink_to(tmp_path / "missing")
    install(history.path, "claude", remove=False)
    assert ((theirs / "SKILL.md").is_symlink(), (tmp_path / "missing").exists()) == (True, False)


def test_a_skills_folder_that_two_agents_share_by_a_link_goes_with_the_last(history):
    install(history.path, "codex", remove=False)
    (history.path / ".claude").mkdir()
    (history.path / ".claude/skills").symlink_to("../.agents/skills")
    for remove in (False, True):
        install(history.path, "claude", remove)
    assert (history.path / ".claude/skills/bisect/SKILL.md").is_file()
