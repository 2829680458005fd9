"""A file that the tested command writes. One that was there before the run is never taken for it."""

import os
from pathlib import Path

from firstbad.errors import Untestable

_STAMP = "written-before"


def forget(path: Path, tree: Path, temp: Path) -> None:
    """Before the run. Only a file in the scratch tree is ours to remove; another one's age is noted."""
    if path.parent.resolve().is_relative_to(tree.resolve()) and path.is_file():
        path.unlink()
    (temp / _STAMP).write_text(_stamp(path))


def read(path: Path, shown: str, temp: Path, limit: int) -> bytes:
    """Up to one byte past the limit, which is enough for the caller to refuse the file."""
    try:
        before = (temp / _STAMP).read_text()[:100] if (temp / _STAMP).is_file() else ""
        # Not through a link: we may be able to read files that tested code cannot.
        if path.is_symlink() or not path.is_file() or _stamp(path) == before:
            raise Untestable(f"the command did not write `{shown}`")
        with path.open("rb") as file:
            return file.read(limit + 1)
    except (OSError, UnicodeDecodeError):
        raise Untestable(f"`{shown}` cannot be read") from None


def _stamp(path: Path) -> str:
    try:
        found = os.stat(path)
    except OSError:
        return ""
    return f"{found.st_ino} {found.st_size} {found.st_mtime_ns}"
