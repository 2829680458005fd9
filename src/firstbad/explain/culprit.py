"""From the commit to the line. Whatever goes wrong here, the confirmed result stands."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Protocol

from firstbad.errors import Stopped
from firstbad.explain.blast_radius.collect import LARGEST_DIFF, Findings, blast_radius
from firstbad.explain.blast_radius.from_history import renamed_since
from firstbad.explain.blast_radius.ranking import ranked
from firstbad.explain.bumps.hunks import hunks_of_packages
from firstbad.explain.bumps.listing import bumps
from firstbad.explain.bumps.naming import name_packages
from firstbad.explain.bumps.runs import PackageRuns
from firstbad.explain.files import FileRole, is_test, role
from firstbad.explain.hunks.likelihood import FailingRun, Likelihood
from firstbad.explain.hunks.patch import Patch, RawHunk
from firstbad.explain.hunks.search import HunkSearch
from firstbad.explain.hunks.texts import HunkText
from firstbad.explain.own_tests import files_with_new_tests
from firstbad.git import history, patches
from firstbad.git.repo import Repo
from firstbad.judges.tracing import TRACEABLE
from firstbad.model import Commit, Failure, Observation, Outcome, Phase, Status, TestState, short
from firstbad.report.messages import blast_radius as reasons
from firstbad.report.messages import explaining as messages
from firstbad.report.messages.explaining import Activity
from firstbad.report.messages.next_steps import deliberate, next_steps
from firstbad.result import BlastItem, Bump, Hunk, Result, Revert, Step
from firstbad.sandbox.log_reading import last_output

MOST_CHANGES = 10
FEWEST_TRACED = 5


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

    @property
    def script(self) -> str:
        """The check's shell text, with its set-up."""

    def run(self, sha: str, warm: bool = False) -> Observation:
        """With the search's own judge. `warm` allows the install of an earlier run."""

    def run_whole(self, sha: str, failure: Failure, ids_at: str) -> Observation:
        """Not narrowed, and judged by the tests of `failure`, whose ids are those at the commit `ids_at`."""

    def run_tracing(self, sha: str, paths: Sequence[str]) -> Observation:
        """Its verdict also says what was executed of these files."""


def add_blast_radius(store: Repo, result: Result, script: str = "") -> Result:
    """Add what needs no runs: the likeliest hunks, the blast radius and the dependencies that moved."""
    if result.status is not Status.FOUND or not (result.culprit and result.parent and result.bad):
        return result
    culprit, parent, bad = result.culprit, result.parent.sha, result.bad.sha
    result = add_changes(store, result)
    try:
        found = blast_radius(store, culprit, parent, bad, _findings(result, result.confirmation, script))
    except Exception as error:
        return replace(result, notes=(*result.notes, reasons.failed(error)))
    return replace(result, blast_radius=found.items, bumps=found.bumps, notes=result.notes + found.notes)


def add_changes(store: Repo, result: Result) -> Result:
    """Add the likeliest hunks of a culprit or a fix."""
    with suppress(
        Exception
    ):  # Such as a file that a partial clone lacks. The blast radius makes a note of it.
        if result.culprit and result.parent:
            return _with_changes(Patch(store, result.parent.sha, result.culprit.sha), result)
    return result


def _with_changes(patch: Patch, result: Result) -> Result:
    groups = patch.groups() if len(patch.changes) <= LARGEST_DIFF else []
    hunks = [hunk for group in groups for hunk in group]
    # The confirming runs were those with and without a commit's only hunk.
    proved = hunks if len(hunks) == 1 else ()
    if result.direction == "fix":  # Its failing run was of the parent, whose lines have other numbers.
        shown = Likelihood(patch, hunks, FailingRun()).shown(hunks, proved, MOST_CHANGES)
        return replace(result, changes=tuple(shown))
    likelihood = Likelihood(patch, hunks, _failing_run(result))
    result = replace(result, changes=tuple(likelihood.shown(hunks, proved, MOST_CHANGES)))
    new_tests = files_with_new_tests(likelihood.texts.values(), result.tests)
    is_commit = result.culprit is not None and result.culprit.id is None
    if new_tests and result.tests and is_commit and _is_deterministic(result) and not result.metric:
        return replace(result, next_steps=(deliberate(result, new_tests[0]), *result.next_steps[1:]))
    return result


def _failing_run(result: Result) -> FailingRun:
    logs = (step.log for step in result.confirmation if step.outcome is Outcome.FAIL)
    return FailingRun(last_output(next(logs, "")), result.failure)


