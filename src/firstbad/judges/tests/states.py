"""What a run says about one hunted test. Silence is never a pass without other evidence."""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property

from firstbad.frameworks.common.framework import Framework
from firstbad.frameworks.common.ids import Case
from firstbad.frameworks.common.results import EVERYWHERE, Results
from firstbad.frameworks.common.symptoms import LOAD, SETUP
from firstbad.judges.tests.sources import Sources, TestLocation, read_source
from firstbad.model import TestState
from firstbad.sandbox.interfaces import Run

_GOOD = {TestState.PASSED, TestState.SKIPPED}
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
        stable = case.masked(self.sources.is_constant)
        namesakes = self._namesakes.get(case.name, {}) if stable == case else self._twins(case, stable, found)
        volatile, case = stable != case, stable
        moved = [other for other in namesakes if self._was(case, namesakes[other], found)]
        placed = [other for other in moved if namesakes[other].place]
        family = [other for other in namesakes if namesakes[other][:2] == case[:2]] or placed or moved
        if same := [other for other in family if namesakes[other].variant == case.variant]:
            return self._of_any(same) if volatile else (self._reported(same), same)
        if family and not case.variant:  # Named without parameters, it stands for all of them.
            return self._of_any(family)
        if skipped := self._skipped_around(case, found):
            return TestState.SKIPPED, skipped
        if family:  # The function is here, without these parameters. The proof looks for another spelling.
            states = {self._trusted(other) for other in family}
            ran = bool(states - {TestState.NOT_RUN})
            listed = namesakes[family[0]].place in self.results.listed or self.framework.lists_every_variant
            return TestState.ABSENT if ran and listed else TestState.NOT_RUN, []
        # A suite is listed only when its hook fails. Otherwise the tests in it are.
        suite = Case(case.place, (*case.scope, case.name))
        if not found.absent and (state := self._inside(suite, found)):
            return state, []
        return self._unmentioned(case, found), []

    def did_not_load(self, case: Case, found: TestLocation) -> bool:
        return any(self._covers(whole, case, found) for whole in self._broken)

    def _covers(self, whole: Case, case: Case, found: TestLocation) -> bool:
        """Another class in the test's file may be its own under an older name, unless that one lives on."""
        if whole.holds(case) or not self._is_at(whole.place, found):
            return whole.holds(case)
        return whole.holds(case._replace(place=whole.place)) or not any(
            self.sources.lasts_to_bad(whole, path, self.tree) for path in found.files
        )

    def _twins(self, case: Case, stable: Case, found: TestLocation) -> Mapping[str, Case]:
        """Namesakes of a test whose id holds a value that is new in every run, with such values masked."""
        written = "\n".join((*stable.scope, stable.name, stable.variant))
        written += "".join(read_source(self.tree / path) for path in found.files)
        near = self._namesakes.get(case.name, {}) if stable.name == case.name else self._cases
        twins = {test: other.masked(written.__contains__) for test, other in near.items()}
        return {test: other for test, other in twins.items() if other.name == stable.name}

    def _of_any(self, tests: list[str]) -> tuple[TestState, list[str]]:
        failed = [test for test in tests if self._trusted(test) is TestState.FAILED]
        return (TestState.FAILED, failed) if failed else (self._reported(tests), tests)

    def _skipped_around(self, case: Case, found: TestLocation) -> list[str]:
        """A skipped file, class, suite or parent test hides the tests in it."""
        names = (*case.scope, case.name)
        return [
            test
            for test, (place, scope, name, variant) in self._skipped.items()
            if not (variant or found.absent)
            and (place in ("", case.place) or self._is_at(place, found))
            and (outer := (*scope, name) if name else scope) == names[: len(outer)]
        ]

    def _inside(self, whole: Case, found: TestLocation) -> TestState | None:
        """What the tests that ran in a file, class or suite say of its loading and its hooks."""
        tests = [test for test, one in self._cases.items() if self._is_in(one, whole, found)]
        if not tests:
            return None
        states = {self._trusted(test) for test in tests if not self._after_failed_hook(test)}
        if states & {TestState.PASSED, TestState.FAILED}:
            return TestState.PASSED
        return TestState.SKIPPED if TestState.SKIPPED in states else TestState.NOT_RUN

    def _is_in(self, one: Case, whole: Case, found: TestLocation) -> bool:
        in_scope = one.scope[: len(whole.scope)] == whole.scope
        return whole.holds(one) or (in_scope and self._is_at(one.place, found))

    def _after_failed_hook(self, test: str) -> bool:
        """Whether a suite around it failed by itself, which some runners follow with skips."""
        place, scope, *_ = self._cases[test]
        return any(Case(place, scope[:at], name) in self._failed for at, name in enumerate(scope))

    def _reported(self, tests: Iterable[str]) -> TestState:
        states = {self._trusted(test) for test in tests}
        if states == _GOOD:
            return TestState.PASSED
        return states.pop() if len(states) == 1 else TestState.NOT_RUN

    def _trusted(self, test: str) -> TestState:
        state = self.results.states[test]
        if test in self.results.mixed and self.exit_code == 0:  # A retry, which the project accepts.
            return TestState.PASSED
        case = self.framework.split(test)
        doubted = test in self.results.doubted or any(whole.holds(case) for whole in self._broken)
        doubted |= state is TestState.SKIPPED and self._after_failed_hook(test)
        return TestState.NOT_RUN if state in _GOOD and doubted else state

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
        wholes = {test: one for test in self.results.failed if not (one := self._cases[test]).name}
        if same := [
            t for t, one in wholes.items() if one.scope == case.scope and self._is_at(one.place, found)
        ]:
            return TestState.FAILED, same
        if self.did_not_load(case, found):
            return TestState.NOT_RUN, []
        if found.absent:
            return TestState.ABSENT, []
        state = self._inside(case, found)
        places = (self.results.listed | self.results.clean | self.results.unfailed) - {EVERYWHERE}
        if not self.framework.sets_up_after_loading and any(
            self._is_in(Case(one), case, found) for one in places
        ):
            return TestState.PASSED, []
        return state or (TestState.SKIPPED if self._skipped_around(case, found) else TestState.NOT_RUN), []

    def _unmentioned(self, case: Case, found: TestLocation) -> TestState:
        if found.absent:
            return TestState.ABSENT
        if self.did_not_load(case, found):
            return TestState.NOT_RUN
        marked = (self.layout.skips(read_source(self.tree / path), case.name) for path in found.files)
        if found.written and (self.exit_code == 0 or self.results.states) and all(marked):
            return TestState.SKIPPED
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
        """What failed as a whole before its tests could run."""
        early = (test for test in self.results.failed if self.results.phases.get(test, LOAD) in (LOAD, SETUP))
        return {case for test in early if not (case := self._cases[test]).name}

    @cached_property
    def _failed(self) -> set[Case]:
        return {self._cases[test] for test in self.results.failed}

    @cached_property
    def _skipped(self) -> dict[str, Case]:
        skipped = (test for test, state in self.results.states.items() if state is TestState.SKIPPED)
        return {test: self._cases[test] for test in skipped if self._trusted(test) is TestState.SKIPPED}
