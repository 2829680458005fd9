"""Removes old result folders from under the git directory. The manual states the rule."""

import contextlib
import re
import time
from pathlib import Path

from firstbad.folders import hold, remove

KEPT_FOLDERS, KEPT_DAYS = 20, 30
_KEEP = ".keep"
_OUR_FOLDER = re.compile(r"\d{8}-\d{6}-[0-9a-f]{4}")
_OUR_FILE = re.compile(
    r"\.lock|result\.json|report\.(md|html)|predicate\.sh|journal\.jsonl|logs|pictures"
    r"|(judge|overlay)-[\w.-]+|(before|after|difference)\.png"
)


def keep(runs: Path, out: Path) -> None:
    """`out` was given with `--out`, so it is the user's from now on, even if it is or lies in a folder of ours."""
    with contextlib.suppress(OSError, ValueError, IndexError):
        folder = runs / out.resolve().relative_to(runs.resolve()).parts[0]
        folder.mkdir(parents=True, exist_ok=True)
        (folder / _KEEP).touch()


def prune(runs: Path) -> None:
    """A folder in use stays, and so does one with a file that no search writes."""
    with contextlib.suppress(OSError):
        ours = [path for path in runs.iterdir() if _OUR_FOLDER.fullmatch(path.name) and not path.is_symlink()]
        for folder in sorted(ours, reverse=True)[KEPT_FOLDERS:]:
            with contextlib.suppress(OSError):
                _remove_if_old(folder)


def _remove_if_old(folder: Path) -> None:
    files = list(folder.iterdir())
    used = max(path.lstat().st_mtime for path in files or [folder])
    if time.time() - used < KEPT_DAYS * 86_400 or not all(_OUR_FILE.fullmatch(path.name) for path in files):
        return
    with (folder / ".lock").open("ab") as lock:
        hold(lock.fileno())
    remove(folder)
