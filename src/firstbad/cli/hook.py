"""`firstbad hook AGENT`. It runs on every prompt, so it imports little, and it never fails: exit 2 would
block the prompt, and anything but JSON on standard output would reach the model or upset the agent."""

import os
import sys
from pathlib import Path

from firstbad.checkpoints.agents import AGENTS, MAX_PAYLOAD, HookEvent, agent_named, read_event
from firstbad.checkpoints.store import opened
from firstbad.checkpoints.turns import observe
from firstbad.errors import FirstbadError
from firstbad.report.messages.checkpoints import hook_usage, not_recorded

LOCK_SECONDS = 5


def main(argv: list[str]) -> int:
    try:
        if len(argv) != 1 or argv[0].startswith("-") or sys.stdin.isatty():
            print(hook_usage(AGENTS), file=sys.stderr)
        else:
            agent_named(argv[0])
            if event := read_event(argv[0], sys.stdin.buffer.read(MAX_PAYLOAD + 1)):
                for folder in event.folders:
                    _record(event, folder)
    except (Exception, KeyboardInterrupt) as error:
        print(not_recorded(error), file=sys.stderr)
    try:
        os.write(1, b"{}\n")  # Unbuffered, so that a closed pipe cannot change the exit code at shutdown.
    except OSError as error:
        print(not_recorded(error), file=sys.stderr)
    return 0


def _record(event: HookEvent, folder: str) -> None:
    if sys.platform == "win32" and folder[:1] == "/" and folder[2:3] == ":":
        folder = folder[1:]  # Cursor writes /c:/project.
    try:
        with opened(Path(folder).absolute(), LOCK_SECONDS) as store:
            observe(store, event)
    except FirstbadError as error:
        print(not_recorded(error), file=sys.stderr)
