"""Puts files back. Only a file that the checkpoint just taken holds is ever replaced or deleted."""

import errno
import filecmp
import os
import shutil
import stat
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path, PurePosixPath

from firstbad.checkpoints import log
from firstbad.checkpoints.log import Checkpoint, Rewind
from firstbad.checkpoints.store import Blame, CheckpointStore
from firstbad.checkpoints.turns import blame_now
from firstbad.errors import FirstbadError
from firstbad.git import snapshot_changes as changes
from firstbad.git.patches import ABSENT
from firstbad.git.snapshot_changes import Difference
from firstbad.git.snapshots import Worktree
from firstbad.report.messages.checkpoints import clean_label


@dataclass
class Rewound:
    saved: Checkpoint  # The files as they were.
    target: Checkpoint
    written: list[str] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    left_alone: dict[str, str] = field(default_factory=dict)  # The reason, by path.


def rewind(store: CheckpointStore, name: str) -> Rewound:
    target = _usable(store, store.get(name))
    move = _Move(store, _save_present(store), target)
    return _go(store, move, f"rewind to checkpoint {target.id}", target.id)


def take_back(store: CheckpointStore, name: str) -> Rewound:
    """Revert one checkpoint's change and keep the work since."""
    point = _usable(store, store.get(name))
    before = store.find(point.after)
    if before is None:
        raise FirstbadError(
            f"Checkpoint {point.id} is the earliest, so what it changed is not known.", "Choose a later one."
        )
    present = _save_present(store)
    tree, conflicts = changes.without_change(
        store.worktree, present.sha, _usable(store, before).sha, point.sha
    )
    if tree is None:
        named = ", ".join(map(clean_label, conflicts[:5]))
        raise FirstbadError(
            f"Checkpoint {point.id} cannot be taken back alone: it conflicts with later work"
            f"{named and f', which also changed {named}'}. No file was changed.",
            f"Edit by hand, or go back to just before it with `firstbad rewind {before.id}`.",
        )
    target = before._replace(tree=tree, left_out=before.left_out | point.left_out)
    return _go(store, _Move(store, present, target, before.tree), f"taking back checkpoint {point.id}", None)


def undo(store: CheckpointStore) -> Rewound:
    if not store.log.rewinds:
        raise FirstbadError("There is no rewind to undo.", "`firstbad rewind ID` goes to any checkpoint.")
    last = store.log.rewinds[-1]
    target = _usable(store, store.get(last.saved))
    move = _Move(store, _save_present(store), target, ours=frozenset(last.created))
    store.log.rewinds[-1] = last._replace(finished=False)
    store.save()
    move.apply()
    store.log.rewinds.pop()
    _record_arrival(store, f"undoing a rewind, back to checkpoint {target.id}", target.id)
    return move.done


def _go(store: CheckpointStore, move: "_Move", label: str, after: str | None) -> Rewound:
    entry = Rewind(move.done.saved.id, move.done.target.tree, move.created, finished=False)
    if store.log.rewinds and _is_half_way(store, store.log.rewinds[-1], move.done.saved):
        killed = store.log.rewinds.pop()  # Undoing must lead back to before that one.
        entry = entry._replace(saved=killed.saved, created=killed.created + move.created)
    store.log.rewinds.append(entry)
    store.save()
    move.apply()
    store.log.rewinds[-1] = entry._replace(finished=True)
    _record_arrival(store, label, after)
    return move.done


def _is_half_way(store: CheckpointStore, last: Rewind, present: Checkpoint) -> bool:
    """The rewind was killed, and no work was done since: each file is as at one of its two ends."""
    ends = [store.get(last.saved).tree, last.tree]
    if last.finished or store.worktree.look_up(ends) != ends:
        return False
    start, goal = ({c.path for c in changes.differences(store.worktree, end, present.tree)} for end in ends)
    return start.isdisjoint(goal)


def _save_present(store: CheckpointStore) -> Checkpoint:
    present = store.record_if_changed(store.capture(), blame_now(store))
    if store.worktree.look_up([f"{present.sha}^{{tree}}"]) != [present.tree]:
        present = store.record(
            store.capture(), blame_now(store)
        )  # Its ref was deleted, and git collected it.
    store.save()
    return present


def _record_arrival(store: CheckpointStore, label: str, after: str | None) -> None:
    store.record(store.capture(), Blame(log.REWIND, label), after)
    store.save()


def _usable(store: CheckpointStore, point: Checkpoint) -> Checkpoint:
    if store.worktree.look_up([f"{point.sha}^{{tree}}"]) != [point.tree]:
        raise FirstbadError(f"Git no longer has the files of checkpoint {point.id}.", "Choose a later one.")
    return point


