"""Which packages a change moves, with both versions."""

import posixpath
from collections.abc import Iterable, Iterator

from firstbad.ecosystems.dependency_files import is_dependency_file, is_lock_file, versions
from firstbad.git.inspection import read_blobs
from firstbad.git.patches import ABSENT, Entry, FileChange
from firstbad.git.repo import Repo
from firstbad.result import Bump

LARGEST_FILE = 16_000_000  # Bytes.
MOST_FILES = 200


def bumps(repo: Repo, changes: Iterable[FileChange]) -> tuple[Bump, ...]:
    """Direct dependencies first, then moves before additions. A lock file's versions beat a manifest's."""
    changed = [change for change in changes if is_dependency_file(change.path)][:MOST_FILES]
    found: dict[tuple[str, str], Bump] = {}
    direct = set()
    for change in sorted(changed, key=lambda change: is_lock_file(change.path)):
        for bump in _in_file(repo, change):
            found[posixpath.dirname(change.path), bump.package] = bump
            if not is_lock_file(change.path):
                direct.add(bump.package)
    ordered = sorted(found.values(), key=lambda it: (it.package not in direct, None in (it.before, it.after)))
    return tuple(ordered)


def _in_file(repo: Repo, change: FileChange) -> Iterator[Bump]:
    old, new = (_versions(repo, change.path, entry) for entry in change)
    if old is None or new is None:  # One unreadable side would make every package look added or removed.
        return
    for package in sorted(old.keys() | new.keys()):
        before, after = old.get(package, set()), new.get(package, set())
        if before != after:
            yield Bump(
                package, _listed(before - after or before), _listed(after - before or after), change.path
            )


def _versions(repo: Repo, path: str, entry: Entry) -> dict[str, set[str]] | None:
    if entry.mode == ABSENT:
        return {}
    blobs = read_blobs(repo, [entry.blob] if entry.is_file else [], LARGEST_FILE)
    return next((versions(path, content) for _, content in blobs), None)


def _listed(pins: set[str]) -> str | None:
    return ", ".join(sorted(pins)) if pins else None
