"""Where each coding agent keeps its hooks and skills, and what its hooks send."""

import json
from typing import Any, NamedTuple

from firstbad.errors import FirstbadError

HOOK_SECONDS = 20
MAX_PAYLOAD = 16 * 1024**2


class Agent(NamedTuple):
    title: str
    settings: str
    skills: str
    start: str
    ends: tuple[str, ...]
    timeout: int = HOOK_SECONDS  # In the agent's own unit.
    grouped: bool = True  # Each event holds groups of hooks, not hooks.
    advice: str = ""


AGENTS = {
    "claude": Agent(
        "Claude Code", ".claude/settings.json", ".claude/skills", "UserPromptSubmit", ("Stop", "StopFailure")
    ),
    "codex": Agent(
        "Codex",
        ".codex/hooks.json",
        ".agents/skills",
        "UserPromptSubmit",
        ("Stop",),
        advice="Codex runs a new hook only after you approve it: type /hooks there.",
    ),
    "gemini": Agent(
        "Gemini CLI",
        ".gemini/settings.json",
        ".agents/skills",
        "BeforeAgent",
        ("AfterAgent",),
        timeout=HOOK_SECONDS * 1000,
    ),
    "cursor": Agent(
        "Cursor", ".cursor/hooks.json", ".agents/skills", "beforeSubmitPrompt", ("stop",), grouped=False
    ),
}


class Event(NamedTuple):
    agent: str
    starts: bool
    session: str
    turn_id: str
    prompt: str
    continued: bool
    folders: tuple[str, ...]


def agent_named(name: str) -> Agent:
    if name not in AGENTS:
        raise FirstbadError(
            f"`{name}` is not an agent that firstbad knows.", f"Choose from {', '.join(AGENTS)}."
        )
    return AGENTS[name]


def read_event(agent: str, payload: bytes) -> Event | None:
    """None for an event that is neither end of a turn. Any agent's names count: Cursor runs Claude's hooks."""
    if len(payload) > MAX_PAYLOAD:
        raise FirstbadError(f"A hook's input is limited to {MAX_PAYLOAD:,} bytes.")
    try:
        fields = json.loads(payload.decode(json.detect_encoding(payload), errors="replace"), strict=False)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise FirstbadError(
            "The hook's input is not a JSON object.", "`firstbad checkpoint` records by hand."
        )
    name = _text(fields, "hook_event_name").strip().lower()
    starts = name in (known.start.lower() for known in AGENTS.values()) if name else "prompt" in fields
    if (
        name
        and not starts
        and not any(name == end.lower() for known in AGENTS.values() for end in known.ends)
    ):
        return None
    roots = fields.get("workspace_roots")
    folders = [root for root in roots if isinstance(root, str)] if isinstance(roots, list) else []
    return Event(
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
