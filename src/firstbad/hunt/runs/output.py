"""The output folder. It may be one of the user's own, so only what a search wrote is ever replaced."""

import contextlib
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from firstbad.folders import hold
from firstbad.hunt.runs import journal
from firstbad.judges.settings import PICTURES
from firstbad.report.errors import search as errors
from firstbad.text import decode

RESULT_FILE, MARKDOWN_FILE, HTML_FILE = "result.json", "report.md", "report.html"

# How each of our files begins, in every release. All else that a search writes has a new or a content's name.
_BEGINNINGS = {
    RESULT_FILE: r'\{\s*"schema": \d+,\s*"status": "\w+",\s*"summary"',
    MARKDOWN_FILE: r"<!-- firstbad",
    HTML_FILE: r"(?s)<!doctype html>.*<title>firstbad: ",
    "predicate.sh": r"#!/bin/sh\s+# Written by firstbad",
    journal.FILE_NAME: r'\{"format": \d+, "search"',
}


@contextlib.contextmanager
def locked(out: Path) -> Iterator[Path]:
    claim(out)
    for folder in (out / "logs", out / PICTURES):
        if os.path.lexists(folder) and not folder.is_dir():
            raise errors.not_our_file(folder)
    with (out / ".lock").open("ab") as lock:
        try:
            hold(lock.fileno())
        except OSError:
            raise errors.output_in_use(out) from None
        yield out


def claim(out: Path, names: Iterable[str] = _BEGINNINGS) -> None:
    """Refuse a folder in which somebody else's file has one of our names."""
    for name in names:
        if not _is_free_or_ours(out / name):
            raise errors.not_our_file(out / name)
    out.mkdir(parents=True, exist_ok=True)


def _is_free_or_ours(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return not (path.is_symlink() or path.exists())
    with path.open("rb") as file:
        beginning = decode(file.read(1024))
    return not beginning or bool(re.match(_BEGINNINGS[path.name], beginning))  # A redirection makes it empty.
