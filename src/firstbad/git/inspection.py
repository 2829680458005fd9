"""Reads many files and commits in a few calls. In a partial clone, nothing here fetches."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from firstbad.git.repo import Repo

OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none", "GIT_LITERAL_PATHSPECS": "1"}
LARGEST_SOURCE = 1_000_000  # Bytes. A larger source file is generated or bundled.
BATCH = 8_000_000  # Bytes held at once.


class Tree:
    """The files of one commit."""

    def __init__(self, repo: Repo, sha: str) -> None:
        self.repo = repo
        self.sha = sha

    @cached_property
    def files(self) -> dict[str, str]:
        """Blob ids by path."""
        rows = self.repo.paths("ls-tree", "-r", "-z", "--full-tree", self.sha, env=OFFLINE)
        entries = (row.split("\t", 1) for row in rows if row.startswith("100"))
        return {path: entry[12:] for entry, path in entries}

    def read(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Those of these files that exist, are on this machine, and are not huge."""
        by_blob: dict[str, list[str]] = {}
        for path in paths:
            if path in self.files and self.files[path] not in self._missing:
                by_blob.setdefault(self.files[path], []).append(path)
        for blob, content in read_blobs(self.repo, by_blob, LARGEST_SOURCE):
            yield from ((path, content) for path in by_blob[blob])

    @cached_property
    def _missing(self) -> set[str]:
        if not self.repo.config_matching(r"^(remote\..*\.promisor|extensions\.partialclone)$"):
            return set()
        listing = self.repo.text(
            "rev-list", "--objects", "--quiet", "--missing=print", f"{self.sha}^{{tree}}"
        )
        return {line[1:] for line in listing.split("\n") if line.startswith("?")}


def read_blobs(repo: Repo, names: Iterable[str], largest: int) -> Iterator[tuple[str, bytes]]:
    """Contents by blob id or `commit:path`, leaving out what is absent or too large."""
    wanted = list(dict.fromkeys(names))
    rows = repo.text("cat-file", "--batch-check", stdin=_lines(wanted), env=OFFLINE) if wanted else ""
    batch: list[str] = []
    held = 0
    for name, row in zip(wanted, rows.split("\n"), strict=False):
        *_, kind, size = row.split(" ")
        if kind == "blob" and size.isdigit() and int(size) <= largest:
            batch.append(name)
            held += int(size)
        if held > BATCH:
            yield from _read_batch(repo, batch)
            batch, held = [], 0
    yield from _read_batch(repo, batch)


def _read_batch(repo: Repo, names: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    data = repo.run("cat-file", "--batch=%(objectsize)", stdin=_lines(names), env=OFFLINE) if names else b""
    position = 0
    for name in names:
        start = data.index(b"\n", position) + 1
        end = start + int(data[position:start])
        yield name, data[start:end]
        position = end + 1


def _lines(words: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{word}\n" for word in words))


def is_recent(repo: Repo, sha: str, tip: str, within: int) -> bool:
    """Whether it is among the newest commits of `tip`. Unlike a range, this never walks a long history."""
    return sha in repo.text("rev-list", f"--max-count={within}", tip, "--", env=OFFLINE).split()


def past_changes(repo: Repo, tip: str, paths: Sequence[str], window: int) -> list[set[str]]:
    """Among the newest commits, those that changed any of these paths: each as all the paths it changed."""
    recent = repo.run("rev-list", "--no-merges", f"--max-count={window}", tip, "--", env=OFFLINE)
    listing = ("diff-tree", "--stdin", "-r", "--no-renames")
    touching = repo.run(*listing, "-s", "--", *paths, stdin=recent, env=OFFLINE)
    names = touching and repo.run(*listing, "-z", "--name-only", "--format=%x01", stdin=touching, env=OFFLINE)
    return [
        {os.fsdecode(name.removeprefix(b"\n")) for name in entry.split(b"\0") if name.strip()}
        for entry in names.split(b"\x01")[1:]
    ]


def descendants(repo: Repo, sha: str, tip: str, most: int) -> list[tuple[str, ...]]:
    """The first commits on the way from `sha` to `tip`, parents before children, each with its parents."""
    order = ("--ancestry-path", "--topo-order", "--reverse")
    rows = repo.text("rev-list", *order, "--parents", tip, f"^{sha}", "--", env=OFFLINE)
    return [tuple(row.split()) for row in rows.splitlines()[:most]]


class Ref(NamedTuple):
    name: str  # As people say it: `v1.2` or `stable`, whichever remote has it.
    sha: str
    time: int  # Of that commit.
    is_tag: bool


def refs(repo: Repo) -> list[Ref]:
    """Tags and branches, oldest commit first."""
    fields = "%(refname) %(objectname) %(committerdate:unix) %(*objectname) %(*committerdate:unix)"
    rows = repo.text("for-each-ref", f"--format={fields}", "refs/tags", "refs/heads", "refs/remotes")
    found = []
    for name, *commit in (row.split(" ") for row in rows.split("\n") if row):
        *_, sha, time = "", *filter(None, commit)
        if sha and len(time) < 20 and not name.endswith("/HEAD"):  # A tag of a tree or a blob has no time.
            short_name = re.sub(r"^refs/(remotes/[^/]+|\w+)/", "", name)
            found.append(Ref(short_name, sha, int(time), name.startswith("refs/tags/")))
    return sorted(found, key=lambda ref: ref.time)


def containing(repo: Repo, sha: str, among: Sequence[Ref]) -> list[Ref]:
    """One walk: `--contains` makes one for each ref."""
    tips = _lines([*(ref.sha for ref in among), f"^{sha}"])
    later = {sha, *repo.text("rev-list", "--ancestry-path", "--stdin", stdin=tips).split()}
    return [ref for ref in among if ref.sha in later]


def refs_containing(repo: Repo, sha: str) -> list[Ref]:
    return containing(repo, sha, refs(repo))


def files_with_words(repo: Repo, sha: str, words: Iterable[str]) -> list[str]:
    patterns = [part for word in words for part in ("-e", word)]
    reply = repo.call("grep", "-lzIwF", "--full-name", *patterns, sha, "--", env=OFFLINE)
    return [os.fsdecode(name).partition(":")[2] for name in reply.out.split(b"\0") if name]
