"""A scratch tree: one commit's files, in a folder that is reused by checking out and cleaning.

Our index and settings stay outside the tree. The `.git` inside it is a throwaway for the tested code, made
anew for each run, so nothing that a test does to it can mislead us or reach the user's repository.
"""

import contextlib
import errno
import os
import re
import shutil
import time
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from firstbad.folders import check_space, give, remove
from firstbad.git.change_times import ChangeTimes
from firstbad.git.repo import GitError, Repo, config_flags
from firstbad.git.store import Store, without_password
from firstbad.git.submodules import Submodules
from firstbad.report.reasons import git as reasons

ALL_EXTRAS = frozenset({"submodules", "lfs"})
LARGE_INDEX = 200_000  # Bytes, for about 2,000 files. Git looks through a smaller tree in no time.
_SETTINGS = (
    *("core.sparseCheckout=false", "core.splitIndex=false", "core.ignoreStat=false"),
    *("core.trustctime=true", "core.checkStat=default", "core.longpaths=true"),
    "checkout.workers=0",  # One for each core.
)
_LFS = (
    "filter.lfs.clean=git-lfs clean -- %f",
    "filter.lfs.smudge=git-lfs smudge -- %f",
    "filter.lfs.process=git-lfs filter-process",
    "filter.lfs.required=true",
)


