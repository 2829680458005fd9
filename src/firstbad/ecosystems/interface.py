"""What a file in `managers/` says of its package manager."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from firstbad.ecosystems.moving_back.interface import ChangedFile, Mover

Versions = Iterable[tuple[Any, Any]]  # Packages with their versions. Pairs that are not text are dropped.


class DependencyFile(NamedTuple):
    """A kind of file that decides what is installed. Its functions raise ValueError when it does not parse."""

    name: str
    read: Callable[[str], Versions] | None = None
    is_lock: bool = False
    is_list: bool = False  # One package a line, and any of the lines install without the rest.
    pattern: str = ""  # Finds more files of this kind, by their paths in lower case.
    install_line: str = ""  # Installs from this file, in a fresh checkout.
    dependency_part: Callable[[str], object] = str  # Leaves out the project's own version and scripts.
    move_back: Callable[[ChangedFile], Mover] | None = None  # Without it, no package of the file is proved.


class InstallFolder(NamedTuple):
    """A kind of folder in a checkout that holds installed packages."""

    is_at: Callable[[Path], bool]
    manifest: str  # Decides what is in it where there is no lock file, with the files that match `lists`.
    install_line: str  # For dependency files that have none of their own.
    lists: str = ""  # A glob.
    caches: tuple[str, ...] = ()  # Folders in it that tools make from one commit's code.


class PackageManager(NamedTuple):
    files: tuple[DependencyFile, ...]
    installs: str = ""  # A pattern for its commands that install packages.
    folder: InstallFolder | None = None
    makes_folder: str = ""  # A pattern for its commands that make that folder from nothing.
    pin: str = ""  # The command that moves the package `{name}` to `{version}`.
    rank: int = 9  # Where two managers' lock files lie side by side, the lower rank is taken.
    conflict: re.Pattern[str] | None = None  # How it refuses a set of versions, or a lock that does not fit.
