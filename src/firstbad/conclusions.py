"""Each way that a search can end. `hunt` reaches one, and `report.answers` puts it into words."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import ClassVar

from firstbad.errors import Stopped, Unsupported
from firstbad.model import Outcome, Status
from firstbad.packages import Package
from firstbad.result import Drift, MetricChange, Odds, Pictures, Step, Tally


class End(Enum):
    """What a commit is to the search, at one of its ends."""

    BAD = auto()
    GOOD = auto()  # Somebody gave it as good.
    BASE = auto()  # A merge base of the two.
    GUESS = auto()  # One that is tried while looking back.


@dataclass(frozen=True)
class Proof:
    """The runs that show a conclusion, and what the mode made of them."""

    runs: tuple[Step, ...] = ()
    tests: tuple[str, ...] | None = None  # The tests or benchmarks that it is about; by default all hunted.
    excerpt: str = ""
    narrowed: str = ""  # What ran, when it was less than the whole command.
    odds: Odds | None = None
    metric: MetricChange | None = None
    pictures: Pictures | None = None


@dataclass(frozen=True)
class Conclusion:
    status: ClassVar[Status]
    proof: Proof = field(default=Proof(), kw_only=True)


@dataclass(frozen=True)
class Found(Conclusion):
    status = Status.FOUND
    culprit: str
    parent: str
    merge: str | None = None  # The mainline merge that brought the culprit in.
    together: bool = False  # The culprit is a merge whose parents all pass.
    added_in: str | None = None  # Set when the culprit added the failing test: its file, or empty.
    was_skipped: bool = False  # Or it took away the mark that skipped the test.
    changed_again: bool = False  # The bad end's picture differs from the culprit's too.
    more: tuple["Found", ...] = ()
    edits_test: str = ""  # Of a fix: a test's file whose change may be all that makes it pass.
    mainline: int = 0  # Of a fix that is a merge: the parent's number, for `git cherry-pick -m`.

    @property
    def passing(self) -> str:
        return self.parent

    @property
    def failing(self) -> str:
        return self.culprit


@dataclass(frozen=True)
class Range(Conclusion):
    status = Status.RANGE
    passing: str
    failing: str
    candidates: tuple[str, ...]
    reasons: tuple[str, ...] = ()
    undone_by: str = ""  # An untestable commit that undoes the first break, and so may have mended it.
    fails_otherwise: bool = False  # Some of the candidates are untestable for another failure.


@dataclass(frozen=True)
class FailedBefore(Conclusion):
    """The failure may be older than its test's id, and another failure hides what went before."""

    status = Status.RANGE
    sha: str
    candidates: tuple[str, ...]


@dataclass(frozen=True)
class Flaky(Conclusion):
    """One commit gave different answers."""

    status = Status.FLAKY
    sha: str
    cost: int = 0  # The runs that `--flaky` would take.


@dataclass(frozen=True)
class SameRate(Conclusion):
    status = Status.FLAKY
    total: Tally
    ends: tuple[Tally, Tally] | None  # None after looking back.


@dataclass(frozen=True)
class NumberUnreliable(Conclusion):
    status = Status.FLAKY
    runs: int
    skips: tuple[Step, ...]


@dataclass(frozen=True)
class PictureUnreliable(Conclusion):
    status = Status.FLAKY
    sha: str


@dataclass(frozen=True)
class BadPasses(Conclusion):
    status = Status.BAD_PASSES


@dataclass(frozen=True)
class NumberUnchanged(Conclusion):
    status = Status.BAD_PASSES
    benchmarks: int
    looked_back: bool
    past_threshold: bool  # The bad end's median is, though within the noise.
    unsettled: tuple[str, ...]  # The noise could hide a change in these.
    fell: tuple[str, ...]
    too_small: bool  # An exact number rose by less than counts.


@dataclass(frozen=True)
class GoodFails(Conclusion):
    status = Status.GOOD_FAILS
    sha: str

    @property
    def in_another_way(self) -> bool:
        """Then it says nothing of whether the hunted failure was there."""
        return bool(self.proof.runs) and self.proof.runs[-1].outcome is Outcome.SKIP


@dataclass(frozen=True)
class ProvedDrift:
    change: Drift
    runs: tuple[Step, ...]
    package: Package | None = None  # As the failing side had it.
    limit: str = ""  # The version to stay below.
    along: tuple[str, ...] = ()  # Packages that cannot stay where they are when it moves.
    together: bool = False  # It does no harm without another that is proved.


@dataclass(frozen=True)
class Drifted(Conclusion):
    """One commit passes and fails, by what is installed."""

    status = Status.GOOD_FAILS
    proved: tuple[ProvedDrift, ...]
    between: tuple[str, str] | None = None  # Two commits that differed only through their dates.
    since: float | None = None  # It passes with the packages of this moment.


@dataclass(frozen=True)
class BaseFails(Conclusion):
    status = Status.GOOD_FAILS
    sha: str


@dataclass(frozen=True)
class EndsSwapped(Conclusion):
    status = Status.GOOD_FAILS


@dataclass(frozen=True)
class NotMended(Conclusion):
    status = Status.GOOD_FAILS
    sha: str


@dataclass(frozen=True)
class BasePasses(Conclusion):
    """The bug began on the bad end's own branch, so the good end's has no fix for it."""

    status = Status.BAD_PASSES
    sha: str


@dataclass(frozen=True)
class TestNotWritten(Conclusion):
    status = Status.UNSUPPORTED
    path: str


@dataclass(frozen=True)
class TestDoesNotLoad(Conclusion):
    status = Status.UNSUPPORTED
    file: str
    run: Step


@dataclass(frozen=True)
class TestGone(Conclusion):
    """It failed up to `last`, and is deleted or skipped from `by` on."""

    status = Status.UNSUPPORTED
    last: str
    by: str


@dataclass(frozen=True)
class NothingPasses(Conclusion):
    status = Status.GOOD_FAILS
    tried: int
    skip_reason: str = ""


@dataclass(frozen=True)
class NeverPassed(Conclusion):
    """An old test fails ever since it was added, and nobody has said that it once passed."""

    status = Status.GOOD_FAILS
    added_by: str


@dataclass(frozen=True)
class PassedThen(Conclusion):
    """The first commit to fail today passes with the packages of its own day."""

    status = Status.GOOD_FAILS
    sha: str


@dataclass(frozen=True)
class BothPastThreshold(Conclusion):
    status = Status.GOOD_FAILS


@dataclass(frozen=True)
class Gradual(Conclusion):
    status = Status.GRADUAL
    noise: float | None  # Given when it is enough to hide a step.


@dataclass(frozen=True)
class UntestableEnd(Conclusion):
    status = Status.UNSUPPORTED
    end: End
    run: Step


@dataclass(frozen=True)
class FailsOtherwise(Conclusion):
    """The replay fails, but not as CI did."""

    status = Status.UNSUPPORTED
    in_ci: tuple[str, ...]
    here: tuple[str, ...]
    missing: str | None  # A program or module that only the replay lacks.


@dataclass(frozen=True)
class NeedsIgnoredFile(Conclusion):
    status = Status.UNSUPPORTED
    since: str
    path: str


@dataclass(frozen=True)
class NoCommonBenchmark(Conclusion):
    status = Status.UNSUPPORTED
    sha: str


@dataclass(frozen=True)
class Refused(Conclusion):
    status = Status.UNSUPPORTED
    error: Unsupported


@dataclass(frozen=True)
class Incomplete(Conclusion):
    status = Status.INCOMPLETE
    stop: Stopped
    candidates: tuple[str, ...]
