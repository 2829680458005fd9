"""The permissions of files and folders at each checkpoint. Git itself keeps only whether a file is executable."""

import json
import os
import stat
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from firstbad.folders import write_atomically
from firstbad.git.snapshots import Snapshot
from firstbad.report.errors import checkpoints as errors

FORMAT = 1


class Permissions:
    """Each checkpoint lists what differs from the one before, and the first what differs from the umask.

    A folder's path ends with a slash.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._umask = os.umask(0o077)  # There is no call that only reads it.
        os.umask(self._umask)
        self._changes: dict[str, dict[str, int]] = {}  # By a checkpoint's commit, oldest first.
        self._is_saved = True
        # Without them the checkpoints still work, so a damaged file is started again.
        with suppress(FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
            stored = json.loads(path.read_bytes())
            if stored["format"] > FORMAT:
                raise errors.newer_format(stored["format"], FORMAT)
            changes = {
                sha: {name: int(mode) for name, mode in modes.items()}
                for sha, modes in stored["changes"].items()
            }
            self._umask, self._changes = int(stored["umask"]), changes

    def at(self, sha: str, paths: Collection[str]) -> dict[str, int]:
        """Empty for a checkpoint whose permissions were not recorded."""
        if sha not in self._changes:
            return {}
        listed = self._listed_until(sha)
        return {path: listed.get(path, self._usual(path)) for path in paths}

    def record(
        self, sha: str, previous: str | None, root: Path, snapshot: Snapshot, every_file: bool
    ) -> None:
        """Unless `every_file`, look at the folders, and at only those files that git saw touched."""
        while previous in self._changes and next(reversed(self._changes)) != previous:
            self._changes.popitem()  # A kill kept that checkpoint out of the log.
        files = snapshot.read if previous in self._changes and not every_file else snapshot.files
        listed = self._listed_until(None)
        found = _modes(root, [*files, *_folders(snapshot.files)])
        changes = {path: mode for path, mode in found if mode != listed.get(path, self._usual(path))}
        if changes or sha not in self._changes:
            self._changes[sha] = self._changes.get(sha, {}) | changes
            self._is_saved = False

    def save(self, shas: Collection[str]) -> None:
        """Keep these checkpoints. What the others changed passes to the next one that is kept."""
        if self._is_saved:
            return
        kept: dict[str, dict[str, int]] = {}
        carried: dict[str, int] = {}
        for sha, changes in self._changes.items():
            carried |= changes
            if sha in shas:
                kept[sha], carried = carried, {}
        stored = {"format": FORMAT, "umask": self._umask, "changes": kept}
        write_atomically(self._path, json.dumps(stored).encode(), 0o600)
        self._changes, self._is_saved = kept, True

    def _usual(self, path: str) -> int:
        return (0o777 if path.endswith("/") else 0o666) & ~self._umask

    def _listed_until(self, last: str | None) -> dict[str, int]:
        listed: dict[str, int] = {}
        for sha, changes in self._changes.items():
            listed |= changes
            if sha == last:
                break
        return listed


def _folders(files: Collection[bytes]) -> Iterator[bytes]:
    while files := {path.rpartition(b"/")[0] for path in files} - {b""}:
        yield from files


def _modes(root: Path, paths: list[bytes]) -> Iterator[tuple[str, int]]:
    prefix = os.fsencode(root) + b"/"
    for path in set(paths):
        try:
            mode = os.lstat(prefix + path).st_mode
        except OSError:
            continue
        if not stat.S_ISLNK(mode):
            yield os.fsdecode(path) + ("/" if stat.S_ISDIR(mode) else ""), stat.S_IMODE(mode)
