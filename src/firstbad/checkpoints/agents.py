"""Where each coding agent keeps its hooks and skills, and what its hooks send."""

import json
from typing import Any, NamedTuple

from firstbad.report.errors import checkpoints as errors
from firstbad.text import encoding_of

HOOK_SECONDS = 20
LONGEST_TIMEOUT = {"Interrupt": 3}  # Codex warns of a longer one, and cuts it.
MAX_PAYLOAD = 16 * 1024**2
_SKILLS = ".agents/skills"


class Agent(NamedTuple):
    title: str
    settings: str
    skills: str
    start: str
    ends: tuple[str, ...]
    timeout: int = HOOK_SECONDS  # In the agent's own unit.
    grouped: bool = True  # Each event holds groups of hooks, not hooks.
    needs_approval: bool = False  # It runs a new hook only after the user approves it.
    allows_comments: bool = False  # In its settings.


AGENTS = {
    "claude": Agent(
        "Claude Code", ".claude/settings.json", ".claude/skills", "UserPromptSubmit", ("Stop", "StopFailure")
    ),
    "codex": Agent(
        "Codex", ".codex/hooks.json", _SKILLS, "UserPromptSubmit", ("Stop", "Interrupt"), needs_approval=True
    ),
    "gemini": Agent(
        "Gemini CLI",
        ".gemini/settings.json",
        _SKILLS,
        "BeforeAgent",
        ("AfterAgent",),
        HOOK_SECONDS * 1000,
        allows_comments=True,
    ),
    "cursor": Agent("Cursor", ".cursor/hooks.json", _SKILLS, "beforeSubmitPrompt", ("stop",), grouped=False),
}
_STARTS = {agent.start.lower() for agent in AGENTS.values()}
_ENDS = {end.lower() for agent in AGENTS.values() for end in agent.ends}


class HookEvent(NamedTuple):
    agent: str
    starts: bool
    session: str
    turn_id: str
    prompt: str
    continued: bool
    folders: tuple[str, ...]


def agent_named(name: str) -> Agent:
    if name not in AGENTS:
        raise errors.unknown_agent(name, AGENTS)
    return AGENTS[name]


def read_event(agent: str, payload: bytes) -> HookEvent | None:
    """None for an event that is neither end of a turn. Any agent's names count: Cursor runs Claude's hooks."""
    if len(payload) > MAX_PAYLOAD:
        raise errors.input_too_long(MAX_PAYLOAD)
    try:
        fields = json.loads(payload.decode(encoding_of(payload), errors="replace"), strict=False)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise errors.input_not_json()
    name = _text(fields, "hook_event_name").strip().lower()
    starts = name in _STARTS if name else "prompt" in fields
    if name and not starts and name not in _ENDS:
        return None
    roots = fields.get("workspace_roots")
    folders = [root for root in roots if isinstance(root, str)] if isinstance(roots, list) else []
    return HookEvent(
        "cursor" if "conversation_id" in fields else agent,
        starts,
        _text(fields, "conversation_id", "session_id") or agent,
        _text(fields, "generation_id", "prompt_id", "turn_id"),
        _text(fields, "prompt"),
        bool(fields.get("stop_hook_active") or fields.get("loop_count")),
        tuple(folders or [_text(fields, "cwd") or "."]),
    )


def _text(fields: dict[str, Any], *names: str) -> str:
    return next((fields[name] for name in names if isinstance(fields.get(name), str) and fields[name]), "")
