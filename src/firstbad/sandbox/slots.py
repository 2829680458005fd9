"""Places to run in. A slot is a scratch tree with its folders, and remembers the install that it holds."""

import contextlib
import threading
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from firstbad.ecosystems import installs
from firstbad.folders import empty, give
from firstbad.git.repo import GitError
from firstbad.git.scratch import ScratchTree
from firstbad.git.store import Store
from firstbad.git.submodules import Submodules
from firstbad.packages import AsOf
from firstbad.sandbox.deleting import Trash
from firstbad.sandbox.interfaces import Executor, Install

MAX_SAVED_PATHS = 300  # More than this is a build among the sources, not an install.


@dataclass(frozen=True)
class SavedInstall:
    """An install, and what it left in the tree."""

    sha: str
    executor: Executor
    install: Install
    paths: tuple[str, ...]
    edits: Mapping[str, bytes]  # Tracked files that it changed.
    left_out: installs.ExistingInstall | None
    as_of: AsOf | None
    shared: bool = False  # Another commit has run on it.
    unread_log: bytes | None = None  # What it printed, if it was made ahead and nothing has run on it yet.


class Slot:
    def __init__(
        self, folder: Path, store: Store, submodules: Submodules, user: int | None, trash: Trash
    ) -> None:
        self.folder = folder
        self.state = folder / "state"
        self.temp = folder / "tmp"
        self.saved: SavedInstall | None = None
        self._user = user
        self._discard = trash.discard
        source = store.source
        name = (source.root or source.git_dir).name.removesuffix(".git") if source else ""
        self.tree = ScratchTree(
            store, folder / "work" / (name or "repo"), folder / "git", submodules, user, trash.discard
        )

    def start_clean(self, sha: str, extras: frozenset[str]) -> None:
        self.saved = None
        workspace = self.tree.path.parent
        if workspace.is_symlink() or not workspace.is_dir():
            empty(workspace, self._user)
        for other in workspace.iterdir():
            if other != self.tree.path:
                self._discard(other)
        for folder in (self.state, self.temp):
            self._discard(folder)
            empty(folder, self._user)
        self.tree.check_out(sha, extras)

    def start_from(self, saved: SavedInstall, sha: str, extras: frozenset[str]) -> bool:
        """False when a test has removed part of the install, or left what git cannot clean."""
        if not all((self.tree.path / path).exists() for path in saved.paths):
            return False
        self._discard(self.temp)
        empty(self.temp, self._user)
        self.saved = replace(saved, shared=saved.shared or sha != saved.sha, unread_log=None)
        try:
            self.tree.check_out(sha, extras, saved.paths)
        except GitError:
            return False
        for path in saved.paths:
            folder = self.tree.path / path
            if not folder.is_symlink() and (kind := installs.folder_kind(folder)):
                for cache in kind.caches:
                    self._discard(folder / cache)
        for path, content in saved.edits.items():
            file = self.tree.path / path
            # At this commit a link, which may lead out.
            if file.resolve() != self.tree.path.resolve() / path:
                return False
            file.write_bytes(content)
            give(file, self._user)
        return True

    def save(
        self,
        sha: str,
        executor: Executor,
        install: Install,
        left_out: installs.ExistingInstall | None,
        overlaid: list[str],
        as_of: AsOf | None,
    ) -> None:
        paths = [path for path in self.tree.untracked() if not path.endswith(("__pycache__", ".pyc"))]
        edited = [path for path in self.tree.modified() if path not in overlaid]
        files = [self.tree.path / path for path in edited]
        if len(paths) + len(edited) <= MAX_SAVED_PATHS and all(
            f.is_file() and not f.is_symlink() for f in files
        ):
            edits = {path: file.read_bytes() for path, file in zip(edited, files, strict=True)}
            self.saved = SavedInstall(sha, executor, install, tuple(paths), edits, left_out, as_of)

    def keep_tools_own_installs(self, command: str) -> None:
        """Those that the test step made for itself, as tox does."""
        if self.saved:
            with contextlib.suppress(GitError):  # The test may have removed its own tree.
                new = (path for path in self.tree.untracked() if path not in self.saved.paths)
                made = [path for path in new if installs.is_tools_own_install(self.tree.path / path, command)]
                self.saved = replace(self.saved, paths=(*self.saved.paths, *made))


class Slots:
    """Hands out idle slots. Up to `limit` exist, so that installs for several commits can stay."""

    def __init__(
        self, area: Path, store: Store, user: int | None, limit: int, measures: bool, may_sudo: bool = False
    ) -> None:
        trash = Trash(area / "trash", waits=measures, may_sudo=may_sudo)
        self.submodules = submodules = Submodules(area / "submodules")
        self._make: Callable[[int], Slot] = lambda number: Slot(
            area / str(number), store, submodules, user, trash
        )
        self._limit = limit
        self._made = 0
        self._idle: list[Slot] = []  # The longest unused first.
        self._lock = threading.Lock()

    def has(self, fits: Callable[[SavedInstall], bool]) -> bool:
        with self._lock:
            return any(slot.saved and fits(slot.saved) for slot in self._idle)

    @contextlib.contextmanager
    def take(self, fits: Callable[[SavedInstall], bool]) -> Iterator[tuple[Slot, SavedInstall | None]]:
        with self._lock:
            fitting = next((slot for slot in reversed(self._idle) if slot.saved and fits(slot.saved)), None)
            slot = fitting or next((slot for slot in self._idle if slot.saved is None), None)
            if slot is None and self._idle and self._made >= self._limit:
                slot = self._idle[0]
            if slot is None:
                self._made += 1
                slot = self._make(self._made)
            else:
                self._idle.remove(slot)
        try:
            yield slot, slot.saved if fitting else None
        finally:
            with self._lock:
                self._idle.append(slot)
