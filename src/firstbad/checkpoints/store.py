"""The checkpoints of one working tree: recording, finding and pruning them."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from firstbad.checkpoints import log as logs
from firstbad.checkpoints.log import Checkpoint
from firstbad.checkpoints.permissions import Permissions
from firstbad.folders import hold
from firstbad.git.snapshots import Snapshot, Worktree
from firstbad.report.errors import checkpoints as errors

DEFAULTS = {"maxFileSize": 10 * 1024**2, "keepCheckpoints": 500, "keepDays": 30}
_UNITS = {"k": 1024, "m": 1024**2, "g": 1024**3}


class Blame(NamedTuple):
    """Who made the changes since the last checkpoint. The fields are those of `Checkpoint`."""

    kind: str
    label: str
    agent: str = ""
    turn: int = 0
    unended: bool = False
    rivals: tuple[str, ...] = ()


class CheckpointStore:
    def __init__(self, worktree: Worktree) -> None:
        self.worktree = worktree
        self._path = worktree.home / "log.json"
        self.log = logs.load(self._path)

    @cached_property
    def permissions(self) -> Permissions:
        return Permissions(self.worktree.home / "permissions.json")

    @property
    def last(self) -> Checkpoint | None:
        return self.log.checkpoints[-1] if self.log.checkpoints else None

    def find(self, name: str) -> Checkpoint | None:
        """By id, or else by seven or more digits of its commit."""
        name = name.strip().lower().removeprefix("#")
        by_id = [point for point in self.log.checkpoints if point.id == name]
        by_sha = [point for point in self.log.checkpoints if len(name) >= 7 and point.sha.startswith(name)]
        return next(iter(by_id or by_sha), None)

    def get(self, name: str) -> Checkpoint:
        point = self.find(name)
        if point is None:
            raise errors.no_such_checkpoint(name)
        return point

    def lineage(self, tip: Checkpoint) -> list[Checkpoint]:
        """The checkpoints that led to this one, oldest first. Work that a rewind dropped is not among them."""
        by_id = {point.id: point for point in self.log.checkpoints if point is not tip}
        line = [tip]
        while line[-1].after in by_id:
            line.append(by_id.pop(line[-1].after))
        return line[::-1]

    def capture(self) -> Snapshot:
        return self.worktree.capture(self.setting("maxFileSize"), self.last.sha if self.last else None)

    def draft(self, snapshot: Snapshot, blame: Blame, name: str, moment: int) -> Checkpoint:
        """A checkpoint that is neither listed nor kept from `git gc`."""
        sha = self.worktree.commit(snapshot, f"firstbad checkpoint {name}", moment)
        return Checkpoint(
            name, sha, snapshot.tree, moment, self.last.id if self.last else "", blame.kind, blame.label,
            blame.agent, blame.turn, blame.unended, list(blame.rivals), snapshot.left_out,
        )  # fmt: skip

    def record(self, blame: Blame, after: str | None = None) -> Checkpoint:
        return self._add(self.capture(), blame, after, every_file=True)

    def record_if_changed(self, blame: Blame, *, every_file: bool = False) -> Checkpoint:
        """The checkpoint that holds these files: the last one, or a new one."""
        last, snapshot = self.last, self.capture()
        if last and last.tree == snapshot.tree and last.left_out.keys() == snapshot.left_out.keys():
            self.permissions.record(last.sha, last.sha, self.worktree.root, snapshot, every_file)
            return last
        return self._add(snapshot, blame, None, every_file)

    def _add(self, snapshot: Snapshot, blame: Blame, after: str | None, every_file: bool) -> Checkpoint:
        point = self.draft(snapshot, blame, str(self.log.next_id), int(time.time()))
        point = point._replace(after=after or point.after)
        previous = self.last.sha if self.last else None
        self.permissions.record(point.sha, previous, self.worktree.root, snapshot, every_file)
        self.worktree.keep(point.sha)
        self.log.next_id += 1
        self.log.checkpoints.append(point)
        return point

    def save(self) -> None:
        self.permissions.save({point.sha for point in self.log.checkpoints})
        logs.save(self._path, self.log)

    def save_and_prune(self) -> None:
        points = self.log.checkpoints
        oldest = time.time() - self.setting("keepDays") * 86400
        # The newest expired checkpoint stays: it is the state before the work that follows it.
        first = max((place for place, point in enumerate(points) if point.time < oldest), default=0)
        self.log.checkpoints = points[first:][-self.setting("keepCheckpoints") :]
        ids = {point.id for point in self.log.checkpoints}
        self.log.rewinds = [rewind for rewind in self.log.rewinds if rewind.saved in ids]
        self.log.turns = [turn for turn in self.log.turns if turn.time >= oldest][-50:]
        self.save()
        if len(ids) < len(points):
            self.worktree.release_all_but([point.sha for point in self.log.checkpoints])

    def setting(self, name: str) -> int:
        text = self.worktree.settings.get(f"firstbad.{name.lower()}", str(DEFAULTS[name])).strip().lower()
        digits, unit = (text[:-1], _UNITS[text[-1]]) if text[-1:] in _UNITS else (text, 1)
        if not digits.isdecimal() or len(digits) > 15 or not int(digits):
            raise errors.bad_setting(name, text, DEFAULTS[name])
        return int(digits) * unit


@contextmanager
def opened(folder: Path, timeout: float = 60) -> Iterator[CheckpointStore]:
    """The store, locked for writing."""
    worktree = Worktree(folder)
    try:
        worktree.home.mkdir(parents=True, exist_ok=True)
        with open(worktree.home / "lock", "wb") as lock:
            _wait_for(lock.fileno(), time.monotonic() + timeout)
            yield CheckpointStore(worktree)
    except OSError as error:
        raise errors.cannot_use(worktree.home, error) from None


def _wait_for(lock: int, deadline: float) -> None:
    """`filelock` takes too long to import for a hook."""
    while True:
        try:
            return hold(lock)
        except (BlockingIOError, PermissionError):
            if time.monotonic() > deadline:
                raise errors.busy() from None
            time.sleep(0.01)