class _Move:
    """The way from the present files to a target's. Planning it writes the new files aside, and no more."""

    def __init__(
        self,
        store: CheckpointStore,
        present: Checkpoint,
        target: Checkpoint,
        rules: str | None = None,
        ours: frozenset[str] = frozenset(),
    ) -> None:
        """`rules` is the tree whose ignore files applied to the target. `ours` were made by a rewind."""
        worktree = store.worktree
        self.done = Rewound(present, target)
        self._root = worktree.root
        self._aside = worktree.home / "aside"
        shutil.rmtree(self._aside, ignore_errors=True)
        wanted = self._permitted(worktree, changes.differences(worktree, present.tree, target.tree))
        self._writes = [change for change in wanted if change.new_mode != ABSENT]
        extra = {change.path for change in wanted if change.new_mode == ABSENT}
        # A file that was ignored then may well have existed: its absence from the snapshot says nothing.
        unseen = changes.ignored_at(worktree, rules or target.tree, extra - ours, self._aside / "rules")
        self.done.left_alone |= dict.fromkeys(sorted(unseen), f"ignored at checkpoint {target.id}")
        uncovered = self._uncovered(store, extra - unseen - ours)
        self.done.left_alone |= uncovered
        self._deletions = sorted(extra - unseen - uncovered.keys())
        self.created = [
            change.path for change in self._writes if not os.path.lexists(self._root / change.path)
        ]
        try:
            paths = [change.path for change in self._writes]
            changes.write_files(worktree, target.tree, paths, self._aside / "files")
        except FirstbadError as error:
            shutil.rmtree(self._aside, ignore_errors=True)
            raise FirstbadError(error.cause, "No file was changed. Check the free space.") from None

    def apply(self) -> None:
        try:
            for path in self._deletions:
                (self._root / path).unlink(missing_ok=True)
                self._remove_empty_parents(path)
                self.done.deleted.append(path)
            for change in self._writes:
                self._write(change)
        except OSError as error:
            raise FirstbadError(
                f"The rewind stopped half-way, at {error.filename2 or error.filename}: {error.strerror}.",
                "Mend that and run it again, or go back with `firstbad rewind --undo`.",
            ) from None
        finally:
            shutil.rmtree(self._aside, ignore_errors=True)

    def _permitted(self, worktree: Worktree, found: list[Difference]) -> list[Difference]:
        sparse = changes.outside_sparse_checkout(worktree)
        unrecorded = self.done.target.left_out | self.done.saved.left_out
        permitted = []
        for change in found:
            above = (str(folder) for folder in PurePosixPath(change.path).parents)
            reason = next(filter(None, map(unrecorded.get, (change.path, *above))), "")
            if change.is_submodule:
                reason = "a submodule"
            elif change.path in sparse:
                reason = "outside the sparse checkout"
            if reason:
                self.done.left_alone[change.path] = reason
            else:
                permitted.append(change)
        return permitted

    def _uncovered(self, store: CheckpointStore, paths: set[str]) -> dict[str, str]:
        """Files that came into view only because a rewind took their ignore rule away. No turn made them."""
        worktree, found = store.worktree, {}
        for before, point in pairwise(store.log.checkpoints if paths else ()):
            ends = [before.tree, point.tree]
            if point.kind != log.REWIND or worktree.look_up([f"{end}^{{tree}}" for end in ends]) != ends:
                continue
            made = changes.differences(worktree, *ends)
            if any(change.path.endswith(".gitignore") for change in made):
                appeared = {change.path for change in made if change.old_mode == ABSENT}
                folder = self._aside / f"rules-{before.id}"
                for path in sorted(changes.ignored_at(worktree, before.tree, appeared & paths, folder)):
                    found[path] = f"ignored at checkpoint {before.id}"
        return found

    def _write(self, change: Difference) -> None:
        source, target = self._aside / "files" / change.path, self._root / change.path
        if change.old_mode == ABSENT and self._occupied(change.path):
            if not (target.is_file() and source.is_file() and filecmp.cmp(source, target, shallow=False)):
                self.done.left_alone[change.path] = "a file that no checkpoint holds is in the way"
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        if change.old_mode == change.new_mode and not source.is_symlink():
            source.chmod(stat.S_IMODE(target.lstat().st_mode))  # Git knows nothing of a private file's 0600.
        try:
            source.replace(target)
        except OSError as error:
            if error.errno != errno.EXDEV:  # A linked worktree may be on another disk than its git directory.
                raise
            target.unlink(missing_ok=True)
            shutil.copy(source, target, follow_symlinks=False)
        self.done.written.append(change.path)

    def _occupied(self, path: str) -> bool:
        for folder in reversed(PurePosixPath(path).parents[:-1]):
            place = self._root / folder
            if place.is_symlink() or (place.exists() and not place.is_dir()):
                return True
        place = self._root / path
        if place.is_dir() and not place.is_symlink() and not any(files for _, _, files in os.walk(place)):
            with suppress(OSError):  # Git records no empty folder, so one may give way.
                for empty, _, _ in os.walk(place, topdown=False):
                    os.rmdir(empty)
        return os.path.lexists(place)

    def _remove_empty_parents(self, path: str) -> None:
        with suppress(OSError):
            for folder in PurePosixPath(path).parents[:-1]:
                if self._root / folder == Path.cwd():  # Removing it would strand the user's shell.
                    break
                (self._root / folder).rmdir()
