"""From the commit to the line. Whatever goes wrong here, the confirmed result stands."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from firstbad.explain import dependencies, likeness
from firstbad.explain.blast import blast_radius, cause, ranked
from firstbad.explain.files import is_test
from firstbad.explain.pieces import Piece, Pieces, Unit
from firstbad.explain.reduction import Parts, Reduction
from firstbad.explain.route import fix_route
from firstbad.git import patches
from firstbad.hunt.session import Session, Stopped
from firstbad.model import Commit, Failure, Observation, Outcome, Phase, Status, TestState, counted, short
from firstbad.probe.judging.tests import TestJudge
from firstbad.result import BlastItem, Result, Revert, Step

MOST_HUNKS = 20  # An unfinished search that still has more has explained nothing.


def survey(session: Session, result: Result) -> Result:
    """Add what needs no runs: the blast radius and the dependencies that moved."""
    if result.status is not Status.FOUND or not (result.culprit and result.parent and result.bad):
        return result
    bad = result.bad.sha if result.culprit.id is None else None
    try:
        found = blast_radius(session.store, result.culprit.sha, result.parent.sha, bad)
    except Exception as error:
        return _noted(result, f"The blast radius could not be worked out ({cause(error)}).")
    return _noted(replace(result, blast_radius=tuple(found.items), bumps=tuple(found.bumps)), *found.notes)


def explain(session: Session, result: Result) -> Result:
    """Add the revert check, the guilty hunks, other broken tests and the fix route, within the budget."""
    if result.status is not Status.FOUND or not (result.culprit and result.parent and result.bad):
        return result
    inquiry = Inquiry(session, result, result.culprit, result.parent, result.bad)
    known = len(session.observations)
    for what, step in inquiry.steps():
        try:
            step()
        except Stopped:
            inquiry.note(
                f"The search stopped while {what}. The culprit stands; `--resume` goes on from there."
            )
            break
        except Exception as error:
            inquiry.note(f"An error came up while {what} ({cause(error)}).")
    runs = tuple(map(Step.of, session.observations[known:]))
    return replace(inquiry.routed(), steps=result.steps + runs)


def _noted(result: Result, *notes: str) -> Result:
    return replace(result, notes=result.notes + notes)


class Inquiry:
    """Each step writes what it learns to `result` at once, so a stop loses nothing."""

    def __init__(
        self, session: Session, result: Result, culprit: Commit, parent: Commit, bad: Commit
    ) -> None:
        self.session, self.result = session, result
        self.culprit, self.parent, self.bad = culprit.sha, parent.sha, bad.sha
        self.is_turn = culprit.id is not None
        self.at_culprit = [
            seen for seen in session.observations if seen.sha == culprit.sha and seen.outcome is Outcome.FAIL
        ]

    def steps(self) -> Iterator[tuple[str, Callable[[], None]]]:
        yield "trying a revert", self.try_revert
        if self.one_run_decides:
            yield "looking for the guilty hunks", self.find_hunks
        if self.one_run_decides and self.result.tests and not self.result.metric:
            yield "looking for other broken tests", self.find_also_broken

    @property
    def one_run_decides(self) -> bool:
        """Not so for a person, a flaky test, or a number with noise in it."""
        result, metric = self.result, self.result.metric
        exact = metric is None or (
            len({*metric.before.values, *metric.after.values}) == 2 and not result.more
        )
        return result.judged_by == "command" and result.odds is None and exact and bool(self.at_culprit)

    def note(self, text: str) -> None:
        self.result = _noted(self.result, text)

    def try_revert(self) -> None:
        reverted = patches.revert(self.session.store, self.culprit, self.parent, self.bad)
        self.result = replace(self.result, revert=Revert(reverted is not None, None))
        if reverted and self.one_run_decides:
            self.session.listener.message(f"Trying {short(self.bad)} with the culprit reverted.")
            seen = self.session.run(reverted, Phase.EXPLAIN)
            self.result = replace(self.result, revert=Revert(True, seen.outcome))
            if seen.outcome is Outcome.PASS and TestState.ABSENT in seen.verdict.tests.values():
                self.note("The revert also removes a failing test, which the culprit added.")

    def find_hunks(self) -> None:
        pieces = Pieces(self.session.store, self.parent, self.culprit)
        units = pieces.units()
        if len(units) <= 1:
            self._keep(pieces, [piece for unit in units for piece in unit])
            return
        self.session.listener.message(f"Looking for the guilty among {counted(len(units), 'hunk')}.")
        for warm in (True, False):
            known = len(self.session.observations)
            reduction = Reduction(len(units), partial(self._try, pieces, units, warm))
            try:
                reduction.run()
            except Stopped:
                if not self._reused_install(known):
                    self._keep_best(pieces, units, reduction)
                raise
            reduced = len(reduction.best) < len(units)
            # A reused install may hold another commit's code, so only a fresh run proves a set.
            if (
                self._try(pieces, units, False, reduction.best) is Outcome.FAIL
                if reduced
                else not self._reused_install(known)
            ):
                self._keep_best(pieces, units, reduction)
                return
            if not self._reused_install(known):
                break
        self.note("No hunks are named: those that failed once did not fail again.")

    def _reused_install(self, since: int) -> bool:
        return any(seen.warm for seen in self.session.observations[since:])

    def _try(self, pieces: Pieces, units: list[Unit], warm: bool, parts: Parts) -> Outcome:
        seen = self.session.run(pieces.commit(_chosen(units, parts)), Phase.EXPLAIN, warm=warm)
        return likeness.outcome(seen, self.at_culprit)

    def _keep_best(self, pieces: Pieces, units: list[Unit], reduction: Reduction) -> None:
        left = len(reduction.best)
        if reduction.finished or left < min(len(units), MOST_HUNKS):
            self._keep(pieces, _chosen(units, reduction.best))
        if not reduction.finished and left < len(units):
            self.note(f"{left:,} of the culprit's {len(units):,} hunks fail together; fewer may be enough.")
        elif not reduction.finished:
            self.note(f"No part of the culprit's {len(units):,} hunks was seen to fail without the rest.")

    def _keep(self, pieces: Pieces, chosen: list[Piece]) -> None:
        hunks = sorted(pieces.hunks(chosen), key=lambda hunk: is_test(hunk.path))
        store = self.session.store
        bumps = dependencies.bumps(store, patches.file_changes(store, self.parent, pieces.commit(chosen)))
        guilty = {hunk.path for hunk in hunks} | {bump.package for bump in bumps}
        items = sorted(self.result.blast_radius, key=lambda item: item.target not in guilty)
        self.result = replace(
            self.result, hunks=tuple(hunks), bumps=tuple(bumps), blast_radius=tuple(ranked(items))
        )

    def find_also_broken(self) -> None:
        whole = self._whole_run(self.culprit) or self._run_whole(self.culprit, Failure())
        hunted = {test for seen in self.at_culprit for test in seen.verdict.tests}.union(self.result.tests)
        before = self._whole_run(self.parent)
        excused = hunted.union(before.verdict.failed if before else ())
        others = tuple(test for test in whole.verdict.failed if test not in excused)
        if others:
            # Not failing at the parent is not enough: the test may be new, or skipped there.
            states = self._run_whole(self.parent, Failure(others, whole.verdict.runner)).verdict.tests
            broken = [
                BlastItem("also_broken", test, "passes at the parent and fails at the culprit")
                for test in others
                if states.get(test) is TestState.PASSED
            ]
            self.result = replace(
                self.result, blast_radius=tuple(ranked([*broken, *self.result.blast_radius]))
            )

    def _whole_run(self, sha: str) -> Observation | None:
        runs = (seen for seen in self.session.observations if seen.sha == sha and not seen.warm)
        return next(
            (seen for seen in runs if not seen.verdict.narrowed and seen.outcome is not Outcome.SKIP), None
        )

    def _run_whole(self, sha: str, failure: Failure) -> Observation:
        self.session.listener.message(f"Running the whole check at {short(sha)}, for other broken tests.")
        judge = TestJudge(self.session.store, self.culprit, failure, narrow=False)
        return self.session.run(sha, Phase.EXPLAIN, judge=judge)

    def routed(self) -> Result:
        """A turn keeps its own next steps, which say how to rewind."""
        result = self.result
        if self.is_turn or (result.revert is None and not result.hunks):
            return result
        parents = self.session.store.text("rev-parse", f"{self.culprit}^@").split()
        mainline = (
            f"-m {parents.index(self.parent) + 1} " if len(parents) > 1 and self.parent in parents else ""
        )
        route = fix_route(result, f"git revert {mainline}{short(self.culprit)}")
        return replace(result, next_steps=(*route, *result.next_steps[1:]))


def _chosen(units: list[Unit], parts: Parts) -> list[Piece]:
    return [piece for part in sorted(parts) for piece in units[part]]
