"""Which packages were really installed: by the folders that hold them, and by what installers print."""

import contextlib
import csv
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from firstbad.ecosystems import dependency_files
from firstbad.ecosystems.installs import installs_dependencies
from firstbad.ecosystems.parsing import loose_json, table, text_of
from firstbad.packages import NPM, PYPI, normalized

COME_WITH_PYTHON = ("pip", "setuptools", "wheel")
MAX_DEPTH = 9
_MAX_METADATA_BYTES = 1 << 18
_PASSED_OVER = frozenset((".git", "__pycache__", ".cache", "_cacache", ".yarn", "include", "share", "target"))
_PRINTED = (
    re.compile(r"(?m)^[ \t]*+[+~] ([A-Za-z0-9][\w.-]*)==(\d[\w.!+-]*+)[ \t\r]*+$"),  # uv
    re.compile(
        r"(?m)^[ \t]*+[-•] (?:Installing|Updating|Downgrading) ([\w.-]+) \((?:\S+ -> )?(\d[\w.!+-]*)\)"
    ),  # Poetry
)
_INSTALLS_FOR_ITSELF = re.compile(
    r"(?<![\w.-])(tox|nox|uvx|pipx|-m +build|pyproject-build|uv +(pip|build|tool)|pip[\d.]*\b[^\n;&|]* (install|wheel)"
    r"|poetry +(sync|update|add)|(p?npm|yarn)\b[^\n;&|]* (install|add|update|dlx)|npx +(-y|--yes))(?![\w./-])"
)
_PRINTED_BY_PIP = re.compile(r"(?m)^[ \t]*+Successfully installed (.+)$")
_PRINTED_BY_PNPM = re.compile(r"(?m)^\+ ((?:@[\w.-]+/)?[\w.-]+) (\d+\.\d+\.\d[\w.+-]*)")


class Distribution(NamedTuple):
    registry: str
    title: str  # Its name, as it spells it.
    version: str
    requires: tuple[str, ...] = ()
    path: Path | None = None  # Its metadata's folder.

    @property
    def name(self) -> str:
        return normalized(self.registry, self.title)


def starts_an_installer(script: str) -> bool:
    """Also through a tool that makes environments of its own."""
    return installs_dependencies(script) or bool(_INSTALLS_FOR_ITSELF.search(script))


def in_log(text: str) -> Iterator[Distribution]:
    """In the order of each installer's lines. npm and Yarn print no versions."""
    for line in _PRINTED_BY_PIP.findall(text):
        for name, _, version in (word.rpartition("-") for word in line.split()):
            if name and version[:1].isdigit():
                yield Distribution(PYPI, name, version)
    for pattern in _PRINTED:
        yield from (Distribution(PYPI, *found) for found in pattern.findall(text))
    yield from (Distribution(NPM, *found) for found in _PRINTED_BY_PNPM.findall(text))


def in_folders(places: Iterable[Path]) -> Iterator[Distribution]:
    """Without what was installed from a folder, such as the project itself. No link is followed."""
    for place in places:
        if not place.is_symlink():
            yield from _under(place, MAX_DEPTH)


def _under(path: Path, depth: int) -> Iterator[Distribution]:
    if path.name.endswith(".dist-info"):
        yield from _python_package(path)
    elif path.name == "node_modules":
        yield from _node_packages(path)
    elif path.name == ".pnp.cjs":  # Yarn's Plug'n'Play unpacks nothing.
        locked = dependency_files.versions("yarn.lock", _head(path.with_name("yarn.lock"), 32 << 20)) or {}
        versions = (
            (name, each) for name, found in locked.items() for each in found if "use.local" not in each
        )
        yield from (Distribution(NPM, *pair) for pair in versions)
    elif depth and path.name not in _PASSED_OVER:
        inner = _folders(path)
        metadata = [folder for folder in inner if folder.name.endswith(".dist-info")]
        if re.fullmatch(r"python\d\.\d+t?", path.name):  # Not the standard library.
            inner = [folder for folder in inner if folder.name.endswith("-packages")]
        for folder in metadata or inner:
            yield from _under(folder, depth - 1)


def _folders(path: Path) -> list[Path]:
    try:
        with os.scandir(path) as entries:
            return sorted(Path(entry.path) for entry in entries if entry.is_dir(follow_symlinks=False))
    except OSError:
        return []


def _head(path: Path, size: int = _MAX_METADATA_BYTES) -> bytes:
    try:
        if path.is_symlink() or not path.is_file():
            return b""
        with path.open("rb") as file:
            return file.read(size)
    except OSError:
        return b""


def _python_package(folder: Path) -> Iterator[Distribution]:
    headers = text_of(_head(folder / "METADATA")).partition("\n\n")[0]
    name, version = (re.search(rf"(?m)^{key}: *(\S+)", headers) for key in ("Name", "Version"))
    if name and version and not (folder / "direct_url.json").exists():
        needs = re.findall(r"(?m)^Requires-Dist: *([\w.-]+)(?!.*\bextra *==)", headers)
        yield Distribution(PYPI, name[1], version[1], tuple(normalized(PYPI, each) for each in needs), folder)


def _node_packages(modules: Path) -> Iterator[Distribution]:
    for folder in _folders(modules):
        if folder.name in (".pnpm", ".store"):
            for stored in _folders(folder):
                yield from _node_packages(stored / "node_modules")
        elif folder.name.startswith("@"):
            yield from _node_packages(folder)
        elif not folder.name.startswith("."):
            manifest = table(loose_json(text_of(_head(folder / "package.json"))))
            name, version = manifest.get("name"), manifest.get("version")
            if isinstance(name, str) and isinstance(version, str):
                yield Distribution(NPM, name, version, tuple(table(manifest, "dependencies")), folder)
            yield from _node_packages(folder / "node_modules")


def uninstall_all_but(environment: Path, wanted: Iterable[str]) -> None:
    """From a copy of a virtual environment. These packages stay, with all that they need."""
    installed = {each.name: each for each in in_folders([environment]) if each.registry == PYPI}
    kept, waiting = set(), [normalized(PYPI, name) for name in wanted]
    while waiting:
        if (name := waiting.pop()) in installed and name not in kept:
            kept.add(name)
            waiting += installed[name].requires
    top = environment.resolve()
    for name, each in installed.items():
        if name in kept or each.path is None:
            continue
        rows = csv.reader(text_of(_head(each.path / "RECORD", 32 << 20)).splitlines())
        files = [each.path.parent / row[0] for row in rows if row]
        files = [file.parent.resolve() / file.name for file in files]
        for file in files:
            if file.parent.is_relative_to(top) and file.is_file():
                file.unlink()
        # Python would import a folder that is left as an empty package.
        for folder in sorted({file.parent for file in files}, reverse=True):
            if folder.is_relative_to(top):  # Bytecode would pass for another release's of that size and time.
                shutil.rmtree(folder / "__pycache__", ignore_errors=True)
            if each.path.parent.resolve() in folder.parents:
                with contextlib.suppress(OSError):
                    folder.rmdir()
        shutil.rmtree(each.path, ignore_errors=True)
