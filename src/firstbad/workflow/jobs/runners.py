"""Which operating system a job's `runs-on` means."""

import platform
import re
from collections.abc import Sequence

_SYSTEMS = {
    "Windows": r"windows|\bwin(\d\d)?\b",
    "macOS": r"macos|osx|darwin|\bmac\b",
    "Linux": "ubuntu|linux",
}


def this_system() -> str:
    return {"Darwin": "macOS"}.get(platform.system(), platform.system())


def this_architecture() -> str:
    machine = platform.machine().lower()
    return {"x86_64": "X64", "amd64": "X64", "aarch64": "ARM64"}.get(machine, machine.upper())


def system_of(labels: Sequence[str]) -> str | None:
    """None for labels that do not say, as those of a self-hosted runner may not."""
    text = " ".join(labels).lower()
    return next((system for system, pattern in _SYSTEMS.items() if re.search(pattern, text)), None)


def is_other_architecture(labels: Sequence[str]) -> bool:
    is_arm = bool(re.search(r"\barm(64)?\b|aarch64", " ".join(labels).lower()))
    return is_arm != (this_architecture() == "ARM64")


def can_stand_in(here: str, wanted: str | None) -> bool:
    """A Mac may try a Linux job, since the two ends prove whether that worked."""
    return wanted in (None, here) or (here, wanted) == ("macOS", "Linux")
