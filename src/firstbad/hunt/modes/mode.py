"""What the driver asks of a mode."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from firstbad.conclusions import Conclusion, End, Proof
from firstbad.hunt.runs.session import Session
from firstbad.hunt.runs.target import Answer, Target
from firstbad.judges.settings import ByTests
from firstbad.model import Observation, Outcome
from firstbad.predicate.repeats import Repeats
from firstbad.result import Step
from firstbad.search.line import Flip, Outcomes, Probe


class Misled(Exception):
    """Fresh runs contradict a shortcut. The driver searches again without any."""


class Undone(Exception):
    """An observation was taken back. The driver goes through the others again."""


@dataclass(frozen=True)
class Span:
    """The check is better at `line[low]` than at `line[high]`. For a fix, the line is newest first."""

    line: tuple[str, ...]
    low: int
    high: int
    proof: Proof | None = None  # Only when nothing between the two can be tested.
    benchmark: str = ""

    @property
    def commits(self) -> tuple[str, ...]:
        return self.line[self.low : self.high + 1]

    @property
    def ends(self) -> tuple[str, str]:
        return self.line[self.low], self.line[self.high]


class Mode(ABC):
    """A commit fails when it is as bad as the bad end. How many runs that takes is the mode's affair."""

    judged_by: Literal["command", "person"] = "command"
    overlaps = True  # Several of its runs may be made at once.
    overlap_trials = 1  # Tries at two runs of the good end that pass side by side.
    shares_installs = False  # A run may use another commit's install.
    second_looks = 3  # Commits tried between the strides, once looking back has reached the oldest.

    def __init__(self, session: Session) -> None:
        self.session = session

    def first_target(self) -> Target:
        good, bad = self.session.ends
        return Target(bad, good, ByTests(bad, find_fix=self.session.options.find_fix))

    def width(self, target: Target) -> int:
        """How many commits a probe may hold."""
        return 1

    @abstractmethod
    def read_bad_end(self, target: Target) -> Target | Answer:
        """Learn what is wrong there."""

    @abstractmethod
    def test_end(self, target: Target, sha: str, end: End) -> Outcome:
        """Tell an older commit from the bad end."""

    def no_better(self, target: Target, sha: str, end: End) -> Conclusion | None:
        """When there is more to say of an older end than that it fails too, or cannot be tested."""
        return None

    def narrow(
        self, target: Target, line: tuple[str, ...], within: Span | None
    ) -> Sequence[Span] | Conclusion:
        """Where on a line it gets worse, from its good end. `within` is given for a part of the graph
        that must account for that span's change, such as a merged branch.

        Only a noisy mode has more to say, since it weighs all of a line's runs together.
        """
        return [Span(line, 0, len(line) - 1)]

    def outcomes(self, target: Target) -> Outcomes:
        """The commits that the runs so far have settled, whatever they were made for."""
        return {}

    @abstractmethod
    def test(self, target: Target, span: Span, probe: Probe, known: Outcomes) -> Outcomes:
        """Settle at least one of the probe's commits. Returns what `outcomes` will not show."""

    def refocus(self, target: Target, flip: Flip) -> Target | None:
        """What to hunt instead, when runs have shown that this flip was undone later."""
        return None

    @abstractmethod
    def confirm(self, target: Target, span: Span, flip: Flip) -> Proof | Conclusion | None:
        """None when a commit inside a merge does not account for the merge. May raise `Misled`."""

    def looks_further(self) -> bool:
        """Asked once a culprit has been reported. When true, `narrow` will go on to further ones."""
        return False

    def review(self, answer: Answer) -> Answer:
        """Add what a report shows of this mode, and settle how the predicate judges."""
        return answer

    def step(self, target: Target, seen: Observation) -> Step:
        """A run as the result lists it, judged with all that is known by the end."""
        return Step.of(seen)

    def repeats(self, answer: Answer) -> Repeats | None:
        """How often the predicate runs the check. None when there is nothing to judge by yet."""
        return Repeats()
