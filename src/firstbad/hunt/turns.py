"""Searches checkpoints with the engine that searches commits."""

import threading
from dataclasses import replace

from firstbad.hunt.engine import hunt
from firstbad.hunt.progress import Listener
from firstbad.hunt.turns_answer import reword
from firstbad.hunt.turns_line import TurnLine, turn_line
from firstbad.request import Request
from firstbad.result import Result


def hunt_turns(
    request: Request, listener: Listener | None = None, stop: threading.Event | None = None
) -> Result:
    line = turn_line(request)
    return hunt(on_line(request, line), listener, stop, lambda result: reword(result, line))


def turns_request(request: Request) -> Request:
    """What `hunt_turns` would give the engine, for a dry run."""
    return on_line(request, turn_line(request))


def on_line(request: Request, line: TurnLine) -> Request:
    ends = replace(request.options, good=None, bad=None, since=None)
    return replace(request, line=line.commits, options=ends, notes=(*request.notes, *line.notes))
