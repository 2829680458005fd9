"""The words that every layer shares."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from firstbad.errors import Cause, Untestable
from firstbad.packages import Package


class Outcome(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    SKIP = "skip"


class Phase(StrEnum):
    ANCHOR = "anchor"
    SEARCH = "search"
    CONFIRM = "confirm"
    EXPLAIN = "explain"


class Status(StrEnum):
    FOUND = "found"
    RANGE = "range"
    FLAKY = "flaky"
    BAD_PASSES = "bad_passes"
    GOOD_FAILS = "good_fails"
    GRADUAL = "gradual"
    UNSUPPORTED = "unsupported"
    INCOMPLETE = "incomplete"


class TestState(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    ABSENT = "absent"  # Not written yet at this commit, which counts as good.
    SKIPPED = "skipped"  # The project's own mark skipped it, so CI was green: that counts as good too.
    NOT_RUN = "not_run"  # Deselected, in another shard or not reached: says nothing.


@dataclass(frozen=True)
class Commit:
    sha: str
    subject: str
    author: str
    id: str | None = None  # Checkpoints only, like `label`.
    label: str | None = None


@dataclass(frozen=True)
class Symptom:
    """How one test failed, without line numbers, times, addresses or random ids. What is unknown is empty."""

    kind: str = ""  # The type of the exception, or the code of the diagnostic.
    phase: str = ""  # `load`, `setup` or `teardown`; empty for the test itself.
    message: str = ""
    # The lines of the test's file that it failed in. Only a search for a fix reads them.
    statements: tuple[str, ...] = field(default=(), compare=False)


@dataclass(frozen=True)
class Failure:
    """What went wrong at the bad end, and so what to look for at other commits."""

    tests: tuple[str, ...] = ()
    runner: str | None = None
    step: str | None = None  # The workflow step that failed.
    timed_out: bool = False
    missing_command: bool = False
    exit_code: int | None = None  # With `error_lines`, what is hunted when no test is named.
    error_lines: tuple[str, ...] = ()
    in_teardown: tuple[str, ...] | None = None  # The tests that fail only there. None: the phase is unknown.
    other_lines: tuple[str, ...] = ()  # Errors that were seen beside the hunted one, and so cannot hide it.
    symptoms: tuple[tuple[str, Symptom], ...] = ()  # How each test fails. Only in a search for a fix.


@dataclass(frozen=True)
class Verdict:
    """A judge's reading of one run."""

    outcome: Outcome
    reason: str = ""  # A short plain phrase; required for a skip.
    tests: Mapping[str, TestState] = field(default_factory=dict)  # The hunted tests, by their bad-end ids.
    failed: tuple[str, ...] = ()  # Every test that failed, hunted or not.
    runner: str | None = None
    narrowed: str = ""  # What ran, when it was less than the whole command.
    excerpt: str = ""  # The failure in a few lines.
    files: tuple[str, ...] = ()  # Repository paths that the failure mentions, the most telling first.
    values: Mapping[str, float] = field(default_factory=dict)  # Measurements, by benchmark name.
    higher_is_better: Mapping[str, bool] = field(default_factory=dict)  # Where their file says so.
    cause: Cause | None = None  # What kind of reason `reason` is.
    picture: str = ""  # The file that holds the run's picture, in the output's `pictures` folder.
    # Of `failed`, and of the hunted that failed.
    symptoms: Mapping[str, Symptom] = field(default_factory=dict)
    error_lines: tuple[str, ...] = ()  # What went wrong, when no test is named.
    places: Mapping[str, str] = field(default_factory=dict)  # `path:line` of the hunted kinds of diagnostic.
    unread: tuple[str, ...] = ()  # A sentence for each report of the run that could not be read.
    # Of a traced run, by path: the numbers of the lines that ran, or else the names of the functions.
    executed: Mapping[str, tuple[int | str, ...]] = field(default_factory=dict)
    stopped_early: bool = False  # The tests after the last hunted one did not run.

    @classmethod
    def because(cls, reason: Untestable, outcome: Outcome = Outcome.SKIP, excerpt: str = "") -> "Verdict":
        return cls(outcome, str(reason), excerpt=excerpt, cause=reason.cause)


@dataclass(frozen=True)
class Observation:
    """One finished run of one commit. Observations are a search's only state."""

    sha: str
    phase: Phase
    verdict: Verdict
    exit_code: int | None = None  # None when the test did not start, or did not end by itself.
    seconds: float = 0.0
    log: str = ""
    step: str | None = None
    timed_out: bool = False
    warm: bool = False  # It used an earlier run's install.
    overlapped: bool = False  # Other runs, or the installs for them, were going on at the same time.
    question: str = ""  # Only in journals of format 1, where it stood for the judge.
    packages: tuple[Package, ...] = ()  # Of a run as of a date, and of an end that does not pass.
    installed_last: bool = False  # Of two installs side by side, its own was the last to begin and to end.
    left_out: tuple[str, ...] = ()  # The job's earlier steps that it did without.

    @property
    def outcome(self) -> Outcome:
        return self.verdict.outcome


def short(sha: str) -> str:
    return sha[:8]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
