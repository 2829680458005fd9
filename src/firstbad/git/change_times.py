"""Tells whether anything has touched a tree, by the times of change that no program can set back.

Git compares whole seconds. So it reads every file of a fresh checkout again, and lists every folder each time.
"""

import os
import time
from pathlib import Path

_MOST_WAITS = 10


class ChangeTimes:
    """`clock` is a folder of ours on the same disk as the tree, whose times may not be the machine's."""

    def __init__(self, tree: Path, clock: Path) -> None:
        self._tree, self._clock = tree, clock
        self._marked = 0
        self._subfolders: dict[str, tuple[int, list[str]]] = {}

    def mark(self) -> None:
        """Count from now. The disk's clock moves in steps, and a change in this very step counts as later."""
        for _ in range(_MOST_WAITS):
            os.utime(self._clock, follow_symlinks=False)
            self._marked = self._clock.lstat().st_ctime_ns
            if self._marked > self._tree.lstat().st_ctime_ns:
                return
            time.sleep(0.001)

    def forget(self) -> None:
        self._marked = 0

    def untouched(self, files_too: bool) -> bool:
        """Nothing was added, removed or renamed since the mark, nor with `files_too` written to. `.git` aside."""
        waiting, left_out = [str(self._tree)], str(self._tree / ".git")
        try:
            while waiting:
                folder = waiting.pop()
                changed = os.lstat(folder).st_ctime_ns
                if changed >= self._marked:
                    return False
                if files_too or self._subfolders.get(folder, (0,))[0] != changed:
                    with os.scandir(folder) as listing:
                        entries = [entry for entry in listing if entry.path != left_out]
                    if files_too and any(os.lstat(one.path).st_ctime_ns >= self._marked for one in entries):
                        return False
                    inner = [entry.path for entry in entries if entry.is_dir(follow_symlinks=False)]
                    self._subfolders[folder] = changed, inner
                waiting += self._subfolders[folder][1]
        except OSError:
            return False
        return True
