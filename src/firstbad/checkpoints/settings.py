"""Adds our hooks to an agent's settings file, and takes them out, keeping all else."""

import json
import re
import stat
from pathlib import Path
from typing import Any

from firstbad.checkpoints import commented_json
from firstbad.checkpoints.agents import AGENTS, LONGEST_TIMEOUT
from firstbad.errors import FirstbadError
from firstbad.folders import write_atomically
from firstbad.report.errors.agents import REPEATED_KEY, SettingsFault, cannot_rewrite
from firstbad.text import encoding_of

MAX_SETTINGS = 4 * 1024**2


class AgentSettings:
    def __init__(self, root: Path, agent: str) -> None:
        self._name = agent
        self._agent = AGENTS[agent]
        self._events = (self._agent.start, *self._agent.ends)
        self._path = (root / self._agent.settings).resolve()  # It may be a link into someone's dotfiles.
        if self._path.exists() and self._path.stat().st_size > MAX_SETTINGS:
            raise self._refusal(SettingsFault.TOO_LARGE, MAX_SETTINGS)
        stored = self._path.read_bytes() if self._path.exists() else b""
        self._encoding = encoding_of(stored)
        try:
            self._text = stored.decode(self._encoding)
            plain = commented_json.without_comments(self._text) if self._agent.allows_comments else self._text
            self._has_comments = plain != self._text
            self._data = json.loads(plain.strip() or "{}", object_pairs_hook=_without_repeats)
        except (ValueError, RecursionError) as error:
            raise self._refusal(SettingsFault.NOT_JSON, error) from None
        hooks = self._data.get("hooks", {}) if isinstance(self._data, dict) else None
        if not isinstance(hooks, dict) or not all(isinstance(hooks.get(e, []), list) for e in self._events):
            raise self._refusal(SettingsFault.NO_LISTS)
        self._hooks: dict[str, Any] = hooks

    @property
    def has_hooks(self) -> bool:
        return any(map(self._is_hooked, self._events))

    @property
    def is_blank(self) -> bool:
        """It holds nothing but what we would write besides the hooks."""
        return not self._has_comments and self._data in ({}, {} if self._agent.grouped else {"version": 1})

    def add(self) -> bool:
        """Whether anything changed."""
        missing = [event for event in self._events if not self._is_hooked(event)]
        for event in missing:
            self._hooks.setdefault(event, []).append(self._entry(event))
        if missing:
            if not self._agent.grouped:
                self._data.setdefault("version", 1)
            self._data["hooks"] = self._hooks
            self._save()
        return bool(missing)

    def remove(self) -> bool:
        hooked = [event for event in self._events if self._is_hooked(event)]
        for event in hooked:
            self._hooks[event] = self._without_ours(self._hooks[event])
            if not self._hooks[event]:
                del self._hooks[event]
        if hooked:
            if not self._hooks:
                del self._data["hooks"]
            self._save()
        return bool(hooked)

    def _entry(self, event: str) -> dict[str, Any]:
        timeout = LONGEST_TIMEOUT.get(event, self._agent.timeout)
        hook = {"command": f"firstbad hook {self._name}", "timeout": timeout}
        return {"hooks": [{"type": "command", **hook}]} if self._agent.grouped else hook

    def _is_hooked(self, event: str) -> bool:
        entries = self._hooks.get(event, [])
        return bool(self._without_ours(entries) != entries)

    def _without_ours(self, entries: list[Any]) -> list[Any]:
        kept = []
        for entry in entries:
            inner = entry.get("hooks") if isinstance(entry, dict) else None
            if isinstance(inner, list) and inner:
                if rest := [hook for hook in inner if not self._is_ours(hook)]:
                    kept.append({**entry, "hooks": rest})
            elif not self._is_ours(entry):
                kept.append(entry)
        return kept

    def _is_ours(self, hook: Any) -> bool:
        """People put a path before the command. One that does anything more is theirs."""
        command = hook.get("command") if isinstance(hook, dict) else None
        pattern = rf"""[^\s;&|]*firstbad(\.exe)?["']? hook {self._name}"""
        return isinstance(command, str) and bool(re.fullmatch(pattern, command.strip()))

    def _save(self) -> None:
        indent = re.search(r'^([ \t]+)"', self._text, re.MULTILINE)
        unit, newline = indent[1] if indent else "  ", "\r\n" if "\r\n" in self._text else "\n"
        if self._has_comments:
            has_value = commented_json.without_comments(self._text).strip()
            old = self._text if has_value else f"{self._text}{newline}{{}}{newline}"
            text = commented_json.updated(old, self._data, unit, newline)
        else:
            text = f"{json.dumps(self._data, indent=unit, ensure_ascii=False)}\n".replace("\n", newline)
        self._path.parent.mkdir(parents=True, exist_ok=True)
        mode = stat.S_IMODE(self._path.stat().st_mode) if self._path.exists() else None
        write_atomically(self._path, text.encode(self._encoding, errors="backslashreplace"), mode)

    def _refusal(self, fault: SettingsFault, detail: object = None) -> FirstbadError:
        wanted = json.dumps({"hooks": {event: [self._entry(event)] for event in self._events}})
        return cannot_rewrite(self._agent.settings, fault, detail, wanted)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    merged = dict(pairs)
    if len(merged) < len(pairs):
        raise ValueError(REPEATED_KEY)
    return merged
