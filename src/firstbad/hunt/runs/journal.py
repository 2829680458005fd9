"""The journal: a header line, then one line of JSON for each finished run."""

import json
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from firstbad import records
from firstbad.folders import write_atomically
from firstbad.hunt.runs import format1
from firstbad.hunt.runs.key import RunKey
from firstbad.model import Observation
from firstbad.report.errors import search as errors

FORMAT = 2
FILE_NAME = "journal.jsonl"
MAX_BYTES = 64 << 20


@dataclass(frozen=True)
class JournalEntry(Observation):
    key: RunKey | None = None  # Format 1 has `question` in its place.


@dataclass(frozen=True)
class Contents:
    search: str  # Identifies the ends and the check, so that `--resume` finds its folder.
    observations: tuple[JournalEntry, ...] = ()


@dataclass(frozen=True)
class _Header:
    format: int
    search: str = ""


def read(path: Path, header_only: bool = False) -> Contents:
    """A last line that a kill cut short is passed over."""
    if path.stat().st_size > MAX_BYTES:
        raise errors.journal_too_large(path, MAX_BYTES)
    with path.open("rb") as file:
        lines = [file.readline()] if header_only else [line for line in file if line.strip()]
    rows = []
    for number, line in enumerate(lines, start=1):
        try:
            rows.append(json.loads(line))
        except (ValueError, RecursionError):
            if number < len(lines) or line.endswith(b"\n"):
                raise errors.journal_line_damaged(path, number) from None
    if not rows:
        return Contents("")
    try:
        header = records.load(_Header, rows[0], "header")
        if header.format not in (1, FORMAT):
            raise errors.journal_of_another_format(path, FORMAT)
        entries = [records.load(JournalEntry, run, "run") for run in rows[1:]]
    except records.Malformed as error:
        raise errors.journal_damaged(path, error) from None
    return Contents(header.search, tuple(seen if seen.key else format1.typed(seen) for seen in entries))


class Journal:
    def __init__(self, path: Path, contents: Contents) -> None:
        self._path = path
        self._lock = threading.Lock()
        write_atomically(path, _lines([_Header(FORMAT, contents.search), *contents.observations]))

    def append(self, seen: JournalEntry) -> None:
        with self._lock, self._path.open("ab") as file:
            file.write(_lines([seen]))


def _lines(rows: Iterable[_Header | JournalEntry]) -> bytes:
    return "".join(f"{json.dumps(records.dump(row))}\n" for row in rows).encode()
