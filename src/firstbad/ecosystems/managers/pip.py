"""pip, and the files that Python's package managers share."""

import re
import tomllib
from collections.abc import Iterable, Set
from typing import Any

from firstbad.ecosystems.interface import DependencyFile, InstallFolder, PackageManager, Versions
from firstbad.ecosystems.moving_back.documents import in_place, manifest_mover, toml_text
from firstbad.ecosystems.moving_back.flat import FlatLock, FlatPair
from firstbad.ecosystems.moving_back.interface import ChangedFile, Mover, Texts
from firstbad.ecosystems.parsing import array, constraints, table, toml_lock
from firstbad.packages import PYPI, normalized

_REQUIREMENT = re.compile(
    r"\s*+([A-Za-z0-9][\w.-]*+)\s*+(?:\[[^\]]*+\])?\s*+((?:[=<>!~@(][^;#\\]*+)?)(?:[;#\\]|$)"
)


def _requirements(lines: Iterable[Any]) -> Versions:
    for line in lines:
        if isinstance(line, str) and (found := _REQUIREMENT.match(line)):
            yield normalized(PYPI, found[1]), "".join(found[2].split()).strip("()").removeprefix("==")


def pyproject(text: str) -> Versions:
    data = tomllib.loads(text)
    for listed in (
        table(data, "project").get("dependencies"),
        table(data, "build-system").get("requires"),
        *table(data, "project", "optional-dependencies").values(),
        *table(data, "dependency-groups").values(),
    ):
        yield from _requirements(array(listed))
    poetry = table(data, "tool", "poetry")
    for group in (poetry, *table(poetry, "group").values()):
        yield from (
            (normalized(PYPI, name), wanted) for name, wanted in constraints(table(group, "dependencies"))
        )


def _pyproject_dependencies(text: str) -> object:
    data = tomllib.loads(text)
    tables = (data, table(data, "project"), table(data, "tool", "poetry"))
    return [value for part in tables for key, value in part.items() if "dependenc" in key] or None


def package_of(requirement: Any) -> str:
    """Of a requirement string, or of a key and value in one of Poetry's tables."""
    text = requirement[0] if isinstance(requirement, tuple) else requirement
    found = _REQUIREMENT.match(text.partition(" --")[0]) if isinstance(text, str) else None
    return normalized(PYPI, found[1]) if found else ""


def _move_back_in_pyproject(file: ChangedFile) -> Mover:
    places = """
        project.dependencies project.optional-dependencies.* dependency-groups.* build-system.requires
        tool.uv.dev-dependencies tool.uv.constraint-dependencies tool.uv.override-dependencies tool.uv.sources
        tool.poetry.dependencies tool.poetry.dev-dependencies tool.poetry.group.*.dependencies tool.poetry.extras.*
    """
    return manifest_mover(file, tomllib.loads, toml_text, places, package_of)


def _list_entries(text: str) -> list[str]:
    """Each line, with the hashes that continue it and the indented comments below it."""
    return re.findall(
        r"(?>(?:.*\\\n)*).*\n(?>(?:[ \t]++#.*\n)*)", text if text.endswith("\n") else f"{text}\n"
    )


def _entry_package(entry: str) -> str:
    return package_of(entry.partition("\n")[0])


def _compiled(entries: list[str]) -> tuple[FlatLock, set[str]]:
    """With the direct dependencies. A compiled list says under `# via` what needs each package."""
    pins: dict[str, list[str]] = {}
    needs: dict[str, set[str]] = {}
    direct = set()
    for entry in entries:
        if name := _entry_package(entry):
            pins.setdefault(name, []).append(entry.split()[0])
            sources = [it.strip() for it in re.split(r"[#,]", entry.partition("# via")[2]) if it.strip()]
            for source in sources:
                needs.setdefault(normalized(PYPI, source), set()).add(name)
            if not sources or any(" " in source and not source.startswith("-c") for source in sources):
                direct.add(name)
    return FlatLock(pins, needs), direct


def _move_back_in_list(file: ChangedFile) -> Mover:
    old, new = _list_entries(file.old) if file.old else [], _list_entries(file.new)
    (old_lock, old_direct), (new_lock, new_direct) = _compiled(old), _compiled(new)
    pair = FlatPair(old_lock, new_lock, old_direct | new_direct)

    def rewrite(back: Set[str], _: Texts) -> str:
        from_old = pair.taken_from_old(back)

        def is_back(entry: str) -> bool:
            return bool(name := _entry_package(entry)) and from_old.get(name, True)

        kept = (entry if _entry_package(entry) in from_old else "" for entry in old)
        entries = in_place(kept, new, is_back, _entry_package)
        return file.new if entries == new else file.old if entries == old else "".join(entries)

    return Mover(rewrite, pair.followers, needs=pair.needs)


VIRTUAL_ENVIRONMENT = InstallFolder(
    is_at=lambda folder: (folder / "pyvenv.cfg").is_file(),
    manifest="pyproject.toml",
    lists="requirements*.txt",
    install_line="python3 -m venv .venv && .venv/bin/pip install -e . pytest",
)
MANAGER = PackageManager(
    files=(
        DependencyFile(
            "requirements.txt",
            lambda text: _requirements(line.partition(" --")[0] for line in text.split("\n")),
            is_list=True,
            move_back=_move_back_in_list,
            pattern=r"(^|/)([^/]*(requirements|constraints)[^/]*|requirements/[^/]+)\.(txt|in|lock)$",
            install_line="python3 -m venv .venv && .venv/bin/pip install -r requirements.txt",
        ),
        DependencyFile(
            "pyproject.toml",
            pyproject,
            dependency_part=_pyproject_dependencies,
            move_back=_move_back_in_pyproject,
        ),
        DependencyFile("pylock.toml", toml_lock, is_lock=True, pattern=r"(^|/)pylock\.[^/.]+\.toml$"),
        DependencyFile("setup.py"),
        DependencyFile("setup.cfg"),
    ),
    installs="pip3? install",
    folder=VIRTUAL_ENVIRONMENT,
    makes_folder=r"venv +\S|virtualenv\b",
    conflict=re.compile(
        r"ERROR: (Cannot install|ResolutionImpossible|Could not find a version|In --require-hashes|Hashes are)"
    ),
    pin="pip install {name}=={version}",
)
