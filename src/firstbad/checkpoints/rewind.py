"""The three kinds of rewind, and the record of them that lets one be undone even after a kill."""

import os

from firstbad.checkpoints import log
from firstbad.checkpoints.log import Checkpoint, Rewind
from firstbad.checkpoints.restore import Restore
from firstbad.checkpoints.store import Blame, CheckpointStore
from firstbad.checkpoints.turns import blame_now
from firstbad.git.patches import ABSENT
from firstbad.git.snapshot_changes import changed_paths, differences, without_change
from firstbad.report.errors import checkpoints as errors
from firstbad.report.messages import checkpoints as messages


def rewind(store: CheckpointStore, name: str) -> Restore:
    target = _usable(store, name)
    restore = Restore(store, _save_present(store), target)
    return _apply(store, restore, messages.REWIND.format(target.id), target.id)


def take_back(store: CheckpointStore, name: str) -> Restore:
    """Revert one checkpoint's change and keep the work since. If that would change no file, refuse."""
    worktree, point = store.worktree, _usable(store, name)
    if store.find(point.after) is None:
        raise errors.is_earliest(point.id)
    before, present = _usable(store, point.after), _save_present(store)
    own = changed_paths(worktree, before.sha, point.sha)
    since = {change.path: change.new.mode for change in differences(worktree, point.sha, present.sha)}
    tree = without_change(worktree, present.sha, before.sha, point.sha)
    if tree is None:
        raise errors.conflict(point.id, before.id, sorted(own & since.keys()))
    target = before._replace(tree=tree, left_out=before.left_out | point.left_out)
    restore = Restore(store, present, target, rules=before.tree, reverted=point)
    for path in sorted(own):  # To the merge, a file that checkpoints no longer hold looks taken back already.
        if path in present.left_out:
            restore.left_alone[path] = present.left_out[path]
        elif since.get(path) == ABSENT and os.path.isfile(worktree.root / path):
            restore.left_alone[path] = messages.IGNORED.format(present.id)
    if restore.is_empty():
        raise errors.nothing_to_take_back(point.id, restore.left_alone)
    return _apply(store, restore, messages.TAKE_BACK.format(point.id), None)


def undo(store: CheckpointStore) -> Restore:
    if not store.log.rewinds:
        raise errors.nothing_to_undo()
    last = store.log.rewinds[-1]
    target = _usable(store, last.saved)
    restore = Restore(store, _save_present(store), target, undone=last)
    store.log.rewinds[-1] = last._replace(finished=False)
    store.save()
    restore.apply()
    store.log.rewinds.pop()
    store.record(Blame(log.REWIND, messages.UNDO.format(target.id)), target.id)
    store.save()
    return restore


def _apply(store: CheckpointStore, restore: Restore, label: str, after: str | None) -> Restore:
    entry = Rewind(restore.saved.id, restore.target.tree, restore.created, finished=False)
    if store.log.rewinds and _is_half_way(store, store.log.rewinds[-1], restore.saved):
        killed = store.log.rewinds.pop()  # Undoing must lead back to before that one.
        entry = entry._replace(saved=killed.saved, created=killed.created + restore.created)
    store.log.rewinds.append(entry)
    store.save()
    restore.apply()
    store.log.rewinds[-1] = entry._replace(finished=True)
    store.record(Blame(log.REWIND, label), after)
    store.save()
    return restore


def _is_half_way(store: CheckpointStore, last: Rewind, present: Checkpoint) -> bool:
    """The rewind was killed, and no work was done since: each file is as at one of its two ends."""
    ends = [store.get(last.saved).tree, last.tree]
    if last.finished or store.worktree.look_up(ends) != ends:
        return False
    start, goal = (changed_paths(store.worktree, end, present.tree) for end in ends)
    return start.isdisjoint(goal)


def _save_present(store: CheckpointStore) -> Checkpoint:
    present = store.record_if_changed(blame_now(store), every_file=True)
    if _is_lost(store, present):
        present = store.record(blame_now(store))
    store.save()
    return present


def _usable(store: CheckpointStore, name: str) -> Checkpoint:
    point = store.get(name)
    if _is_lost(store, point):
        raise errors.files_lost(point.id)
    return point


def _is_lost(store: CheckpointStore, point: Checkpoint) -> bool:
    """Its ref was deleted, and git collected it."""
    return store.worktree.look_up([f"{point.sha}^{{tree}}"]) != [point.tree]
