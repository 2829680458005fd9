"""A file that the tested command writes. One that was there before the run is never taken for it."""

import hashlib
import os
from pathlib import Path

from firstbad.report.reasons.readings import Flaw, Unreadable, not_written
from firstbad.sandbox.interfaces import Run


def forget(path: Path, run: Run) -> None:
    """Before a run. Only a file in a scratch tree is ours to remove; any other is noted as it is now."""
    if run.scratch and path.parent.resolve().is_relative_to(run.tree.resolve()) and path.is_file():
        path.unlink()
    (run.temp / _stamp(path)).touch()


def read(path: Path, shown: str, run: Run, limit: int) -> bytes:
    """Up to one byte past the limit, which is enough for the caller to refuse the file."""
    try:
        # Not through a link: we may be able to read files that tested code cannot.
        if path.is_symlink() or not path.is_file() or (run.temp / _stamp(path)).exists():
            raise not_written(shown)
        with path.open("rb") as file:
            return file.read(limit + 1)
    except OSError:
        raise Unreadable(Flaw.NO_ACCESS) from None


def _stamp(path: Path) -> str:
    try:
        found = os.stat(path)
        facts = f"{found.st_dev} {found.st_ino} {found.st_size} {found.st_mtime_ns} {found.st_ctime_ns}"
    except OSError:
        facts = ""
    return f"before-{hashlib.sha256(facts.encode()).hexdigest()[:16]}"
