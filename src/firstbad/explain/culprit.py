"""From the commit to the line. Whatever goes wrong here, the confirmed result stands."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Protocol

from firstbad.ecosystems.dependency_files import is_lock_file
from firstbad.errors import Stopped
from firstbad.explain.blast_radius.collect import blast_radius
from firstbad.explain.blast_radius.ranking import ranked
from firstbad.explain.bumps.hunks import hunks_of_proved
from firstbad.explain.bumps.listing import bumps
from firstbad.explain.bumps.naming import name_packages
from firstbad.explain.bumps.runs import PackageRuns
from firstbad.explain.files import FileRole, is_test, role
from firstbad.explain.hunks.patch import Patch, RawHunk
from firstbad.explain.hunks.search import HunkSearch
from firstbad.git import history, patches
from firstbad.git.repo import Repo
from firstbad.model import Commit, Failure, Observation, Outcome, Phase, Status, TestState, short
from firstbad.report.messages import blast_radius as reasons
from firstbad.report.messages import explaining as messages
from firstbad.report.messages.explaining import Activity
from firstbad.report.messages.next_steps import next_steps
from firstbad.result import BlastItem, Result, Revert


class Runs(PackageRuns, Protocol):
    """What explaining needs of a search. Its runs have the phase `explain`; a limit raises `Stopped`."""

    @property
    def observations(self) -> Sequence[Observation]:
        """All runs so far."""

    @property
    def failure(self) -> Failure: ...

    @property
    def by_tests(self) -> bool:
        """The judge goes by tests or exit codes, not by a number or a picture."""

    def run(self, sha: str, warm: bool = False) -> Observation:
        """With the search's own judge. `warm` allows the install of an earlier run."""

    def run_whole(self, sha: str, failure: Failure, ids_at: str) -> Observation:
        """Not narrowed, and judged by the tests of `failure`, whose ids are those at the commit `ids_at`."""


def add_blast_radius(store: Repo, result: Result) -> Result:
    """Add what needs no runs: the blast radius and the dependencies that moved."""
    if result.status is not Status.FOUND or not (result.culprit and result.parent and result.bad):
        return result
    try:
        found = blast_radius(store, result.culprit, result.parent.sha, result.bad.sha)
    except Exception as error:
        return replace(result, notes=(*result.notes, reasons.failed(error)))
    return replace(result, blast_radius=found.items, bumps=found.bumps, notes=result.notes + found.notes)


def explain(store: Repo, result: Result, runs: Runs) -> Result:
    """Add the revert check, the hunks at fault and other broken tests, within the limits.

    The first of `result.next_steps` must be the general advice. Advice that fits this culprit replaces it.
    """
    if result.status is not Status.FOUND or not (result.culprit and result.parent and result.bad):
        return result
    explanation = _Explanation(store, runs, result, result.culprit, result.parent.sha, result.bad.sha)
    for activity, step in explanation.steps():
        try:
            step()
        except Stopped as limit:
            explanation.stopped = True
            explanation.note(messages.stopped(limit, activity))
        except Exception as error:
            explanation.note(messages.failed(error, activity))
    return explanation.result


