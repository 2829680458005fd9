"""How a search tells its caller what is happening. Calls may come from any thread."""

from dataclasses import dataclass

from firstbad.model import Observation, Phase
from firstbad.result import Result


@dataclass(frozen=True)
class Window:
    """The line being searched, oldest first. `line[low]` passes and `line[high]` fails."""

    line: tuple[str, ...]
    low: int
    high: int
    runs_to_go: int

    @property
    def suspects(self) -> tuple[str, ...]:
        return self.line[self.low + 1 : self.high + 1]


class Listener:
    def message(self, text: str) -> None:
        """A sentence about what the search does next."""

    def started(self, sha: str, phase: Phase) -> None:
        """A run began."""

    def alive(self, sha: str, seconds: float, last_line: str) -> None:
        """A run is still going; about once a second."""

    def finished(self, seen: Observation) -> None:
        """A run ended."""

    def cancelled(self, sha: str) -> None:
        """A run was stopped with no verdict."""

    def narrowed(self, window: Window) -> None:
        """The suspects changed."""

    def confirmed(self, result: Result) -> None:
        """The culprit is confirmed, and runs that explain it are about to start."""
