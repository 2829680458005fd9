"""Whether a run had the packages that its commit asks for. Installers override a lock without a word."""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

from firstbad.ecosystems.dependency_files import versions
from firstbad.ecosystems.managers import all_managers
from firstbad.ecosystems.parsing import loose_json, table
from firstbad.errors import Untestable
from firstbad.explain.bumps.listing import LARGEST_FILE
from firstbad.explain.bumps.search import Packages
from firstbad.explain.files import folders
from firstbad.model import Observation
from firstbad.report.messages import bumps as messages
from firstbad.result import Bump
from firstbad.text import decode

Locked = Mapping[str, Mapping[str, set[str]]]  # Versions by file, then by package.
LOG_TAIL = 200_000  # Bytes.


@cache
def _conflict() -> re.Pattern[str]:
    return re.compile("|".join(manager.conflict.pattern for manager in all_managers() if manager.conflict))


def objection(
    tree: Path, output: str, passed: bool, *, locked: Locked, names: Collection[str], unwanted: Locked
) -> Untestable | None:
    """The files must still have `locked` for these `names`, and nothing of `unwanted` may be installed."""
    if not passed and _conflict().search(output[-LOG_TAIL:]):  # An install inside the test command.
        return messages.versions_refused()
    for path, wanted in locked.items():
        found = versions(path, content) if (content := _read(tree / path)) else None
        for name in names if found is not None else ():
            if found is not None and found.get(name) != wanted.get(name):
                return messages.other_version(name, sorted(found.get(name, ())), path)
    for path, packages in unwanted.items():
        for name, others in packages.items():
            for where, version in _installed(tree, path, name):
                if version in others:
                    return messages.other_version(name, [version], where)
    return None


def _installed(tree: Path, path: str, name: str) -> Iterator[tuple[str, str]]:
    for folder in folders(path):
        manifest = _read(tree / folder / "node_modules" / name / "package.json")
        if version := table(loose_json(decode(manifest))).get("version"):
            yield posixpath.join(folder, "node_modules"), str(version)
        for info in (tree / folder).glob("*/lib/python*/site-packages/*.dist-info"):
            package, _, version = info.stem.partition("-")
            if re.sub(r"[_.]+", "-", package).lower() == name:
                yield posixpath.join(folder, info.parents[3].name), version


def _read(file: Path) -> bytes:
    """Tested code may have left anything there."""
    try:
        is_plain = file.is_file() and not file.is_symlink() and file.stat().st_size <= LARGEST_FILE
        return file.read_bytes() if is_plain else b""
    except OSError:
        return b""


def clashing(seen: Observation, moves: Sequence[Bump]) -> Packages:
    """The packages that an untestable run complains of."""
    try:
        with open(seen.log, "rb") as log:
            log.seek(max(0, log.seek(0, 2) - LOG_TAIL))
            text = decode(log.read())
    except OSError:
        text = ""
    found = _conflict().search(text)
    complaint = text[found.start() : found.end() + 3000] if found else seen.verdict.excerpt
    words = {_plain(word.strip("./-")) for word in re.findall(r"@?[\w./-]+", complaint)}
    return Packages(number for number, bump in enumerate(moves) if _plain(bump.package) in words)


def _plain(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()