class _Explanation:
    """Each step writes what it learns to `result` at once, so a stop loses nothing."""

    def __init__(
        self, store: Repo, runs: Runs, result: Result, culprit: Commit, parent: str, bad: str
    ) -> None:
        self.store, self.runs, self.result = store, runs, result
        self.culprit, self.parent, self.bad = culprit, parent, bad
        self.by_tests = bool(result.tests) and runs.by_tests
        self.stopped = False
        failed = [
            seen for seen in runs.observations if (seen.sha, seen.outcome) == (culprit.sha, Outcome.FAIL)
        ]
        self.at_culprit = [seen for seen in failed if seen.phase is Phase.CONFIRM] or failed
        self.one_run_decides = bool(failed) and _is_deterministic(result)

    def steps(self) -> Iterator[tuple[Activity, Callable[[], None]]]:
        yield Activity.REVERT, self.try_revert
        if self.one_run_decides and not self.stopped:
            yield Activity.PACKAGES, self.find_packages
        if self.one_run_decides and not self.stopped:
            yield Activity.HUNKS, self.find_hunks
        if self.one_run_decides and self.by_tests and not self.stopped:
            yield Activity.OTHER_TESTS, self.find_also_broken
        conflicts = self.result.revert is not None and not self.result.revert.applies
        if (
            self.one_run_decides or conflicts
        ) and self.culprit.id is None:  # Others have advice of their own.
            yield Activity.NEXT_STEPS, self.choose_next_steps

    def update(self, **fields: Any) -> None:
        self.result = replace(self.result, **fields)

    def note(self, text: str) -> None:
        self.update(notes=(*self.result.notes, text))

    def try_revert(self) -> None:
        reverted = patches.revert(self.store, self.culprit.sha, self.parent, self.bad)
        self.update(revert=Revert(reverted is not None, None))
        if not (reverted and self.one_run_decides):
            return
        runs = self.runs
        runs.message(messages.trying_revert(self.bad))
        # The whole check, since later commits may rely on what the culprit added.
        seen = runs.run_whole(reverted, runs.failure, self.bad) if self.by_tests else runs.run(reverted)
        outcome = seen.outcome
        if self.by_tests and (broken := self._not_failing_at_bad(seen.verdict.failed)):
            outcome = Outcome.FAIL
            self.note(messages.revert_breaks(broken))
        elif outcome is Outcome.PASS and {TestState.ABSENT, TestState.SKIPPED} & {
            *seen.verdict.tests.values()
        }:
            self.note(messages.REVERT_REMOVES_TEST)
        if outcome is Outcome.PASS and seen.verdict.failed:
            self.note(messages.revert_leaves(seen.verdict.failed))
        self.update(revert=Revert(True, outcome))

    def _not_failing_at_bad(self, tests: Sequence[str]) -> list[str]:
        at_bad = [seen.verdict for seen in self.runs.observations if seen.sha == self.bad]
        known = {test for verdict in at_bad for test in (*verdict.failed, *verdict.tests)}
        if not known.issuperset(tests) and not self._earlier_whole_run(self.bad):  # They may fail unseen.
            known.update(self.runs.run_whole(self.bad, self.runs.failure, self.bad).verdict.failed)
        return [test for test in tests if test not in known]

    def find_packages(self) -> None:
        self.result = name_packages(self.store, self.result, self.runs, self.at_culprit)

    def find_hunks(self) -> None:
        patch = Patch(self.store, self.parent, self.culprit.sha)
        if found := hunks_of_proved(patch, self.result.bumps, self.at_culprit, self.runs.run):
            self._keep(patch, found, is_all=False)
            return
        search = HunkSearch(patch, self.at_culprit, self.runs.run)
        if len(search.groups) > 1:
            self.runs.message(messages.searching_hunks(len(search.groups)))
        try:
            search.search()
        finally:
            if search.note:
                self.note(search.note)
            if search.found:
                self._keep(patch, search.found, len(search.found) == sum(map(len, search.groups)))

    def _keep(self, patch: Patch, found: list[RawHunk], is_all: bool) -> None:
        hunks = sorted(patch.shown(found), key=lambda hunk: (is_test(hunk.path), is_lock_file(hunk.path)))
        moved = bumps(self.store, patches.file_changes(self.store, self.parent, patch.commit(found)))
        proved = tuple(bump for bump in self.result.bumps if bump.proved)
        self.update(hunks=tuple(hunks), bumps=self.result.bumps if proved else moved)
        if not is_all:
            at_fault = {hunk.path for hunk in hunks} | {bump.package for bump in proved or moved}
            self.update(
                blast_radius=blast_radius(self.store, self.culprit, self.parent, self.bad, at_fault).items
            )

    def find_also_broken(self) -> None:
        culprit = self.culprit.sha
        # A known runner is made to go on after a failure.
        any_failure = Failure(runner=self.runs.failure.runner)
        whole = self._earlier_whole_run(culprit) or self._run_whole(culprit, any_failure)
        hunted = {test for seen in self.at_culprit for test in seen.verdict.tests}.union(self.result.tests)
        before = self._earlier_whole_run(self.parent)
        known = hunted.union(before.verdict.failed if before else ())
        if others := tuple(test for test in whole.verdict.failed if test not in known):
            # Not failing at the parent is not enough: the test may be new, or skipped there.
            states = self._run_whole(self.parent, Failure(others, whole.verdict.runner)).verdict.tests
            broken = (test for test in others if states.get(test) is TestState.PASSED)
            items = (BlastItem("also_broken", test, reasons.ALSO_BROKEN) for test in broken)
            self.update(blast_radius=ranked([*items, *self.result.blast_radius]))

    def _earlier_whole_run(self, sha: str) -> Observation | None:
        """The first runs at the bad end are the user's command as typed, which may stop at one failure."""
        for seen in self.runs.observations:
            as_typed = seen.phase is Phase.ANCHOR and seen.outcome is Outcome.FAIL
            partial = as_typed or seen.verdict.narrowed or seen.outcome is Outcome.SKIP
            if seen.sha == sha and not seen.warm and not partial:
                return seen
        return None

    def _run_whole(self, sha: str, failure: Failure) -> Observation:
        self.runs.message(messages.running_whole(sha))
        return self.runs.run_whole(sha, failure, self.culprit.sha)

    def choose_next_steps(self) -> None:
        result = self.result
        parents = history.parents_of(self.store, self.culprit.sha)
        side = f"-m {parents.index(self.parent) + 1} " if parents[1:] and self.parent in parents else ""
        changed = (item.target for item in result.blast_radius if item.kind == "changed")
        steps = next_steps(
            result,
            revert_command=f"git revert {side}{short(self.culprit.sha)}",
            code=[hunk.path for hunk in result.hunks if not is_test(hunk.path)],
            only_dependencies={role(hunk.path) for hunk in result.hunks} == {FileRole.DEPENDENCY},
            migrations=[path for path in changed if role(path) is FileRole.MIGRATION],
        )
        self.update(next_steps=(*steps, *result.next_steps[1:]))


def _is_deterministic(result: Result) -> bool:
    """Not so for a person, a flaky test, or a number with noise in it."""
    metric = result.metric
    exact = metric is None or (len({*metric.before.values, *metric.after.values}) == 2 and not result.more)
    return result.judged_by == "command" and result.odds is None and exact
