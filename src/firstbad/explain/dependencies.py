"""Which packages a change moves, with both versions."""

import posixpath
from collections.abc import Iterable

from firstbad.ecosystems.dependency_files import is_dependency_file, is_lock_file, versions
from firstbad.git.inspection import read_blobs
from firstbad.git.patches import ABSENT, FileChange
from firstbad.git.repo import Repo
from firstbad.result import Bump

LARGEST_FILE = 16_000_000  # Bytes.
MOST_FILES = 200


def bumps(repo: Repo, changes: Iterable[FileChange]) -> list[Bump]:
    """Direct dependencies first, then moves before additions. A lock file's versions beat a manifest's."""
    changed = [change for change in changes if is_dependency_file(change.path)][:MOST_FILES]
    found: dict[tuple[str, str], Bump] = {}
    direct = set()
    for change in sorted(changed, key=lambda change: is_lock_file(change.path)):
        for bump in _in_file(repo, change):
            found[posixpath.dirname(change.path), bump.package] = bump
            if not is_lock_file(change.path):
                direct.add(bump.package)
    return sorted(
        found.values(), key=lambda bump: (bump.package not in direct, None in (bump.before, bump.after))
    )


def _in_file(repo: Repo, change: FileChange) -> list[Bump]:
    sides: list[dict[str, set[str]]] = []
    for entry in change:
        content = (
            dict(read_blobs(repo, [entry.blob], LARGEST_FILE)).get(entry.blob) if entry.is_file else None
        )
        pins = {} if entry.mode == ABSENT else None if content is None else versions(change.path, content)
        if pins is None:  # One unreadable side would make every package look added or removed.
            return []
        sides.append(pins)
    old, new = sides
    found = []
    for package in sorted(old.keys() | new.keys()):
        before, after = old.get(package, set()), new.get(package, set())
        if before != after:
            found.append(
                Bump(
                    package, _listed(before - after or before), _listed(after - before or after), change.path
                )
            )
    return found


def _listed(pins: set[str]) -> str | None:
    return ", ".join(sorted(pins)) if pins else None


def movement(bump: Bump) -> str:
    before, after = (f"`{version}`" if version else "any version" for version in (bump.before, bump.after))
    if bump.before is None:
        return f"added at {after}"
    return f"removed (was {before})" if bump.after is None else f"moved from {before} to {after}"
