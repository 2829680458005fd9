"""Finds copies of the project itself in a Python environment, such as `pip install .` leaves."""

import contextlib
import os
import re
from collections.abc import Iterable
from pathlib import Path

SOURCE_FOLDERS = (".", "src", "lib")
_MANIFESTS = ("pyproject.toml", "setup.cfg", "setup.py")


def installed_copies(checkout: Path, sites: Iterable[Path]) -> list[Path]:
    """The packages and modules in these `site-packages` folders that the checkout has too."""
    own = {
        name: checkout / folder / name for folder in SOURCE_FOLDERS for name in names_in(checkout / folder)
    }
    return [
        site / name
        for site in sites
        for name in own.keys() & names_in(site)
        if name.removesuffix(".py").isidentifier() and _is_copy(site / name, own[name], checkout)
    ]


def source_folder(tree: Path, name: str) -> str | None:
    """Where a commit has this package or module."""
    return next((folder for folder in SOURCE_FOLDERS if _modules(tree / folder / name)), None)


def names_in(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _is_copy(installed: Path, source: Path, checkout: Path) -> bool:
    """A tool or a library may merely have the name of one of the project's folders."""
    own, theirs = _modules(source), _modules(installed)
    if not own or installed.is_symlink():
        return False
    entry = re.compile(rf"(?m)^{re.escape(installed.name)}[/,]")
    owners = [info for info in installed.parent.glob("*.dist-info") if entry.search(_text(info / "RECORD"))]
    manifests = "\n".join(_text(checkout / name) for name in _MANIFESTS)
    project = {_normalized(name) for name in re.findall(r"\bname\s*=\s*[\"']?([\w.-]+)", manifests)}
    if any(_normalized(info.name.partition("-")[0]) in project for info in owners):
        return True
    from_an_index = owners and not any("file:" in _text(info / "direct_url.json") for info in owners)
    return not from_an_index and 2 * len(own & theirs) > len(theirs)


def _modules(path: Path) -> set[Path]:
    files = path.rglob("*.py") if path.is_dir() else [path] if path.suffix == ".py" and path.exists() else []
    return {file.relative_to(path) for file in files}


def _normalized(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()


def _text(path: Path) -> str:
    with contextlib.suppress(OSError):
        return os.fsdecode(path.read_bytes()) if path.is_file() else ""
    return ""
