"""pip, and the files that Python's package managers share."""

import re
import tomllib
from collections.abc import Iterable
from typing import Any

from firstbad.ecosystems.interface import DependencyFile, InstallFolder, PackageManager, Versions
from firstbad.ecosystems.parsing import array, constraints, table, toml_lock

_REQUIREMENT = re.compile(
    r"\s*+([A-Za-z0-9][\w.-]*+)\s*+(?:\[[^\]]*+\])?\s*+((?:[=<>!~@(][^;#\\]*+)?)(?:[;#\\]|$)"
)


def _normalized(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _requirements(lines: Iterable[Any]) -> Versions:
    for line in lines:
        if isinstance(line, str) and (found := _REQUIREMENT.match(line)):
            yield _normalized(found[1]), "".join(found[2].split()).strip("()").removeprefix("==")


def _pyproject(text: str) -> Versions:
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
        yield from ((_normalized(name), wanted) for name, wanted in constraints(table(group, "dependencies")))


def _pyproject_dependencies(text: str) -> object:
    data = tomllib.loads(text)
    tables = (data, table(data, "project"), table(data, "tool", "poetry"))
    return [value for part in tables for key, value in part.items() if "dependenc" in key] or None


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
            pattern=r"(^|/)([^/]*(requirements|constraints)[^/]*|requirements/[^/]+)\.(txt|in|lock)$",
            install_line="python3 -m venv .venv && .venv/bin/pip install -r requirements.txt",
        ),
        DependencyFile("pyproject.toml", _pyproject, dependency_part=_pyproject_dependencies),
        DependencyFile("pylock.toml", toml_lock, is_lock=True, pattern=r"(^|/)pylock\.[^/.]+\.toml$"),
        DependencyFile("setup.py"),
        DependencyFile("setup.cfg"),
    ),
    installs="pip3? install",
    folder=VIRTUAL_ENVIRONMENT,
    makes_folder=r"venv +\S|virtualenv\b",
    pin="pip install {name}=={version}",
)
