"""`firstbad hook`, with the payloads that each agent documents."""

import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firstbad.checkpoints.agents import MAX_PAYLOAD, read_event
from firstbad.errors import FirstbadError
from tests.support.history import FIRSTBAD
from tests.support.turns import recorded


def payloads(shape, folder, prompt):
    """The two ends of a turn."""
    if shape == "cursor":
        common = {"conversation_id": "c", "generation_id": prompt, "workspace_roots": [str(folder)]}
        start = {"hook_event_name": "beforeSubmitPrompt", "prompt": prompt, "attachments": []}
        end = {"hook_event_name": "stop", "status": "completed", "loop_count": 0}
    else:
        common = {"session_id": "s", "cwd": str(folder), "transcript_path": None}
        common |= {"claude": {"prompt_id": prompt}, "codex": {"turn_id": prompt}, "gemini": {}}[shape]
        start = {
            "hook_event_name": "BeforeAgent" if shape == "gemini" else "UserPromptSubmit",
            "prompt": prompt,
        }
        end = {"hook_event_name": "Stop", "stop_hook_active": False}
        if shape == "gemini":
            end |= {"hook_event_name": "AfterAgent", "prompt": prompt, "prompt_response": "Done."}
    return json.dumps(common | start), json.dumps(common | end)


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini", "cursor"])
def test_each_agents_turn_is_recorded(history, tmp_path, agent):
    history.write({"sub/a": "1"})
    for payload in payloads(agent, history.path / "sub", "Add the café"):
        done = history.firstbad("hook", agent, stdin=payload, cwd=tmp_path)
        assert (done.returncode, done.stdout, done.stderr) == (0, "{}\n", "")
        history.write({"b": "2"})
    _, point = recorded(history)
    assert (point.label, point.agent, point.uncertain) == ("Add the café", agent, False)


def test_cursor_running_claudes_hooks_at_the_same_moment_records_once(history):
    for payload in payloads("cursor", history.path, "one prompt"):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        hooks = [subprocess.Popen([*FIRSTBAD, "hook", agent], **pipes) for agent in ("claude", "cursor")]
        for hook in hooks:
            hook.stdin.write(payload)
            hook.stdin.close()
        assert [(hook.stdout.read(), hook.stderr.read(), hook.wait()) for hook in hooks] == [
            ("{}\n", "", 0)
        ] * 2
        history.write({"a": "1"})
    assert [(point.label, point.agent, point.uncertain) for point in recorded(history)[1:]] == [
        ("one prompt", "cursor", False)
    ]


@pytest.mark.parametrize(
    ("words", "stdin", "complaint"),
    [
        ([], "", "usage"),
        (["--what"], "", "usage"),
        (["nobody"], "{}", "not an agent"),
        (["claude"], "", "not a JSON object"),
        (["claude"], '{"cwd": "missing"}', "not found"),
        (["claude"], '{"cwd": ".."}', "not in a git repository"),
        (["claude"], '{"cwd": "\\u0000"}', "no checkpoint was recorded"),
        (["claude"], '{"hook_event_name": "SubagentStop"}', ""),
    ],
)
def test_it_never_blocks_a_prompt(history, words, stdin, complaint):
    done = history.firstbad("hook", *words, stdin=stdin)
    assert (done.returncode, done.stdout) == (0, "{}\n")
    assert complaint in done.stderr
    assert "Traceback" not in done.stderr
    assert recorded(history) == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le"])
def test_a_payload_piped_by_a_windows_shell(encoding):
    assert read_event("cursor", '{"prompt": "café"}\r\n'.encode(encoding)).prompt == "café"


def test_an_oversized_payload_is_refused_by_name():
    with pytest.raises(FirstbadError, match="limited to"):
        read_event("claude", b" " * (MAX_PAYLOAD + 1))


FIELDS = st.sampled_from(["hook_event_name", "prompt", "cwd", "session_id", "workspace_roots", "turn_id"])
VALUES = st.recursive(st.none() | st.integers() | st.text(max_size=5), st.lists, max_leaves=4)


@given(st.binary() | st.dictionaries(FIELDS, VALUES).map(lambda fields: json.dumps(fields).encode()))
def test_any_payload_is_an_event_or_a_clear_refusal(payload):
    try:
        event = read_event("claude", payload)
    except FirstbadError:
        return
    assert event is None or all(
        isinstance(text, str) for text in (event.prompt, event.session, *event.folders)
    )


def test_it_imports_nothing_heavy(history):
    command = [sys.executable, "-X", "importtime", "-m", "firstbad", "hook", "claude"]
    done = subprocess.run(command, cwd=history.path, input='{"prompt": "x"}', capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert len(recorded(history)) == 1
    assert "subprocess" in imported
    libraries = {name.partition(".")[0] for name in imported} - sys.stdlib_module_names
    assert not libraries & {
        "git",
        "github",
        "docker",
        "msgspec",
        "numpy",
        "psutil",
        "requests",
        "rich",
        "yaml",
    }
    assert not imported & {"argparse", "asyncio", "dataclasses", "hashlib", "logging", "shutil", "tempfile"}
    assert not imported & {"firstbad.model", "firstbad.report.safe", "firstbad.checkpoints.rewind"}
