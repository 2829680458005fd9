"""What one test runner said, whichever runner it was."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from firstbad.model import TestState

EVERYWHERE = ""  # As a place: what is said holds for the whole run.
MAX_ID_TEXT = 16 << 20  # Every id repeats its file and suites, so a little output can name a lot.
_RANK = {TestState.NOT_RUN: 0, TestState.SKIPPED: 1, TestState.PASSED: 2, TestState.FAILED: 3}
_AFTER_A_FAILURE = re.compile(
    r"(?i)could not import|depends on|dependency failed|previous test failed|unable to find exec|files missing"
)


def skipped_for(reason: str) -> TestState:
    """A skip is the project's own wish, unless an import or an earlier test failed."""
    return TestState.NOT_RUN if _AFTER_A_FAILURE.search(reason) else TestState.SKIPPED


@dataclass
class Results:
    """A place is where a runner says that a test lives: a file, module, package, crate or class."""

    tidy: Callable[[str], str] = str  # Gives an id its one spelling.
    states: dict[str, TestState] = field(default_factory=dict)
    details: dict[str, list[str]] = field(default_factory=dict)  # What was printed about each failure.
    causes: dict[str, list[str]] = field(default_factory=dict)  # The first error, where `details` has more.
    phases: dict[str, str] = field(default_factory=dict)  # As in `Symptom`.
    listed: set[str] = field(default_factory=set)  # Places whose tests would all be in `states`.
    clean: set[str] = field(default_factory=set)  # Places where what is not named as failed passed.
    unfailed: set[str] = field(default_factory=set)  # Places with no failure, and perhaps unnamed skips.
    doubted: set[str] = field(default_factory=set)  # Passed once, but another attempt never finished.
    mixed: set[str] = field(default_factory=set)  # Both passed and failed, as with a retry.
    groups: set[str] = field(default_factory=set)  # Failed because a test inside them did.
    _id_text: int = 0

    def add(self, test: str, state: TestState) -> None:
        """A test may run several times in one output. A failure outranks a pass, and a pass a skip."""
        test = self.tidy(test)
        if test not in self.states:
            self._id_text += len(test)
            if self.is_full:
                return
        before = self.states.get(test, state)
        if {before, state} == {TestState.PASSED, TestState.FAILED}:
            self.mixed.add(test)
        self.states[test] = max(before, state, key=_RANK.__getitem__)

    def fail(self, test: str) -> list[str]:
        """Record a failure, and return the list that takes its lines."""
        test = self.tidy(test)
        self.add(test, TestState.FAILED)
        return self.details.setdefault(test, []) if test in self.states else []

    def explain(self, test: str, phase: str, cause: list[str]) -> None:
        """A test's first failure is the one that counts."""
        self.phases.setdefault(self.tidy(test), phase)
        self.causes.setdefault(self.tidy(test), cause)

    @property
    def is_full(self) -> bool:
        return self._id_text > MAX_ID_TEXT

    def doubt_passes(self) -> None:
        """For a run of which a part is unknown: any failure may have been in that part."""
        self.doubted.update(self.states)
        self.listed, self.clean, self.unfailed = set(), set(), set()

    @property
    def failed(self) -> tuple[str, ...]:
        return tuple(
            test
            for test, state in self.states.items()
            if state is TestState.FAILED and test not in self.groups
        )
