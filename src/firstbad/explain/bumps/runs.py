"""What the search for a package needs of the search for its commit."""

from collections.abc import Callable
from typing import Protocol

from firstbad.errors import Untestable
from firstbad.model import Observation
from firstbad.sandbox.interfaces import Run

# Given a finished run and its output: why the run says nothing about its packages, if so.
InstallCheck = Callable[[Run, str, bool], Untestable | None]


class PackageRuns(Protocol):
    @property
    def confirm(self) -> int:
        """Fresh runs on each side of a proof."""

    def run_checking(self, sha: str, check: InstallCheck) -> Observation:
        """On a fresh install. It is a skip when `check` objects, whose last argument is whether it passed."""

    def message(self, text: str) -> None: ...
