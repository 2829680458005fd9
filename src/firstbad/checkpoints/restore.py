"""Puts files back. Only a file that the checkpoint just taken holds is ever replaced or deleted."""

import errno
import filecmp
import os
import stat
from contextlib import suppress
from itertools import pairwise
from pathlib import Path, PurePosixPath

from firstbad.checkpoints import log
from firstbad.checkpoints.log import Checkpoint, Rewind
from firstbad.checkpoints.store import CheckpointStore
from firstbad.errors import FirstbadError
from firstbad.folders import remove, write_atomically
from firstbad.git.patches import ABSENT, FileChange
from firstbad.git.snapshot_changes import differences, ignored_at, outside_sparse_checkout, write_files
from firstbad.report.errors import checkpoints as errors
from firstbad.report.messages import checkpoints as messages


class Restore:
    """The way from the present files, `saved`, to a target's. Planning it writes the new files aside, no more.

    `rules` is the tree whose ignore files applied to the target. `reverted` is the checkpoint that is taken
    back alone, and `undone` the rewind that is undone.
    """

    def __init__(
        self,
        store: CheckpointStore,
        saved: Checkpoint,
        target: Checkpoint,
        *,
        rules: str | None = None,
        reverted: Checkpoint | None = None,
        undone: Rewind | None = None,
    ) -> None:
        self.saved, self.target = saved, target
        self.written: list[str] = []
        self.deleted: list[str] = []
        self.left_alone: dict[str, str] = {}  # The reason, by path.
        self._store, self._root, self._aside = store, store.worktree.root, store.worktree.home / "aside"
        remove(self._aside)
        wanted = self._permitted(differences(store.worktree, saved.tree, target.tree))
        self._writes = {change.path: change for change in wanted if change.new.mode != ABSENT}
        extra = {change.path for change in wanted} - self._writes.keys()
        self._spare_ignored(extra - set(undone.created if undone else ()), rules or target.tree)
        self._deletions = sorted(extra - self.left_alone.keys())
        self.created = [path for path in self._writes if not os.path.lexists(self._root / path)]
        self._modes = self._choose_modes(reverted, may_widen=undone is not None)
        try:
            write_files(store.worktree, target.tree, self._writes, self._aside / "files")
        except FirstbadError as error:
            remove(self._aside)
            raise errors.cannot_prepare(error) from None

    def is_empty(self) -> bool:
        """Whether it would change no file. If so, there is nothing to `apply`."""
        if self._deletions or not all(map(self._is_blocked, self._writes.values())):
            return False
        remove(self._aside)
        return True

    def apply(self) -> None:
        try:
            for path in self._deletions:
                (self._root / path).unlink(missing_ok=True)
                self._remove_empty_parents(path)
                self.deleted.append(path)
            for path, change in self._writes.items():
                if not self._is_blocked(change):
                    self._write(change)
                    self.written.append(path)
        except OSError as error:
            raise errors.stopped_half_way(error) from None
        finally:
            remove(self._aside)

    def _permitted(self, found: list[FileChange]) -> list[FileChange]:
        sparse = outside_sparse_checkout(self._store.worktree)
        unrecorded = self.target.left_out | self.saved.left_out
        for change in found:
            if change.is_submodule:
                self.left_alone[change.path] = messages.SUBMODULE
            elif change.path in sparse:
                self.left_alone[change.path] = messages.OUTSIDE_SPARSE_CHECKOUT
            elif reason := next(filter(None, map(unrecorded.get, (change.path, *_above(change.path)))), ""):
                self.left_alone[change.path] = reason
        return [change for change in found if change.path not in self.left_alone]

    def _spare_ignored(self, paths: set[str], rules: str) -> None:
        def spare(paths: set[str], tree: str, point: Checkpoint) -> None:
            ignored = ignored_at(
                worktree, tree, paths - self.left_alone.keys(), self._aside / f"rules-{tree}"
            )
            self.left_alone |= dict.fromkeys(sorted(ignored), messages.IGNORED.format(point.id))

        worktree = self._store.worktree
        # A file that was ignored then may well have existed: its absence from the snapshot says nothing.
        spare(paths, rules, self.target)
        # Nor did any turn make the files that came into view when a rewind took their ignore rule away.
        for before, point in pairwise(self._store.log.checkpoints if paths else ()):
            ends = [before.tree, point.tree]
            if point.kind == log.REWIND and worktree.look_up([f"{end}^{{tree}}" for end in ends]) == ends:
                made = differences(worktree, *ends)
                if any(change.path.endswith(".gitignore") for change in made):
                    spare(
                        paths & {change.path for change in made if change.old.mode == ABSENT},
                        before.tree,
                        before,
                    )

    def _choose_modes(self, reverted: Checkpoint | None, may_widen: bool) -> dict[str, int]:
        """For each file that is written, and each folder above one. With none, the umask decides."""
        paths = {*self._writes, *(f"{folder}/" for path in self._writes for folder in _above(path))}
        modes = self._store.permissions.at(self.target.sha, paths)
        left_by_turn = self._store.permissions.at(reverted.sha, paths) if reverted else {}
        for path in paths:
            now, then = self._present_mode(path), modes.get(path)
            if now is None:
                continue
            change = self._writes.get(path)
            if then is None:
                then = now
                if change and change.old.mode != change.new.mode:
                    then = _executable(now) if change.new.mode == "100755" else now & ~0o111
            elif path in left_by_turn:
                flipped = then ^ left_by_turn[path]
                then = now & ~flipped | then & flipped
            # What was closed to other users since then stays closed.
            modes[path] = then if may_widen else then & (_executable(now) | 0o7700)
        return modes

    def _present_mode(self, path: str) -> int | None:
        with suppress(OSError):
            mode = (self._root / path).lstat().st_mode
            if stat.S_ISDIR(mode) if path.endswith("/") else stat.S_ISREG(mode):
                return stat.S_IMODE(mode)
        return None

    def _write(self, change: FileChange) -> None:
        source, target = self._aside / "files" / change.path, self._root / change.path
        for folder in reversed(_above(change.path)):
            if not (self._root / folder).is_dir():
                (self._root / folder).mkdir()
                if f"{folder}/" in self._modes:  # Its owner must be able to fill it, and to undo that.
                    (self._root / folder).chmod(self._modes[f"{folder}/"] | stat.S_IRWXU)
        if change.path in self._modes and not source.is_symlink():
            source.chmod(self._modes[change.path])
        try:
            source.replace(target)
        except OSError as error:
            if error.errno != errno.EXDEV:  # A linked worktree may be on another disk than its git directory.
                raise
            if source.is_symlink():
                target.unlink(missing_ok=True)
                target.symlink_to(os.readlink(source))
            else:
                write_atomically(target, source.read_bytes(), stat.S_IMODE(source.stat().st_mode))

    def _is_blocked(self, change: FileChange) -> bool:
        """Something that no checkpoint holds is in its place."""
        if change.old.mode != ABSENT or not self._is_occupied(change.path):
            return False
        source, target = self._aside / "files" / change.path, self._root / change.path
        if not (target.is_file() and source.is_file() and filecmp.cmp(source, target, shallow=False)):
            self.left_alone[change.path] = messages.IN_THE_WAY
        return True

    def _is_occupied(self, path: str) -> bool:
        above = (self._root / folder for folder in reversed(_above(path)))
        if any(place.is_symlink() or (place.exists() and not place.is_dir()) for place in above):
            return True
        place = self._root / path
        if place.is_dir() and not place.is_symlink() and not any(files for _, _, files in os.walk(place)):
            with suppress(OSError):  # Git records no empty folder, so one may give way.
                for empty, _, _ in os.walk(place, topdown=False):
                    os.rmdir(empty)
        return os.path.lexists(place)

    def _remove_empty_parents(self, path: str) -> None:
        with suppress(OSError):
            for folder in _above(path):
                if self._root / folder == Path.cwd():  # Removing it would strand the user's shell.
                    break
                (self._root / folder).rmdir()


def _above(path: str) -> list[str]:
    """Its folders, the nearest first."""
    return [str(folder) for folder in PurePosixPath(path).parents[:-1]]


def _executable(mode: int) -> int:
    """Whoever may read it may also run it."""
    return mode | (mode & 0o444) >> 2
