# ruff: noqa: UP020, UP024, UP031
# mypy: ignore-errors
"""Writes down which lines of some files run inside a function. The project's Python may be as old as 2.7."""

import io
import json
import os
import sys
import threading

_HERE = os.path.dirname(os.path.abspath(__file__))
with io.open(os.path.join(_HERE, "traced.json"), encoding="utf-8") as stream:
    _ENDINGS = [tuple(endings) for endings in json.load(stream)]
_RECORD = os.open(os.path.join(_HERE, "python.executed"), os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o644)
_IDENTITY = os.fstat(_RECORD).st_ino
_IN_FUNCTION = 1  # CO_OPTIMIZED. Importing a file runs all its other lines.
_numbers, _seen = {}, set()
# Bound now, because tests replace them with mocks.
_write, _fstat, _start = os.write, os.fstat, os.getcwd()


def _number(code):
    """Which of the traced files has this code, or None."""
    name = code.co_filename
    if name not in _numbers:
        path = os.path.normpath(os.path.join(_start, name)).replace("\\", "/")
        _numbers[name] = next((at for at, endings in enumerate(_ENDINGS) if path.endswith(endings)), None)
    return _numbers[name] if code.co_flags & _IN_FUNCTION else None


def _record(code, line):
    place = (_number(code), line)
    if place[0] is not None and line and place not in _seen:
        _seen.add(place)
        try:
            if _fstat(_RECORD).st_ino == _IDENTITY:  # A daemon closes it, and opens another file there.
                _write(_RECORD, ("%d %d\n" % place).encode("ascii"))
        except (IOError, OSError):
            pass


def _on_line(frame, event, argument):
    if event == "line":
        _record(frame.f_code, frame.f_lineno)
    return _on_line


def _on_call(frame, event, argument):
    try:
        return None if _number(frame.f_code) is None else _on_line
    except Exception:  # As Python exits, this module's names may be gone.
        return None


def _on_first_run(code, line):
    _record(code, line)
    return sys.monitoring.DISABLE


if hasattr(sys, "monitoring"):  # It costs almost nothing, and works beside coverage.py.
    _TOOL = 4  # One that no kind of tool has claimed.
    sys.monitoring.use_tool_id(_TOOL, "firstbad")
    sys.monitoring.register_callback(_TOOL, sys.monitoring.events.LINE, _on_first_run)
    sys.monitoring.set_events(_TOOL, sys.monitoring.events.LINE)
else:
    threading.settrace(_on_call)
    sys.settrace(_on_call)
