"""The bisect skill's files, here and in a project. A file that differs from ours is never touched."""

import os
from pathlib import Path

from firstbad.folders import write_atomically

_PACKAGE = Path(__file__).parent.parent
_IN_WHEEL = _PACKAGE / "skills" / "bisect"
_IN_CLONE = _PACKAGE.parent.parent / "skills" / "bisect"


def skill_files() -> dict[Path, bytes]:
    source = _IN_WHEEL if _IN_WHEEL.is_dir() else _IN_CLONE
    return {path.relative_to(source): _read(path) for path in sorted(source.rglob("*")) if path.is_file()}


def is_foreign(folder: Path) -> bool:
    """The folder holds another skill of this name, or an edited or older copy of ours."""
    return any(
        os.path.lexists(folder / name) and not ((folder / name).is_file() and _read(folder / name) == ours)
        for name, ours in skill_files().items()
    )


def is_linked(folder: Path) -> bool:
    """We make no links, so the files that one leads to are someone else's copy."""
    real = folder.parent.resolve() / folder.name
    return any((folder / name).resolve() != real / name for name in skill_files())


def copy_to(folder: Path) -> None:
    for name, content in skill_files().items():
        if not (folder / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            write_atomically(folder / name, content)


def _read(path: Path) -> bytes:
    return path.read_bytes().replace(b"\r\n", b"\n")  # A checkout may have converted the line endings.
