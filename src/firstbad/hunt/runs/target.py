"""The frozen values that one phase of a search returns and the next takes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from firstbad.conclusions import Conclusion
from firstbad.judges.settings import ByTests, JudgeSettings
from firstbad.model import Failure, Outcome

MAX_HUNTED_TESTS = 50
T = TypeVar("T")


@dataclass(frozen=True)
class Shortcuts:
    allowed: bool = True  # False once one of them has misled the search.
    shares_installs: bool | None = True  # None until a run has tried it.
    leaves_out_steps: bool = False  # Earlier steps of the job, once the failure has shown without them.
    width: int = 1  # Runs at once; more only when simultaneous runs of the good end have passed.


@dataclass(frozen=True)
class Target:
    """What is hunted, between which ends, and how a run is made and judged."""

    bad: str
    good: str | None
    judge: JudgeSettings
    failure: Failure = field(default_factory=Failure)
    others: tuple[str, ...] = ()  # They fail at the bad end too, and wait for a place among the hunted.
    guessed_good: bool = False  # The good end was found by looking back.
    own_workflows: bool = False  # Each commit runs its own copy of the workflow, not the bad end's.
    needs_other_tests: bool = False  # The hunted tests do one thing alone, and another among the others.
    shortcuts: Shortcuts = Shortcuts()

    @property
    def by_tests(self) -> bool:
        return isinstance(self.judge, ByTests)

    @property
    def narrowed(self) -> bool:
        return isinstance(self.judge, ByTests) and self.judge.narrow

    @property
    def finds_fix(self) -> bool:
        return isinstance(self.judge, ByTests) and self.judge.find_fix

    def in_order(self, passing: T, failing: T) -> tuple[T, T]:
        """The older and the newer. Given those two, it gives the passing and the failing."""
        return (failing, passing) if self.finds_fix else (passing, failing)

    def from_good(self, line: tuple[str, ...]) -> tuple[str, ...]:
        """A line that is oldest first, from its good end to its bad end; or the other way round."""
        return line[::-1] if self.finds_fix else line

    @property
    def ends(self) -> tuple[str, str]:
        """The older and the newer."""
        assert self.good
        return self.in_order(self.good, self.bad)

    @property
    def outcome_before(self) -> Outcome:
        """What commits give that lack the change which is looked for."""
        return Outcome.FAIL if self.finds_fix else Outcome.PASS

    @property
    def outcome_after(self) -> Outcome:
        return Outcome.PASS if self.finds_fix else Outcome.FAIL

    def narrowing(self, narrow: bool) -> "Target":
        """The same, running only the hunted tests or the whole command."""
        if not isinstance(self.judge, ByTests):
            return self
        return replace(self, judge=replace(self.judge, narrow=narrow and bool(self.failure.tests)))

    def among_other_tests(self) -> "Target":
        return replace(self.narrowing(False), needs_other_tests=True)

    def hunting(self, tests: Iterable[str]) -> "Target":
        return replace(self, failure=replace(self.failure, tests=tuple(dict.fromkeys(tests))))

    def hunting_first_of(self, tests: Sequence[str]) -> "Target":
        return replace(self.hunting(tests[:MAX_HUNTED_TESTS]), others=tuple(tests[MAX_HUNTED_TESTS:]))

    def without(self, tests: Iterable[str]) -> "Target":
        """Others take their places. Those have not been seen to fail alone, so the whole command runs."""
        dropped = set(tests)
        rest = self.hunting_first_of(
            [test for test in (*self.failure.tests, *self.others) if test not in dropped]
        )
        return rest.narrowing(self.narrowed and set(rest.failure.tests) <= set(self.failure.tests))

    def overlapping(self, width: int) -> "Target":
        return replace(self, shortcuts=replace(self.shortcuts, width=width))

    def leaving_out_steps(self, leave_out: bool) -> "Target":
        return replace(self, shortcuts=replace(self.shortcuts, leaves_out_steps=leave_out))

    def without_shortcuts(self) -> "Target":
        return replace(self.narrowing(False), shortcuts=Shortcuts(allowed=False))


@dataclass(frozen=True)
class Answer:
    """A conclusion, with the target as it stood by then."""

    target: Target
    conclusion: Conclusion
