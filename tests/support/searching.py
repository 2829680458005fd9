"""Searches made in this process, which is quicker than starting the command."""

import io
import os
import time
from pathlib import Path

import psutil
from PIL import Image

from firstbad.hunt.engine import hunt
from firstbad.request import CommandCheck, Hints, Options, Request

OK = "grep -q ok state"


def request_for(history, command=OK, hints=None, **options):
    words = (command,) if isinstance(command, str) else tuple(command)
    return Request(
        history.path, CommandCheck(words), Options(**{"no_explain": True, **options}), hints or Hints()
    )


def search(history, command=OK, hints=None, **options):
    return hunt(request_for(history, command, hints, **options))


def breaking_line(history, length, at, more=None):
    """c0 to c<length>, where `OK` fails from c<at> on."""
    changes = {number: dict(files) for number, files in (more or {}).items()}
    changes.setdefault(0, {})["state"] = "ok\n"
    changes.setdefault(at, {})["state"] = "bad\n"
    return history.line(length, changes)


def png(colour):
    buffer = io.BytesIO()
    Image.new("RGB", (8, 8), colour).save(buffer, "PNG")
    return buffer.getvalue()


def culprit_of(result):
    assert result.status == "found", result.summary
    return result.culprit.sha


def runs_in(result, phase):
    return [step for step in result.steps if step.phase == phase]


def scratch_areas():
    return list(Path(os.environ["TMPDIR"]).glob("firstbad-*"))


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def is_running(pid):
    try:
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
