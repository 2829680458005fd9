"""The answer. `report/result_json.py` gives it its stored form.

Sentences here are plain text, in which `backticks` mark code. Renderers make them safe.
"""

from dataclasses import dataclass
from typing import Literal

from firstbad.model import Commit, Observation, Outcome, Phase, Status


@dataclass(frozen=True)
class Step:
    sha: str
    phase: Phase
    outcome: Outcome
    exit_code: int | None
    seconds: float
    log: str
    reason: str = ""
    value: float | None = None
    installed: str = ""  # For a person: the packages and tools that it had, where they were chosen by date.

    @classmethod
    def of(cls, seen: Observation) -> "Step":
        values = list(seen.verdict.values.values())
        value = values[0] if len(values) == 1 else None
        return cls(
            seen.sha,
            seen.phase,
            seen.outcome,
            seen.exit_code,
            seen.seconds,
            seen.log,
            seen.verdict.reason,
            value,
        )


@dataclass(frozen=True)
class BlastItem:
    kind: str
    target: str
    reason: str
    checklist: bool = True  # False keeps it off the checklist, for want of evidence.


@dataclass(frozen=True)
class Hunk:
    path: str
    start: int
    end: int
    diff: str
    function: str = ""
    proved: bool = False  # Runs showed that the failure needs this very hunk.
    evidence: str = ""  # What else ties it to the failure, such as the traceback.
    decisive: bool = False  # The hunks with this mark, as a whole, turned a passing run into the failure.


@dataclass(frozen=True)
class Bump:
    package: str
    before: str | None
    after: str | None
    path: str
    proved: bool = False  # Runs showed this package to be at fault.
    also_in: tuple[str, ...] = ()  # Like files beside `path` that moved it too, and that the check may read.

    @property
    def paths(self) -> tuple[str, ...]:
        return self.path, *self.also_in


@dataclass(frozen=True)
class Drift:
    """A change outside the repository. When proved, `before` last passes and `after` first fails."""

    kind: Literal["package", "toolchain", "action", "runner"]
    name: str
    before: str | None
    after: str | None
    proved: bool = False


@dataclass(frozen=True)
class Revert:
    applies: bool
    outcome: Outcome | None


@dataclass(frozen=True)
class Samples:
    sha: str
    values: tuple[float, ...]


@dataclass(frozen=True)
class MetricChange:
    """How a number moved: from parent to culprit, or from good to bad when nobody is named."""

    name: str
    unit: str
    before: Samples
    after: Samples
    change: float  # A fraction: 0.1 is 10% more.
    interval: tuple[float, float]
    series: tuple[Samples, ...] = ()  # Every measured commit, oldest first.


@dataclass(frozen=True)
class Tally:
    failures: int
    runs: int


@dataclass(frozen=True)
class Odds:
    """The evidence of a statistical search."""

    confidence: float
    culprit: Tally
    parent: Tally


@dataclass(frozen=True)
class Pictures:
    before: str  # Paths of PNG files.
    after: str
    difference: str
    changed_pixels: int


@dataclass(frozen=True)
class FurtherCulprit:
    culprit: Commit
    parent: Commit
    tests: tuple[str, ...]
    confirmation: tuple[Step, ...]
    metric: MetricChange | None = None


@dataclass(frozen=True)
class Result:
    status: Status
    summary: str
    next_steps: tuple[str, ...] = ()
    good: Commit | None = None
    bad: Commit | None = None
    culprit: Commit | None = None
    parent: Commit | None = None
    candidates: tuple[str, ...] = ()
    suspects: tuple[Commit, ...] = ()  # The first few candidates, described for people.
    steps: tuple[Step, ...] = ()
    confirmation: tuple[Step, ...] = ()
    predicate: str | None = None
    tests: tuple[str, ...] = ()
    more: tuple[FurtherCulprit, ...] = ()
    blast_radius: tuple[BlastItem, ...] = ()
    hunks: tuple[Hunk, ...] = ()
    bumps: tuple[Bump, ...] = ()
    revert: Revert | None = None
    notes: tuple[str, ...] = ()  # What else a reader should know about this search.
    failure: str = ""  # The failure in a few lines of the check's own output.
    command: str = ""  # What was run.
    reproduce: str = ""  # A shell line that repeats the search in a clone.
    merge: str | None = None  # The mainline merge that brought the culprit in.
    judged_by: Literal["command", "person"] = "command"
    metric: MetricChange | None = None
    odds: Odds | None = None
    pictures: Pictures | None = None
    diff: str = ""  # Checkpoints only: what the guilty turn changed.
    seconds: float = 0.0
    drift: tuple[Drift, ...] = ()  # Proved entries first.
    direction: Literal["break", "fix"] = "break"
    step: str = ""  # The name of the workflow step that failed.
    changes: tuple[Hunk, ...] = ()  # While `hunks` is empty: the culprit's likeliest hunks, in that order.
