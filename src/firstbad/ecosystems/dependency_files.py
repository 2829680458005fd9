"""Which files decide what gets installed, known by their names, and the versions in them."""

import re
from functools import cache

from firstbad.ecosystems.interface import DependencyFile
from firstbad.ecosystems.managers import all_managers
from firstbad.ecosystems.parsing import text_of


@cache
def _kinds() -> tuple[dict[str, DependencyFile], list[DependencyFile]]:
    kinds = [kind for manager in all_managers() for kind in manager.files]
    return {kind.name.lower(): kind for kind in kinds}, [kind for kind in kinds if kind.pattern]


def kind_of(path: str) -> DependencyFile | None:
    by_name, by_pattern = _kinds()
    path = path.lower()
    matching = (kind for kind in by_pattern if re.search(kind.pattern, path))
    return by_name.get(path.rpartition("/")[2]) or next(matching, None)


def is_dependency_file(path: str) -> bool:
    return kind_of(path) is not None


def is_lock_file(path: str) -> bool:
    kind = kind_of(path)
    return kind is not None and kind.is_lock


def versions(path: str, content: bytes) -> dict[str, set[str]] | None:
    """Each package's versions, or its constraints in a manifest. None when we cannot read this file."""
    kind = kind_of(path)
    if not (kind and kind.read):
        return None
    found: dict[str, set[str]] = {}
    try:
        for package, version in kind.read(text_of(content)):
            if isinstance(package, str) and isinstance(version, str):
                found.setdefault(package, set()).add(version)
    except (ValueError, RecursionError):
        return None
    return found


def dependency_part(path: str, content: bytes) -> object:
    """Equal for two copies of a file that install the same packages."""
    text, kind = text_of(content), kind_of(path)
    try:
        return kind.dependency_part(text) if kind else text
    except (ValueError, AttributeError, RecursionError):
        return text
