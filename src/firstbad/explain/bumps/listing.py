"""Which packages a change moves, with both versions."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from firstbad.ecosystems.dependency_files import is_dependency_file, is_lock_file, kind_of, versions
from firstbad.git.inspection import read_blobs
from firstbad.git.patches import ABSENT, Entry, FileChange
from firstbad.git.repo import Repo
from firstbad.result import Bump

LARGEST_FILE = 16_000_000  # Bytes.
MOST_FILES = 200


class _Move(NamedTuple):
    path: str
    before: set[str]
    after: set[str]


def bumps(repo: Repo, changes: Iterable[FileChange], script: str = "") -> tuple[Bump, ...]:
    """Those in files that the check's `script` names first, then direct dependencies, then moves before additions.

    In one folder, the versions of a lock or list that it names beat another lock's, and those a manifest's.
    """
    changed = [change for change in changes if is_dependency_file(change.path)][:MOST_FILES]
    named = {change.path for change in changed if _installs_from(script, change.path)}
    found: dict[tuple[str, str], list[_Move]] = {}
    direct = set()
    for change in sorted(changed, key=lambda change: (change.path in named, is_lock_file(change.path))):
        path = change.path
        for package, move in _in_file(repo, change):
            moves = found.setdefault((posixpath.dirname(path), package), [])
            alike = (it for it in moves if kind_of(it.path) == kind_of(path))
            moves[:] = [*(it for it in alike if (it.path in named) == (path in named)), move]
            if not is_lock_file(path):
                direct.add(package)

    def place(bump: Bump) -> tuple[bool, ...]:
        return bump.path not in named, bump.package not in direct, None in (bump.before, bump.after)

    return tuple(sorted((_bump(package, moves) for (_, package), moves in found.items()), key=place))


def _installs_from(script: str, path: str) -> bool:
    kind, word = kind_of(path), rf"(?<![\w./-])(\./)?{re.escape(path)}(?![\w./-])"
    return bool(kind and (kind.is_lock or kind.is_list) and re.search(word, script))


def _bump(package: str, moves: Sequence[_Move]) -> Bump:
    """Nothing tells which of these files the check reads, so it has the versions of all."""
    before = {version for move in moves for version in move.before}
    after = {version for move in moves for version in move.after}
    first, *others = (move.path for move in moves)
    return Bump(package, _listed(before), _listed(after), first, also_in=tuple(others))


def _in_file(repo: Repo, change: FileChange) -> Iterator[tuple[str, _Move]]:
    old, new = (_versions(repo, change.path, entry) for entry in change)
    if old is None or new is None:  # One unreadable side would make every package look added or removed.
        return
    for package in sorted(old.keys() | new.keys()):
        before, after = old.get(package, set()), new.get(package, set())
        if before != after:
            yield package, _Move(change.path, before - after or before, after - before or after)


def _versions(repo: Repo, path: str, entry: Entry) -> dict[str, set[str]] | None:
    if entry.mode == ABSENT:
        return {}
    blobs = read_blobs(repo, [entry.blob] if entry.is_file else [], LARGEST_FILE)
    return next((versions(path, content) for _, content in blobs), None)


def _listed(pins: set[str]) -> str | None:
    return ", ".join(sorted(pins)) if pins else None
