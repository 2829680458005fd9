"""Commands that install packages, and the folders in a checkout that they install to."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from firstbad.ecosystems.interface import InstallFolder
from firstbad.ecosystems.managers import all_managers

_MACHINE_WIDE = re.compile(r"\b(?:docker|podman|psql|mysql|createdb|brew|sudo|apt-get|apt|dpkg)\b(?![./-])")
_USER_WIDE = re.compile(
    r"\b(?:migrate|(?:micro)?mamba|conda)\b|\s(?:-g|--global|--user|--system)\b"
    r"|\b(?:gem|cargo|go|make|mvnw?|pipx|uv tool)(?: \S+){0,2} install\b"
)
# A path that is overwritten: by a redirection, as an option's value, or as the last word of a copy.
_WRITTEN = re.compile(
    r"""(?:(?<![>=-])> *|(?:\s-[oCt]|--(?:prefix|target|root|out\w*|out-dir|dest\w*)|PREFIX|DESTDIR)[ =])["']?(\S+)"""
    r"""|\b(?:cp|mv|ln|rsync|tee) (?:[^\n;&|>]{0,500} )?["']?([^\s;&|>]+) *(?:$|[;&|)>])""",
    re.MULTILINE,
)
_INTO_ACTIVE_PYTHON = re.compile(r"\bpip3? (?:install|sync)\b|\bsetup\.py (?:install|develop)\b")


class ExistingInstall(NamedTuple):
    """A folder of installed packages. Paths are from the checkout's root."""

    path: str
    kind: InstallFolder
    dependency_files: tuple[str, ...]  # Those that say what is in it.
    install_line: str


def installs_dependencies(script: str) -> bool:
    return _runs(script, (manager.installs for manager in all_managers()))


def installs_into(script: str, kind: InstallFolder) -> bool:
    return _runs(script, (manager.installs for manager in all_managers() if manager.folder is kind))


def installs_outside(script: str) -> bool:
    """Whether a set-up is known to change more than its own checkout."""
    into_python = _INTO_ACTIVE_PYTHON.search(script) and "venv" not in script
    into_home = any(path.startswith(("~", "$HOME", "${HOME}")) for path in _written_paths(script))
    return bool(changes_machine(script) or _USER_WIDE.search(script) or into_python or into_home)


def changes_machine(script: str) -> bool:
    """The same for a replayed job, which has a home folder and a Python of its own."""
    paths = _written_paths(script)
    return bool(_MACHINE_WIDE.search(script)) or any(re.match(r"/(?!dev/(?!shm))", path) for path in paths)


def _written_paths(script: str) -> list[str]:
    return [first or second for first, second in _WRITTEN.findall(script.replace("\\\n", " "))]


def is_tools_own_install(folder: Path, command: str) -> bool:
    """Whether tox, uv or Cargo made it on the way to the tests, and will bring it up to date when run again."""
    if folder.name == ".venv":
        return "venv" not in command and folder_kind(folder) is not None
    return folder.name == ".tox" or (folder / ".rustc_info.json").is_file()


def makes_folder(script: str, kind: InstallFolder) -> bool:
    return _runs(script, (manager.makes_folder for manager in all_managers() if manager.folder is kind))


def _runs(script: str, patterns: Iterable[str]) -> bool:
    return any(re.search(rf"\b(?:{pattern})", script, re.MULTILINE) for pattern in patterns if pattern)


def folder_kind(folder: Path) -> InstallFolder | None:
    kinds = (manager.folder for manager in all_managers())
    return next((kind for kind in kinds if kind and kind.is_at(folder)), None)


def install_at(root: Path, path: str, is_committed: Callable[[str], bool]) -> ExistingInstall | None:
    """It goes by the nearest lock file. One that was never committed is in no other checkout, so not by that."""
    kind = folder_kind(root / path)
    if kind is None:
        return None

    def counts(file: PurePosixPath) -> bool:
        return (root / file).is_file() and is_committed(str(file))

    known = [file for manager in all_managers() if manager.folder is kind for file in manager.files]
    above = PurePosixPath(path).parents
    locks = (folder / file.name for folder in above for file in known if file.is_lock)
    if lock := next(filter(counts, locks), None):
        files = [lock]
    else:
        lists = sorted((root / path).parent.glob(kind.lists)) if kind.lists else []
        files = [above[0] / kind.manifest, *filter(counts, (above[0] / file.name for file in lists))]
    names = {file.name for file in files}
    lines = (file.install_line for file in known if file.name in names and file.install_line)
    return ExistingInstall(path, kind, tuple(map(str, files)), next(lines, kind.install_line))