def _findings(result: Result, runs: Iterable[Step | Observation], script: str) -> Findings:
    code = [hunk for hunk in result.hunks if not is_test(hunk.path)]
    # Of a block that was only run whole, the hunks that nothing ties to the failure are no leads.
    likely = code[:1] + [hunk for hunk in code[1:3] if hunk.evidence or not hunk.decisive]
    hunks = [hunk for hunk in code if hunk.proved] or likely or result.hunks or result.changes[:1]
    packages = [bump for bump in result.bumps if bump.proved] or (result.bumps if result.hunks else ())
    outcomes = {run.sha: run.outcome for run in runs}
    outcomes |= {result.bad.sha: Outcome.FAIL} if result.bad else {}
    return Findings(
        hunks,
        {bump.package for bump in packages},
        "\n".join((*result.tests, result.failure)) if result.tests else "",
        outcomes if result.odds is None and result.metric is None else {},
        script,
    )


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
        self.packages: tuple[Bump, ...] = ()  # Those that runs have led to.
        self.texts: Iterable[HunkText] = ()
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
        self.result, self.packages = name_packages(self.store, self.result, self.runs, self.at_culprit)

    def find_hunks(self) -> None:
        patch, failing = Patch(self.store, self.parent, self.culprit.sha), _failing_run(self.result)
        if found := hunks_of_packages(patch, self.packages, self.at_culprit, self.runs.run):
            self._keep(patch, found, Likelihood(patch, found, failing).shown(found))
            return
        search = HunkSearch(patch, self.at_culprit, self.runs.run, self._traced(patch, failing))
        likelihood = search.likelihood
        self.texts = likelihood.texts.values()
        if len(search.groups) > 1:
            self.runs.message(messages.searching_hunks(len(search.groups)))
        try:
            search.search()
        finally:
            if search.note:
                self.note(search.note)
            if search.found:
                self._keep(patch, search.found, search.shown())
            else:
                self.update(changes=tuple(likelihood.shown(likelihood.texts, most=MOST_CHANGES)))
                self._rank_again()

    def _traced(self, patch: Patch, failing: FailingRun) -> FailingRun:
        """Among a few hunks, the run that it takes would save none."""
        paths = [change.path for change in patch.changes if change.path.endswith(TRACEABLE)][:LARGEST_DIFF]
        if not paths or len(patch.groups()) < FEWEST_TRACED:
            return failing
        self.runs.message(messages.tracing(self.culprit.sha))
        return replace(failing, executed=self.runs.run_tracing(self.culprit.sha, paths).verdict.executed)

    def _new_tests(self) -> list[str]:
        """Where the culprit adds tests, if they pass and the failing ones passed before."""
        observations, tests = self.runs.observations, self.result.tests
        before = {
            seen.verdict.tests.get(test) for seen in observations if seen.sha == self.parent for test in tests
        }
        if before & {TestState.ABSENT, TestState.SKIPPED}:
            return []
        failing = (
            test for seen in observations if seen.sha == self.culprit.sha for test in seen.verdict.failed
        )
        return files_with_new_tests(self.texts, [*tests, *failing])

    def _keep(self, patch: Patch, found: list[RawHunk], shown: list[Hunk]) -> None:
        if not self.packages:
            changes = patches.file_changes(self.store, self.parent, patch.commit(found))
            self.update(bumps=bumps(self.store, changes, self.runs.script))
        self.update(hunks=tuple(shown), changes=())
        self._rank_again()

    def _rank_again(self) -> None:
        # Only these runs hunted today's failure and nothing else.
        runs = (seen for seen in self.runs.observations if seen.phase in (Phase.CONFIRM, Phase.SEARCH))
        same = (seen for seen in runs if seen.verdict.tests.keys() == self.at_culprit[0].verdict.tests.keys())
        found = blast_radius(
            self.store, self.culprit, self.parent, self.bad, _findings(self.result, same, self.runs.script)
        )
        self.update(blast_radius=found.items)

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
            cut_short = seen.verdict.narrowed or seen.verdict.stopped_early
            partial = as_typed or cut_short or seen.verdict.executed or seen.outcome is Outcome.SKIP
            on_own_install = not seen.warm or seen.phase is not Phase.SEARCH
            if seen.sha == sha and on_own_install and not partial:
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
        code = [hunk.path for hunk in result.hunks if not is_test(hunk.path)]
        moved = renamed_since(self.store, self.culprit.sha, self.bad, code[:1])
        steps = next_steps(
            result,
            revert_command=f"git revert {side}{short(self.culprit.sha)}",
            code=[moved.get(path, path) for path in code],
            only_dependencies={role(hunk.path) for hunk in result.hunks} == {FileRole.DEPENDENCY},
            migrations=[path for path in changed if role(path) is FileRole.MIGRATION],
            new_tests=self._new_tests(),
            pin=result.next_steps[0] if self.packages else "",
        )
        self.update(next_steps=(*steps, *result.next_steps[1:]))


def _is_deterministic(result: Result) -> bool:
    """Not so for a person, a flaky test, or a number with noise in it."""
    metric = result.metric
    exact = metric is None or (len({*metric.before.values, *metric.after.values}) == 2 and not result.more)
    return result.judged_by == "command" and result.odds is None and exact
