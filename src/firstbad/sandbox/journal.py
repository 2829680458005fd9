"""The journal: a header line, then one line of JSON for each finished run."""

import json
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from firstbad import records
from firstbad.errors import FirstbadError
from firstbad.folders import write_atomically
from firstbad.model import Observation

FORMAT = 1
FILE_NAME = "journal.jsonl"
MAX_BYTES = 64 << 20


@dataclass(frozen=True)
class Contents:
    search: str  # Identifies the ends, the check and the options that bear on a verdict.
    observations: tuple[Observation, ...] = ()


def read(path: Path, header_only: bool = False) -> Contents:
    """A last line that a kill cut short is passed over."""
    advice = "Run without `--resume` to start again."
    if path.stat().st_size > MAX_BYTES:
        raise FirstbadError(f"The journal {path} is over the limit of {MAX_BYTES >> 20} MiB.", advice)
    with path.open("rb") as file:
        lines = [file.readline()] if header_only else [line for line in file if line.strip()]
    rows = []
    for number, line in enumerate(lines, start=1):
        try:
            rows.append(json.loads(line))
        except (ValueError, RecursionError):
            if number < len(lines) or line.endswith(b"\n"):
                raise FirstbadError(f"Line {number} of the journal {path} is damaged.", advice) from None
    if not rows:
        return Contents("")
    header, *runs = rows
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise FirstbadError(f"{path} is no journal of format {FORMAT}.", "Upgrade firstbad.", advice)
    try:
        return Contents(
            str(header.get("search")), tuple(records.load(Observation, run, "a run") for run in runs)
        )
    except records.Malformed as error:
        raise FirstbadError(f"The journal {path} is damaged: {error}.", advice) from None


class Journal:
    def __init__(self, path: Path, contents: Contents) -> None:
        self._path = path
        self._lock = threading.Lock()
        header = json.dumps({"format": FORMAT, "search": contents.search})
        write_atomically(path, f"{header}\n".encode() + _lines(contents.observations))

    def append(self, seen: Observation) -> None:
        with self._lock, self._path.open("ab") as file:
            file.write(_lines([seen]))


def _lines(observations: Iterable[Observation]) -> bytes:
    return "".join(f"{json.dumps(records.dump(seen))}\n" for seen in observations).encode()
