"""What a run says about one hunted test. Silence is never a pass without other evidence."""

import re
from collections.abc import Iterable
from functools import cached_property

from firstbad.frameworks.common.framework import Framework
from firstbad.frameworks.common.ids import Case
from firstbad.frameworks.common.results import EVERYWHERE, Results
from firstbad.judges.tests.sources import Sources, TestLocation, read_source
from firstbad.model import TestState
from firstbad.sandbox.interfaces import Run

_SKIPS = re.compile(r"(?i)skip|\.(todo|only)\b|\b[xf](it|test|describe)\b")


class TestStates:
    def __init__(
        self, framework: Framework, results: Results, sources: Sources, run: Run, exit_code: int | None
    ) -> None:
        self.framework, self.layout = framework, framework.layout
        self.results = results
        self.sources = sources
        self.sha, self.tree = run.sha, run.tree
        self.exit_code = exit_code

    def of(self, test: str, found: TestLocation) -> tuple[TestState, list[str]]:
        """The state of a test by its id at the bad end, and the ids that it has in this run."""
        case = self.framework.split(test)
        if test in self.results.states:
            return self._reported([test]), [test]
        if not case.name:
            return self._of_whole(case, found)
        namesakes = self._namesakes.get(case.name, {})
        moved = [other for other in namesakes if self._was(case, namesakes[other], found)]
        placed = [other for other in moved if namesakes[other].place]
        family = [other for other in namesakes if namesakes[other][:2] == case[:2]] or placed or moved
        if same := [other for other in family if namesakes[other].variant == case.variant]:
            return self._reported(same), same
        if family and not case.variant:  # Named without parameters, it stands for all of them.
            failed = [other for other in family if self._trusted(other) is TestState.FAILED]
            return (TestState.FAILED, failed) if failed else (self._reported(family), family)
        if family:  # The function is here, without these parameters. They may only be spelled otherwise.
            states = {self.results.states[other] for other in family}
            passed = TestState.PASSED in states and TestState.FAILED not in states
            listed = namesakes[family[0]].place in self.results.listed or self.framework.lists_every_variant
            return TestState.ABSENT if passed and listed else TestState.NOT_RUN, []
        return self._unmentioned(case, found), []

    def did_not_load(self, case: Case, found: TestLocation) -> bool:
        return any(whole.holds(case) or self._is_at(whole.place, found) for whole in self._broken)

    def _reported(self, tests: Iterable[str]) -> TestState:
        states = {self._trusted(test) for test in tests}
        return states.pop() if len(states) == 1 else TestState.NOT_RUN

    def _trusted(self, test: str) -> TestState:
        state = self.results.states[test]
        if test in self.results.mixed and self.exit_code == 0:  # A retry, which the project accepts.
            return TestState.PASSED
        case = self.framework.split(test)
        doubted = test in self.results.doubted or any(whole.holds(case) for whole in self._broken)
        return TestState.NOT_RUN if state is TestState.PASSED and doubted else state

    def _was(self, case: Case, other: Case, found: TestLocation) -> bool:
        """Whether a test of the same name is this one before a move, and not one that lives on beside it."""
        if found.absent or (not other.place and self.did_not_load(case, found)):
            return False
        if other.scope == case.scope and "" in (case.place, other.place):
            return True  # Some output leaves the place out.
        paths = [path for path in found.files if self._fits(other, path)]
        return any(not self.sources.lasts_to_bad(other, path, self.tree) for path in paths)

    def _fits(self, other: Case, path: str) -> bool:
        if not self.layout.place_is_file or not other.place:
            return path in self.sources.files_of(other, self.sha)
        return self.layout.fit(other.place, path) > 0

    def _of_whole(self, case: Case, found: TestLocation) -> tuple[TestState, list[str]]:
        """A file, module or package that failed to load at the bad end passes where it loads."""
        cases = self._cases.items()
        if broken := [test for test, one in cases if one in self._broken and self._is_at(one.place, found)]:
            same = [test for test in broken if self._cases[test].scope == case.scope]
            return (TestState.FAILED, same) if same else (TestState.NOT_RUN, [])
        if found.absent:
            return TestState.ABSENT, []
        if self.did_not_load(case, found):
            return TestState.NOT_RUN, []
        loaded = [one for test, one in cases if self.results.states[test] is not TestState.NOT_RUN]
        if not self.framework.sets_up_after_loading:
            loaded += map(
                Case, (self.results.listed | self.results.clean | self.results.unfailed) - {EVERYWHERE}
            )
        inside = any(
            case.holds(one) or (self._is_at(one.place, found) and one.scope[: len(case.scope)] == case.scope)
            for one in loaded
        )
        return TestState.PASSED if inside else TestState.NOT_RUN, []

    def _unmentioned(self, case: Case, found: TestLocation) -> TestState:
        if found.absent:
            return TestState.ABSENT
        if self.did_not_load(case, found):
            return TestState.NOT_RUN
        in_scope = self.sources.scope_is_written(case, found, self.tree)
        # The name in the source may be another suite's test.
        explained = any(
            other.place == case.place or self._is_at(other.place, found)
            for other in self._namesakes.get(case.name, {}).values()
        )
        listed = any(self._is_at(place, found) for place in self.results.listed)
        if (listed and (explained or not found.written)) or (explained and not in_scope):
            return TestState.ABSENT
        if EVERYWHERE in self.results.listed and self.exit_code == 0 and not found.written:
            return TestState.ABSENT  # A generated name, missing from a whole run that passed.
        if found.written and in_scope and not explained and self._passed_unnamed(case, found):
            return TestState.PASSED
        return TestState.NOT_RUN

    def _passed_unnamed(self, case: Case, found: TestLocation) -> bool:
        places = self.results.clean
        if not any(_SKIPS.search(read_source(self.tree / path)) for path in found.files):
            places = places | self.results.unfailed
        if EVERYWHERE in places and self.exit_code == 0:
            return True
        return any(place == case.place or self._is_at(place, found) for place in places - {EVERYWHERE})

    def _is_at(self, place: str, found: TestLocation) -> bool:
        return (
            bool(place)
            and self.layout.place_is_file
            and any(self.layout.fit(place, path) for path in found.files)
        )

    @cached_property
    def _cases(self) -> dict[str, Case]:
        return {test: self.framework.split(test) for test in self.results.states}

    @cached_property
    def _namesakes(self) -> dict[str, dict[str, Case]]:
        by_name: dict[str, dict[str, Case]] = {}
        for test, case in self._cases.items():
            by_name.setdefault(case.name, {})[test] = case
        return by_name

    @cached_property
    def _broken(self) -> set[Case]:
        return {case for test in self.results.failed if not (case := self._cases[test]).name}