class ScratchTree:
    """`control` is a private folder for HEAD and the index. With `user`, the files belong to that id.

    `discard` takes away a folder that may be large.
    """

    def __init__(
        self,
        store: Store,
        path: Path,
        control: Path,
        submodules: Submodules,
        user: int | None,
        discard: Callable[[Path], None] = remove,
    ) -> None:
        self.path = path
        self.missing: dict[str, str] = {}  # Submodules that could not be fetched, with the reason.
        self._store = store
        self._control = control
        self._submodules = submodules
        self._user = user
        self._discard = discard
        self._with_lfs = True
        self._times = ChangeTimes(path, control)
        self._first_written = 0  # The second in which the whole tree was written.
        self._nested: dict[str, ScratchTree] = {}
        # The other user gets none of the store's credentials.
        access = store.env if user is None else {"HOME": str(control), "XDG_CONFIG_HOME": str(control)}
        self._git = Repo(path, {**access, "GIT_DIR": str(control), "GIT_WORK_TREE": str(path)}, user)
        self._flags = config_flags([*_SETTINGS, *(self._lfs_settings() if shutil.which("git-lfs") else ())])

    def check_out(self, sha: str, extras: frozenset[str], keep: Collection[str] = ()) -> None:
        """Leave exactly this commit's files, with these of `ALL_EXTRAS`, and the untracked paths in `keep`."""
        if self._with_lfs != ("lfs" in extras):
            self._with_lfs = "lfs" in extras
            remove(self._control / "index")  # Or git would keep the files that it wrote the other way.
            self._times.forget()
        try:
            self._switch(sha, keep)
        except GitError:
            if keep:
                raise
            self.wipe()  # A test may have left what git cannot remove.
            self._switch(sha, keep)
        wanted = "submodules" in extras and (self.path / ".gitmodules").is_file()
        pins = self._submodules.at(self._store, sha) if wanted else {}
        nested = {path: pin for path, pin in pins.items() if not pin.problem}
        self.missing = {path: pin.problem for path, pin in pins.items() if pin.problem}
        gone = [
            path
            for path, tree in self._nested.items()
            if path not in nested or nested[path].store is not tree._store
        ]
        for path in gone:
            tree = self._nested.pop(path)
            # This commit may have a link where a folder above it was, and what that leads to is not ours.
            if tree.path.parent.resolve() == (self.path.resolve() / path).parent:
                tree.wipe()
        if gone:
            self._switch(sha, keep)
        for path, (store, pinned, _) in nested.items():
            if path not in self._nested:
                control = self._control / os.urandom(4).hex()
                self._nested[path] = ScratchTree(
                    store, self.path / path, control, self._submodules, self._user, self._discard
                )
            inside = [kept.removeprefix(f"{path}/") for kept in keep if kept.startswith(f"{path}/")]
            self._nested[path].check_out(pinned, extras, inside)
            self.missing |= {f"{path}/{inner}": why for inner, why in self._nested[path].missing.items()}
        self._write_git_folder(sha)
        is_large = (self._control / "index").stat().st_size >= LARGE_INDEX
        if is_large and os.name == "posix" and not (keep or self._nested):
            self._times.mark()

    def untracked(self) -> list[str]:
        """Ignored paths too. A folder with nothing tracked in it is listed whole."""
        return self._own_untracked() + [
            f"{path}/{inner}" for path, tree in self._nested.items() for inner in tree.untracked()
        ]

    def modified(self) -> list[str]:
        return [
            path
            for path in self._git.paths(*self._flags, "ls-files", "-z", "--modified")
            if path not in self._nested
        ]

    def wipe(self) -> None:
        self._discard(self.path)
        remove(self._control)
        self._nested.clear()

    def _switch(self, sha: str, keep: Collection[str]) -> None:
        if self.path.is_symlink() or not self.path.is_dir() or not self._control.is_dir():
            self.wipe()
            for folder in (self.path, self._control):
                folder.mkdir(parents=True)
                give(folder, self._user)
            # It is to the store what a linked worktree's folder is to a repository.
            (self._control / "commondir").write_bytes(os.fsencode(self._store.folder) + b"\n")
            (self._control / "HEAD").write_bytes(b"ref: refs/heads/nothing-checked-out\n")
        is_fresh = self._index_time() <= self._first_written
        untouched = self._times.untouched(files_too=is_fresh)
        self._times.forget()
        remove(self.path / ".git")
        used = any(self.path.iterdir())
        smudge = {"GIT_LFS_SKIP_SMUDGE": "0" if self._with_lfs else "1"}
        try:
            with self._trusting_index() if untouched and is_fresh else contextlib.nullcontext():
                self._git.run(
                    *self._flags, "checkout", "-qf", "--detach", "--no-recurse-submodules", sha, env=smudge
                )
        except GitError as error:
            if re.search("unable to write file", error.stderr):  # Git has removed the part that it wrote.
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(self.path)) from None
            check_space(self.path)
            if "lfs" not in error.stderr.lower():
                raise
            self.wipe()
            raise reasons.no_lfs_files() from None
        if not used:
            self._first_written = self._index_time()
        elif not untouched:
            self._clean(keep)

    def _index_time(self) -> int:
        with contextlib.suppress(OSError):
            return int((self._control / "index").lstat().st_mtime)
        return 0

    @contextlib.contextmanager
    def _trusting_index(self) -> Iterator[None]:
        """Git reads the files that are as new as the index, since it cannot tell that they are untouched."""
        index, written = self._control / "index", self._index_time()
        ahead = int(time.time()) + 60
        os.utime(index, (ahead, ahead), follow_symlinks=False)
        try:
            yield
        finally:
            if self._index_time() == ahead:  # Git has not written a new one.
                os.utime(index, (written, written), follow_symlinks=False)

    def _clean(self, keep: Collection[str]) -> None:
        # A commit may track files inside a kept folder, whose other files are then listed one by one.
        inside = tuple(f"{kept}/" for kept in keep)
        left = {path for path in self._own_untracked() if not f"{path}/".startswith(inside)}
        # A kept path may lie in a folder that this commit does not track. Git sorts such a folder out.
        mixed = {path for path in left if any(kept.startswith(f"{path}/") for kept in keep)}
        for path in left - mixed:
            with contextlib.suppress(OSError):
                self._discard(self.path / path)
        if any(os.path.lexists(self.path / path) for path in left):
            spared = ("--exclude=/" + re.sub(r"([\\*?\[\] !#])", r"\\\1", path) for path in keep)
            self._git.run("clean", "-ffdxq", *spared)

    def _own_untracked(self) -> list[str]:
        return [path.rstrip("/") for path in self._git.paths("ls-files", "-z", "--others", "--directory")]

    def _lfs_settings(self) -> tuple[str, ...]:
        """git-lfs finds the user's objects through the store's alternates, and fetches the rest to here."""
        storage = self._store.folder / "lfs"
        storage.mkdir(exist_ok=True)
        give(storage, self._user)
        origin = self._store.origin
        return (*_LFS, f"remote.origin.url={without_password(origin)}") if origin else _LFS

    def _write_git_folder(self, sha: str) -> None:
        folder, store = self.path / ".git", self._store
        (folder / "objects/info").mkdir(parents=True)
        (folder / "refs").mkdir()
        (folder / "HEAD").write_bytes(f"{sha}\n".encode())
        (folder / "objects/info/alternates").write_bytes(os.fsencode(store.folder / "objects") + b"\n")
        shutil.copy2(self._control / "index", folder / "index")
        for name in ("packed-refs", "shallow"):
            if (store.folder / name).exists():
                shutil.copyfile(store.folder / name, folder / name)
        config = (store.folder / "config").read_bytes().replace(b"bare = true", b"bare = false")
        if store.origin and b'[remote "origin"]' not in config:
            url = without_password(store.origin).replace("\\", "\\\\").replace('"', '\\"').replace("\n", "")
            config += os.fsencode(f'[remote "origin"]\n\turl = "{url}"\n')
        (folder / "config").write_bytes(
            config + b'[remote "origin"]\n\tpushurl = no-push-from-a-scratch-tree:\n'
        )
        give(folder, self._user)
