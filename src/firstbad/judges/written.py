"""A file that the tested command writes. One that was there before the run is never taken for it."""

import hashlib
import os
from pathlib import Path

from firstbad.errors import Untestable


def forget(path: Path, tree: Path, temp: Path) -> None:
    """Before a run. Only a file in the scratch tree is ours to remove."""
    if path.parent.resolve().is_relative_to(tree.resolve()) and path.is_file():
        path.unlink()
    note(path, temp)


def note(path: Path, temp: Path) -> None:
    """Before a run: remember the file as it is now, by the name of an empty file."""
    (temp / _stamp(path)).touch()


def read(path: Path, shown: str, temp: Path, limit: int) -> bytes:
    """Up to one byte past the limit, which is enough for the caller to refuse the file."""
    try:
        # Not through a link: we may be able to read files that tested code cannot.
        if path.is_symlink() or not path.is_file() or (temp / _stamp(path)).exists():
            raise Untestable(f"the command did not write `{shown}`")
        with path.open("rb") as file:
            return file.read(limit + 1)
    except OSError:
        raise Untestable(f"`{shown}` cannot be read") from None


def _stamp(path: Path) -> str:
    try:
        found = os.stat(path)
        facts = f"{found.st_dev} {found.st_ino} {found.st_size} {found.st_mtime_ns} {found.st_ctime_ns}"
    except OSError:
        facts = ""
    return f"before-{hashlib.sha256(facts.encode()).hexdigest()[:16]}"
