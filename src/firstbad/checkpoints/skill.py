"""Copies the bisect skill into a project, and removes it. A file that differs from ours is never touched."""

from contextlib import suppress
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
_IN_WHEEL = _PACKAGE / "skills" / "bisect"
_IN_CLONE = _PACKAGE.parent.parent / "skills" / "bisect"


def skill_files() -> dict[Path, bytes]:
    source = _IN_WHEEL if _IN_WHEEL.is_dir() else _IN_CLONE
    return {path.relative_to(source): _read(path) for path in sorted(source.rglob("*")) if path.is_file()}


def is_foreign(folder: Path) -> bool:
    """The folder holds another skill of this name, or an edited or older copy of ours."""
    return any(
        (folder / name).exists() and _read(folder / name) != ours for name, ours in skill_files().items()
    )


def copy_to(folder: Path) -> None:
    for name, content in skill_files().items():
        if not (folder / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)


def remove_from(folder: Path, root: Path) -> None:
    for name in skill_files():
        (folder / name).unlink(missing_ok=True)
        with suppress(OSError):
            for parent in (folder / name).relative_to(root).parents[:-1]:
                (root / parent).rmdir()


def _read(path: Path) -> bytes:
    return path.read_bytes().replace(b"\r\n", b"\n")  # A checkout may have converted the line endings.
