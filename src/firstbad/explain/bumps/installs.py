"""Whether a run had the packages that its commit asks for. Installers override a lock without a word."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from pathlib import Path

from firstbad.ecosystems import installed
from firstbad.ecosystems.dependency_files import versions
from firstbad.ecosystems.managers import all_managers
from firstbad.errors import Untestable
from firstbad.explain.bumps.listing import LARGEST_FILE
from firstbad.explain.bumps.search import Packages
from firstbad.model import Observation
from firstbad.packages import PYPI, normalized
from firstbad.report.messages import bumps as messages
from firstbad.result import Bump
from firstbad.sandbox.interfaces import Run
from firstbad.text import decode

Versions = Mapping[str, set[str]]  # By package.
Locked = Mapping[str, Versions]  # By file.
LOG_TAIL = 200_000  # Bytes.


@cache
def _conflict() -> re.Pattern[str]:
    return re.compile("|".join(manager.conflict.pattern for manager in all_managers() if manager.conflict))


def objection(
    run: Run, output: str, passed: bool, *, locked: Locked, names: Collection[str], unwanted: Versions
) -> Untestable | None:
    """The files must still have `locked` for these `names`, and nothing of `unwanted` may be installed."""
    if not passed and _conflict().search(output[-LOG_TAIL:]):  # An install inside the test command.
        return messages.versions_refused()
    for path, wanted in locked.items():
        found = versions(path, content) if (content := _read(run.tree / path)) else None
        for name in names:
            if found is not None and found.get(name) != wanted.get(name):
                return messages.other_version(name, sorted(found.get(name, ())), path)
    if unwanted:
        present = [*installed.in_folders([run.tree, run.state]), *installed.in_log(output)]
        for name, others in unwanted.items():
            had = {each.version for each in present if each.name == name}
            # A tool's own environment may have the other release, beside the one that was asked for.
            if had & others and not any(had & packages.get(name, set()) for packages in locked.values()):
                return messages.other_installed(name, sorted(had))
    return None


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
    words = {normalized(PYPI, word.strip("./-")) for word in re.findall(r"@?[\w./-]+", complaint)}
    return Packages(number for number, bump in enumerate(moves) if normalized(PYPI, bump.package) in words)
