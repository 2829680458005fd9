"""Reads the `::name property=value::text` lines with which a step sets things the old way."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

UNSECURE = "ACTIONS_ALLOW_UNSECURE_COMMANDS"
_COMMAND = re.compile(r"(?m)^[ \t]*::([^\s:]+)(?: ([^\n]*?))?::(.*)$")
_ESCAPES = {"%0D": "\r", "%0A": "\n", "%25": "%"}


@dataclass(frozen=True)
class PrintedCommands:
    outputs: dict[str, str] = field(default_factory=dict)
    state: dict[str, str] = field(default_factory=dict)
    env: dict[str, str] = field(default_factory=dict)
    path: list[str] = field(default_factory=list)


def printed_commands(output: str, env: Mapping[str, str]) -> PrintedCommands:
    """`env` is the step's: the runner takes variables and paths only where that allows it."""
    found, stopped_until = PrintedCommands(), None
    unsecure = env.get(UNSECURE, "").lower() == "true"
    named = {"set-output": found.outputs, "save-state": found.state, "set-env": found.env if unsecure else {}}
    for command, properties, text in _COMMAND.findall(output):
        value = re.sub("|".join(_ESCAPES), lambda escape: _ESCAPES[escape[0]], text.rstrip("\r"))
        name = re.search(r"(?:^|,) *name=([^,]+)", properties)
        if stopped_until is not None:
            stopped_until = None if command == stopped_until else stopped_until
        elif command == "stop-commands":
            stopped_until = value
        elif command == "add-path" and unsecure:
            found.path.append(value)
        elif command in named and name:
            named[command][name[1]] = value
    return found
