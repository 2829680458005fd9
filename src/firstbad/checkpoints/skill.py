"""The bisect skill's files, here and in a project. A file that no release of ours wrote is never touched."""

import hashlib
import os
from pathlib import Path

from firstbad.folders import write_atomically

_PACKAGE = Path(__file__).parent.parent
_IN_WHEEL = _PACKAGE / "skills" / "bisect"
_IN_CLONE = _PACKAGE.parent.parent / "skills" / "bisect"
# The SHA-256 of files as earlier releases wrote them. They are ours to replace and remove.
_RELEASED = {"5613b6d98f816fa88b5698a1a59b519537bae56f221a529b69664bfb166e6e91"}


def skill_files() -> dict[Path, bytes]:
    source = _IN_WHEEL if _IN_WHEEL.is_dir() else _IN_CLONE
    return {path.relative_to(source): _read(path) for path in sorted(source.rglob("*")) if path.is_file()}


def is_foreign(folder: Path) -> bool:
    """The folder holds another skill of this name, or an edited copy of ours."""
    return any(
        os.path.lexists(path := folder / name)
        and not (path.is_file() and (_read(path) == ours or _is_older(path)))
        for name, ours in skill_files().items()
    )


def is_linked(folder: Path) -> bool:
    """We make no links, so the files that one leads to are someone else's copy."""
    real = folder.parent.resolve() / folder.name
    return any((folder / name).resolve() != real / name for name in skill_files())


def copy_to(folder: Path) -> None:
    for name, content in skill_files().items():
        if not (folder / name).exists() or (_is_older(folder / name) and not is_linked(folder)):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            write_atomically(folder / name, content)


def _is_older(path: Path) -> bool:
    return hashlib.sha256(_read(path)).hexdigest() in _RELEASED


def _read(path: Path) -> bytes:
    return path.read_bytes().replace(b"\r\n", b"\n")  # A checkout may have converted the line endings.
