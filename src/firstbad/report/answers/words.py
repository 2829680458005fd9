"""What the wording of an answer takes and gives."""

from dataclasses import dataclass

from firstbad.report.figures import what_ran
from firstbad.request import Request


@dataclass(frozen=True)
class Circumstances:
    request: Request
    bad: str
    tests: tuple[str, ...]
    runs: int
    by_person: bool
    ends_swapped: bool  # The bad end passes, and is on the wrong side of the good end.
    names_checkout: bool  # The command has a full path into the user's checkout.
    step: str = ""
    command: str = ""
    lacks_install: bool = False  # The failure is that a module or a program is missing.

    @property
    def what(self) -> str:
        return what_ran(self.tests, self.step, self.command)

    @property
    def can_find_fix(self) -> bool:
        options = self.request.options
        return not (options.measures or options.image or self.request.line)

    @property
    def despite_ci(self) -> str:
        return ", although CI failed there" if self.request.hints.ci_failed else ""


@dataclass(frozen=True)
class Words:
    summary: str
    next_steps: tuple[str, ...] = ()  # For a culprit, the general advice comes first.
    notes: tuple[str, ...] = ()
