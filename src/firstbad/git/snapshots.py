"""Turns a working tree into a git tree, byte for byte, without touching the user's index.

The user's repository says which files count. A private git directory, which shares its objects and has
every conversion, filter and merge driver switched off, reads them.
Agent hooks run this: keep the imports light.
"""

import os
import re
import stat
import threading
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from firstbad.git.repo import OUR_IDENTITY, GitError, QuickRepo, config_variables
from firstbad.report.errors import checkpoints as errors
from firstbad.report.messages import checkpoints as messages

_FILE_SYSTEM_SETTINGS = "filemode|symlinks|ignorecase|precomposeunicode|sharedrepository|longpaths"
# A ref directly under refs/ keeps its objects from `git gc`, yet `git push --mirror` skips it.
_REF_PREFIX = "refs/firstbad-"
_MAIN_SCOPE = "main"


class Snapshot(NamedTuple):
    tree: str
    head: str | None
    left_out: dict[str, str]  # The reason, by path.
    files: Collection[bytes]
    read: Collection[bytes]  # The files that are new, or were touched since the previous snapshot.


class Worktree:
    """One working tree of a repository, and the snapshots that belong to it."""

    def __init__(self, folder: Path) -> None:
        found = QuickRepo(folder)
        root = found.root
        if root is None:
            raise errors.no_working_tree(folder)
        self.root = root
        self.repo = QuickRepo(root)
        self.home = found.git_dir / "firstbad" / "checkpoints"
        self._common_dir = found.common_dir
        self._object_format = found.object_format
        linked = found.git_dir.resolve() != found.common_dir
        self._scope = _scope_of(found.git_dir.name) if linked else _MAIN_SCOPE

    @cached_property
    def settings(self) -> dict[str, str]:
        """The `firstbad.*` settings, and those that describe the file system. Keys are in lower case."""
        return dict(self.repo.config_matching(rf"^(firstbad\..*|core\.({_FILE_SYSTEM_SETTINGS}))$"))

    @contextmanager
    def raw_git(self) -> Iterator[QuickRepo]:
        """Git with no conversions, on an empty index that is thrown away afterwards. Hold the store's lock."""
        private = self._private_dir()
        for leftover in private.glob("work-*"):
            leftover.unlink()
        index = private / f"work-{os.getpid()}"
        carried = [item for item in self.settings.items() if item[0].startswith("core.")]
        env = {
            "GIT_DIR": str(private),
            "GIT_WORK_TREE": str(self.root),
            "GIT_INDEX_FILE": str(index),
            "GIT_OBJECT_DIRECTORY": str(self._common_dir / "objects"),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            **config_variables(carried, {}),
        }
        try:
            yield QuickRepo(self.root, env)
        finally:
            index.unlink(missing_ok=True)

    def capture(self, max_bytes: int, previous: str | None) -> Snapshot:
        """Write the files as a tree. Only those that changed since the snapshot `previous` are read."""
        listing = _in_background(self._listing)  # It and `diff-files` each walk the whole tree.
        names = ["HEAD^{commit}", *([f"{self._ref(previous)}^{{tree}}"] if previous else [])]
        head, *kept = self.look_up(names)
        with self.raw_git() as raw:
            index = Path(raw.env["GIT_INDEX_FILE"])
            # An index is trusted only while a ref holds its tree: `git gc` may have taken any other's blobs.
            known = kept[0] if kept and _copy_index(index.with_name(f"index-{kept[0]}"), index) else None
            try:
                snapshot = self._write_tree(raw, listing, max_bytes, known)
            except GitError:
                if not known:
                    raise
                index.unlink(missing_ok=True)  # It is a cache, and a crash may have damaged it.
                snapshot = self._write_tree(raw, listing, max_bytes, None)
            for old in index.parent.glob("index-*"):
                if old.name not in (f"index-{name}" for name in kept):
                    old.unlink()
            if index.exists():
                index.replace(index.with_name(f"index-{snapshot.tree}"))
        return snapshot._replace(head=head)

    def look_up(self, names: list[str]) -> list[str | None]:
        rows = self.repo.text(
            "cat-file", "--batch-check=%(objectname)", stdin="\n".join([*names, ""]).encode()
        )
        return [None if " " in row else row for row in rows.splitlines()]

    def commit(self, snapshot: Snapshot, subject: str, time: int) -> str:
        """Its parent is HEAD, not the snapshot before: tags still describe it, and old ones can be dropped."""
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"@{time} +0000")
        parent = ("-p", snapshot.head) if snapshot.head else ()
        with self.raw_git() as raw:
            return raw.text("commit-tree", *parent, "-m", subject, snapshot.tree, env=OUR_IDENTITY | dates)

    def keep(self, sha: str) -> None:
        self.repo.run("update-ref", self._ref(sha), sha)

    def release_all_but(self, shas: list[str]) -> None:
        """Leave to `git gc` this tree's other snapshots, and those of working trees that were removed."""
        wanted = {self._ref(sha) for sha in shas}
        linked = {_scope_of(folder.name) for folder in self._common_dir.glob("worktrees/*")}
        others = ({_MAIN_SCOPE} | linked) - {self._scope}
        refs = self.repo.text("for-each-ref", "--format=%(refname)", f"{_REF_PREFIX}*-*").split()
        ours = (
            re.fullmatch(rf"{_REF_PREFIX}({_MAIN_SCOPE}|[0-9a-f]{{8}})-[0-9a-f]{{12}}", ref) for ref in refs
        )
        stale = [ref[0] for ref in ours if ref and ref[0] not in wanted and ref[1] not in others]
        self.repo.run("update-ref", "--stdin", stdin="".join(f"delete {ref}\n" for ref in stale).encode())

    def _ref(self, sha: str) -> str:
        return f"{_REF_PREFIX}{self._scope}-{sha[:12]}"

    def _private_dir(self) -> Path:
        private = self.home / "git"
        attributes = private / "info" / "attributes"
        raw = b"* -text -filter -ident -working-tree-encoding merge\n"
        if not attributes.exists() or attributes.read_bytes() != raw:
            for name in ("refs", "info"):
                (private / name).mkdir(parents=True, exist_ok=True)
            (private / "HEAD").write_bytes(b"ref: refs/heads/unused\n")
            config = (
                f"[core]\nrepositoryFormatVersion = 1\n[extensions]\nobjectFormat = {self._object_format}\n"
            )
            (private / "config").write_bytes(config.encode())
            attributes.write_bytes(raw)  # Last, so that it stands for the rest.
        return private

    def _write_tree(
        self, raw: QuickRepo, listing: Callable[[], dict[bytes, bytes]], max_bytes: int, known: str | None
    ) -> Snapshot:
        """`known` is the tree that the index holds to begin with."""
        rows = (row.partition(b"\t") for row in raw.run("ls-files", "-z", "--stage").split(b"\0")[:-1])
        held = {path: entry for entry, _, path in rows}
        touched = raw.run("diff-files", "-z", "--name-only", "--ignore-submodules=all").split(b"\0")
        wanted = listing()
        absent = b"0 " + b"0" * (64 if self._object_format == "sha256" else 40) + b" 0"
        entries = dict.fromkeys(held.keys() - wanted.keys(), absent)
        submodules = {path for path, prefix in wanted.items() if prefix.startswith(b"160000", 2)}
        files = _Files(self.root, max_bytes)
        to_read, left_out = [], {}
        for path in sorted((wanted.keys() - held.keys()) | (wanted.keys() & touched) | submodules):
            listed = wanted[path] and wanted[path][2:-1] + b"0"  # "MODE ID STAGE"; empty if it is untracked.
            is_sparse = wanted[path].startswith(b"S")
            readable, obstacle = files.examine(path, listed)
            if obstacle:
                left_out[os.fsdecode(path)] = obstacle
            if readable:
                to_read.append(path)
            # What we cannot read stands as the user's index has it, so that searches still have the file.
            if listed and (obstacle or (is_sparse and not readable)):
                if held.get(path) != listed:
                    entries[path] = listed
            elif not readable and path in held:
                entries[path] = absent
        if known and not entries and not to_read:
            return Snapshot(known, None, left_out, wanted, ())
        if entries:
            lines = b"".join(b"%s\t%s\0" % (entry, path) for path, entry in entries.items())
            raw.run("update-index", "-z", "--index-info", stdin=lines)
        if to_read:
            names = b"\0".join([*to_read, b""])
            raw.run("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=names)
        # A partial clone lacks the blobs outside its sparse checkout.
        return Snapshot(raw.text("write-tree", "--missing-ok"), None, left_out, wanted, to_read)

    def _listing(self) -> dict[bytes, bytes]:
        """Tracked and unignored files, each with the "TAG MODE ID STAGE" of its index entry, if it has one."""
        listing = self.repo.run(
            "ls-files", "-z", "-t", "--stage", "--cached", "--others", "--exclude-standard"
        )
        found = {}
        for row in listing.split(b"\0")[:-1]:
            if row.startswith(b"?"):
                found[row[2:].removesuffix(b"/")] = b""
            else:
                prefix, _, path = row.partition(b"\t")
                found[path] = prefix
        return found


class _Files:
    """Decides what to do with each file that may have changed."""

    def __init__(self, root: Path, max_bytes: int) -> None:
        self._root = os.fsencode(root) + b"/"
        self._max_bytes = max_bytes
        self._real_folders = {b"": True}

    def examine(self, path: bytes, listed: bytes) -> tuple[bool, str]:
        """Whether git should read the file, and what keeps it out of the snapshot. Neither, if it is gone."""
        if not self._is_real_folder(path.rpartition(b"/")[0]):
            return False, ""
        full = self._root + path
        try:
            found = os.lstat(full)
        except PermissionError:
            return False, messages.UNREADABLE
        except OSError:
            return False, ""
        if stat.S_ISDIR(found.st_mode):
            if listed.startswith(b"160000"):
                return True, messages.SUBMODULE_COMMIT_ONLY
            return False, "" if listed else messages.NESTED_REPOSITORY
        if not stat.S_ISREG(found.st_mode):
            return stat.S_ISLNK(found.st_mode), ""
        if found.st_size > self._max_bytes:
            return False, messages.TOO_LARGE.format(self._max_bytes)
        return (True, "") if os.access(full, os.R_OK) else (False, messages.UNREADABLE)

    def _is_real_folder(self, folder: bytes) -> bool:
        if folder not in self._real_folders:
            above = self._is_real_folder(folder.rpartition(b"/")[0])
            self._real_folders[folder] = above and not os.path.islink(self._root + folder)
        return self._real_folders[folder]


def _in_background(work: Callable[[], dict[bytes, bytes]]) -> Callable[[], dict[bytes, bytes]]:
    """Returns a call that waits for the answer. `concurrent.futures` takes longer to import than it saves."""
    answers = []

    def attempt() -> None:
        with suppress(Exception):  # The second attempt raises it, in the caller's thread.
            answers.append(work())

    def wait() -> dict[bytes, bytes]:
        thread.join()
        return answers[0] if answers else work()

    thread = threading.Thread(target=attempt)
    thread.start()
    return wait


def _copy_index(source: Path, target: Path) -> bool:
    try:
        before = source.stat()
    except FileNotFoundError:
        return False
    target.write_bytes(source.read_bytes())
    # Git compares a file's time with the index's to notice an edit made in the same instant.
    os.utime(target, ns=(before.st_atime_ns, before.st_mtime_ns))
    return True


def _scope_of(worktree_name: str) -> str:
    return f"{zlib.crc32(os.fsencode(worktree_name)):08x}"
