# ruff: noqa: UP020, UP024, UP031
# mypy: ignore-errors
"""Shared by the hooks that run inside the project's Python, which may be as old as 2.7."""

import io
import json
import os

HERE = os.path.dirname(os.path.abspath(__file__))
with io.open(os.path.join(HERE, "wanted.json"), encoding="utf-8") as stream:
    WANTED = json.load(stream)
CASES = WANTED["cases"]
NARROW = WANTED["narrow"]
NAMES = {case["name"] for case in CASES}
FILES = {os.path.realpath(os.path.join(WANTED["root"], file)) for case in CASES for file in case["files"]}
# Other files can be left unread only when we know where every hunted test is.
SKIP_FILES = NARROW and all(case["files"] for case in CASES)

_records = {}


def record(event, test=""):
    """Unbuffered and one file a process, so that a crash loses nothing."""
    pid = os.getpid()
    line = event + "\t" + test.replace("\n", "\\n") + "\n"
    try:
        if pid not in _records:
            _records[pid] = os.path.join(HERE, "python-%d.record" % pid)
        descriptor = _open(_records[pid], os.O_WRONLY | os.O_APPEND | os.O_CREAT | _BINARY, 0o644)
        _write(descriptor, line if isinstance(line, bytes) else line.encode("utf-8", "replace"))
        _close(descriptor)
    except (IOError, OSError):
        pass


def record_skip(test, reason):
    record("skipped", test + "\t" + repr(reason)[:500])


def record_cause(test, phase, text, is_exception=True):
    lines = (text.decode("utf-8", "replace") if isinstance(text, bytes) else text).split("\n")
    lines = ["E   " + line for line in lines[:10]] if is_exception else lines[-60:]
    record("cause", _dumps([test.replace("\n", "\\n"), phase, "\n".join(line[:1000] for line in lines)]))


# Bound now, because tests replace them with mocks.
_open, _write, _close, _BINARY = os.open, os.write, os.close, getattr(os, "O_BINARY", 0)
_dumps = json.JSONEncoder().encode


def hide():
    """Programs that the tests start, another test runner among them, must not notice us."""
    rest = [part for part in os.environ.get("PYTHONPATH", "").split(os.pathsep) if not _ours(part)]
    os.environ["PYTHONPATH"] = os.pathsep.join(rest)
    path = os.environ.get("PATH", "").split(os.pathsep)
    os.environ["PATH"] = os.pathsep.join(part for part in path if not _ours(os.path.dirname(part)))
    for name, ours in WANTED["appended"].items():
        os.environ[name] = os.environ.get(name, "").replace(ours, "").strip()
    for name in {"PYTHONPATH"}.union(WANTED["appended"]):
        if not os.environ[name]:
            del os.environ[name]


def _ours(folder):
    return bool(folder) and os.path.abspath(folder) == HERE
