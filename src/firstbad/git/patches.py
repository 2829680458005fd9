"""Takes a change apart, and makes commits out of its parts. What writes objects is for the private store."""

import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from firstbad.git.inspection import OFFLINE
from firstbad.git.repo import GITLINK, OUR_IDENTITY, Repo

ABSENT = "000000"
SUBMODULE = GITLINK
PATCHES_AT_ONCE = 200
# The same parts always give the same commit, so a resumed search finds its runs in the journal.
_FIXED = {**OUR_IDENTITY, "GIT_AUTHOR_DATE": "1000000000 +0000", "GIT_COMMITTER_DATE": "1000000000 +0000"}
PATCH = (
    *("-c", "core.bigFileThreshold=16m", "diff-tree", "-r", "-p", "-U0"),  # A larger file counts as binary.
    *("--inter-hunk-context=0", "--full-index", "--no-ext-diff", "--no-textconv"),
)
_HEADER = re.compile(
    rb"(?m)^(?:(?P<commit>[0-9a-f]{40,64})$|index (?P<old>\w+)\.\.(?P<new>\w+)"
    rb"|@@ -(?P<a>\d+)(?:,(?P<b>\d+))? \+(?P<c>\d+)(?:,(?P<d>\d+))? @@)"
)


class Entry(NamedTuple):
    path: str
    mode: str
    blob: str

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")


class FileChange(NamedTuple):
    old: Entry
    new: Entry

    @property
    def path(self) -> str:
        return self.new.path

    @property
    def is_submodule(self) -> bool:
        return SUBMODULE in (self.old.mode, self.new.mode)


class Edit(NamedTuple):
    """Lines `old` of a file became lines `new`, counted from 0."""

    old: range
    new: range


Edits = dict[tuple[str, str], list[Edit]]  # By the blob ids before and after.


def file_changes(repo: Repo, old: str, new: str, *, renames: bool = True) -> list[FileChange]:
    raw = ("diff-tree", "-r", "-z", "--raw", "--no-abbrev", "--ignore-submodules=none")
    reply = repo.call(*raw, "-M", old, new, env=OFFLINE) if renames else None
    # Finding renames reads contents, which a partial clone may lack.
    listing = reply.out if reply and not reply.code else repo.run(*raw, "--no-renames", old, new, env=OFFLINE)
    fields = map(os.fsdecode, listing.split(b"\0")[:-1])
    found = []
    for entry in fields:
        old_mode, new_mode, old_blob, new_blob, status = entry[1:].split()
        old_path = next(fields)
        new_path = next(fields) if status[0] == "R" else old_path
        found.append(FileChange(Entry(old_path, old_mode, old_blob), Entry(new_path, new_mode, new_blob)))
    return found


def edits(repo: Repo, old: str, new: str) -> Edits:
    """The edits to each text file that both commits have."""
    patch = repo.run(*PATCH, "-M", "--diff-filter=MR", old, new, env=OFFLINE)
    return {blobs: found for _, blobs, found in _read_patch(patch) if found}


def edits_along(
    repo: Repo, pairs: Sequence[tuple[str, str]], paths: Sequence[str]
) -> Iterator[tuple[str, tuple[str, str], list[Edit]]]:
    """What each commit of these (commit, parent) pairs did to these paths: itself, the blobs, the edits."""
    for first in range(0, len(pairs), PATCHES_AT_ONCE):
        wanted = "".join(f"{commit} {parent}\n" for commit, parent in pairs[first : first + PATCHES_AT_ONCE])
        yield from _read_patch(
            repo.run(*PATCH, "-M", "--stdin", "--", *paths, stdin=wanted.encode(), env=OFFLINE)
        )


def _read_patch(patch: bytes) -> list[tuple[str, tuple[str, str], list[Edit]]]:
    files: list[tuple[str, tuple[str, str], list[Edit]]] = []
    commit = ""
    for header in _HEADER.finditer(patch):
        if header["commit"]:
            commit = header["commit"].decode()
        elif header["old"]:
            files.append((commit, (header["old"].decode(), header["new"].decode()), []))
        else:
            files[-1][2].append(Edit(_span(header["a"], header["b"]), _span(header["c"], header["d"])))
    return files


def _span(start: bytes, length: bytes | None) -> range:
    count = 1 if length is None else int(length)
    first = int(start) - 1 if count else int(start)  # An empty side names the line before it.
    return range(first, first + count)


def write_blob(store: Repo, content: bytes) -> str:
    return store.text("hash-object", "-w", "--no-filters", "--stdin", stdin=content)


def commit_with(store: Repo, parent: str, entries: Iterable[Entry], subject: str) -> str:
    """A child of `parent` with these entries set; one with the mode `ABSENT` is removed."""
    ordered = sorted(entries, key=lambda entry: entry.mode != ABSENT)
    listing = os.fsencode("".join(f"{entry.mode} {entry.blob}\t{entry.path}\0" for entry in ordered))
    with _index_of(store, parent) as index:
        store.run("update-index", "-z", "--index-info", stdin=listing, env=index)
        return _commit(store, store.text("write-tree", "--missing-ok", env=index), subject, parent)


def revert(store: Repo, culprit: str, parent: str, onto: str) -> str | None:
    """A child of `onto` with the change from `parent` to `culprit` taken back; None when that conflicts.

    Our git directories turn merge drivers off: `union` and `ours` would keep the change, and see no conflict.
    """
    # With no history but this, the culprit is the merge base, whatever the real graph looks like.
    base = _commit(store, f"{culprit}^{{tree}}", "Base")
    ours, theirs = (_commit(store, f"{side}^{{tree}}", "Side", base) for side in (onto, parent))
    merged = store.call(
        "-c", "merge.renormalize=false", "merge-tree", "--write-tree", "--no-messages", ours, theirs
    )
    if merged.code in (0, 1) and merged.out:
        tree = None if merged.code else merged.out.decode().split()[0]
    else:  # Before git 2.38.
        tree = _apply(store, store.run("diff-tree", "-p", "--binary", "--full-index", culprit, parent), onto)
    return tree and _commit(store, tree, f"Revert {culprit}", onto)


def _apply(store: Repo, patch: bytes, onto: str) -> str | None:
    with _index_of(store, onto) as index:
        if patch and store.call("apply", "--cached", "--3way", stdin=patch, env=index).code:
            return None
        return store.text("write-tree", "--missing-ok", env=index)


def _commit(store: Repo, tree: str, subject: str, *parents: str) -> str:
    links = (word for parent in parents for word in ("-p", parent))
    return store.text("commit-tree", "--no-gpg-sign", "-m", subject, *links, tree, env=_FIXED)


@contextmanager
def _index_of(store: Repo, sha: str) -> Iterator[Mapping[str, str]]:
    with tempfile.TemporaryDirectory(prefix="index-", dir=store.git_dir) as folder:
        index = {"GIT_INDEX_FILE": os.path.join(folder, "index")}
        store.run("-c", "core.splitIndex=false", "read-tree", "--no-sparse-checkout", sha, env=index)
        yield index
