"""From the commit to the line. Whatever goes wrong here, the confirmed result stands."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from firstbad.ecosystems.dependency_files import is_lock_file
from firstbad.explain import dependencies
from firstbad.explain.blast import blast_radius, cause, led_by, ranked
from firstbad.explain.files import is_test
from firstbad.explain.guilty import HunkSearch
from firstbad.explain.pieces import Piece, Pieces
from firstbad.explain.route import fix_route
from firstbad.git import history, patches
from firstbad.hunt.answers import listed
from firstbad.hunt.session import Session, Stopped
from firstbad.judges.tests import TestJudge
from firstbad.model import Commit, Failure, Observation, Outcome, Phase, Status, TestState, short
from firstbad.result import BlastItem, Result, Revert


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
    for what, step in inquiry.steps():
        try:
            step()
        except Stopped as reason:
            inquiry.stopped = True
            inquiry.note(f"{reason} while {what}. The culprit stands, and `--resume` goes on from there.")
        except Exception as error:
            inquiry.note(f"An error came up while {what} ({cause(error)}).")
    return inquiry.result


def _noted(result: Result, *notes: str) -> Result:
    return replace(result, notes=result.notes + notes)


def _distance(item: BlastItem, guilty: set[str]) -> int:
    """The guilty files come first, then what is listed because of them."""
    return 0 if item.target in guilty else 2 if guilty.isdisjoint(item.reason.split("`")[1::2]) else 1


class Inquiry:
    """Each step writes what it learns to `result` at once, so a stop loses nothing."""

    def __init__(
        self, session: Session, result: Result, culprit: Commit, parent: Commit, bad: Commit
    ) -> None:
        self.session, self.result = session, result
        self.culprit, self.parent, self.bad = culprit.sha, parent.sha, bad.sha
        self.is_turn = culprit.id is not None
        self.by_tests = bool(result.tests) and session.own_judge is None
        self.stopped = False
        failed = [it for it in session.observations if it.sha == culprit.sha and it.outcome is Outcome.FAIL]
        self.at_culprit = [seen for seen in failed if seen.phase is Phase.CONFIRM] or failed

    def steps(self) -> Iterator[tuple[str, Callable[[], None]]]:
        yield "trying a revert", self.try_revert
        if self.one_run_decides and not self.stopped:
            yield "looking for the guilty hunks", self.find_hunks
        if self.one_run_decides and self.by_tests and not self.stopped:
            yield "looking for other broken tests", self.find_also_broken
        conflicts = self.result.revert is not None and not self.result.revert.applies
        if (self.one_run_decides or conflicts) and not self.is_turn:  # Others have advice of their own.
            yield "choosing the fix route", self.choose_route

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
        if not (reverted and self.one_run_decides):
            return
        session = self.session
        session.listener.message(f"Trying {short(self.bad)} with the culprit reverted.")
        # The whole check, since later commits may rely on what the culprit added.
        judge = session.test_judge(session.failure, narrow=False) if self.by_tests else None
        seen = session.run(reverted, Phase.EXPLAIN, judge=judge)
        outcome = seen.outcome
        if self.by_tests and (broken := self._newly_failing(seen)):
            outcome = Outcome.FAIL
            self.note(f"The revert breaks {listed(broken)}.")
        elif outcome is Outcome.PASS and TestState.ABSENT in seen.verdict.tests.values():
            self.note("The revert also removes a failing test, which the culprit added.")
        if outcome is Outcome.PASS and seen.verdict.failed:
            self.note(f"The revert does not mend {listed(seen.verdict.failed)}.")
        self.result = replace(self.result, revert=Revert(True, outcome))

    def _newly_failing(self, reverted: Observation) -> list[str]:
        session = self.session
        at_bad = [seen.verdict for seen in session.observations if seen.sha == self.bad]
        known = {test for verdict in at_bad for test in (*verdict.failed, *verdict.tests)}
        if known.issuperset(reverted.verdict.failed):
            return []
        if not self._whole_run(self.bad):  # They may fail there too, unseen.
            judge = session.test_judge(session.failure, narrow=False)
            known.update(session.run(self.bad, Phase.EXPLAIN, judge=judge).verdict.failed)
        return [test for test in reverted.verdict.failed if test not in known]

    def find_hunks(self) -> None:
        session = self.session
        pieces = Pieces(session.store, self.parent, self.culprit)
        search = HunkSearch(
            pieces, self.at_culprit, lambda sha, warm: session.run(sha, Phase.EXPLAIN, warm=warm)
        )
        if len(search.units) > 1:
            session.listener.message(f"Looking for the guilty among {len(search.units):,} hunks.")
        try:
            search.search()
        finally:
            if search.note:
                self.note(search.note)
            if search.guilty:
                self._keep(pieces, search.guilty)

    def _keep(self, pieces: Pieces, chosen: list[Piece]) -> None:
        hunks = sorted(pieces.hunks(chosen), key=lambda hunk: (is_test(hunk.path), is_lock_file(hunk.path)))
        store = self.session.store
        bumps = dependencies.bumps(store, patches.file_changes(store, self.parent, pieces.commit(chosen)))
        guilty = {hunk.path for hunk in hunks} | {bump.package for bump in bumps}
        changes = list(dict.fromkeys(piece.change for piece in chosen))
        items = list(self.result.blast_radius)
        if len(changes) < len(pieces.changes):
            items = led_by(store, self.culprit, changes, items)
        items.sort(key=lambda item: _distance(item, guilty))
        self.result = replace(
            self.result, hunks=tuple(hunks), bumps=tuple(bumps), blast_radius=tuple(ranked(items))
        )

    def find_also_broken(self) -> None:
        # A known runner is made to go on after a failure.
        anything = Failure(runner=self.session.failure.runner)
        whole = self._whole_run(self.culprit) or self._run_whole(self.culprit, anything)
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
        """The first runs at the bad end are the user's command as typed, which may stop at one failure."""
        for seen in self.session.observations:
            as_typed = seen.phase is Phase.ANCHOR and seen.outcome is Outcome.FAIL
            partial = as_typed or seen.verdict.narrowed or seen.outcome is Outcome.SKIP
            if seen.sha == sha and not seen.warm and not partial:
                return seen
        return None

    def _run_whole(self, sha: str, failure: Failure) -> Observation:
        self.session.listener.message(f"Running the whole check at {short(sha)}, for other broken tests.")
        # The ids are the culprit's.
        judge = TestJudge(self.session.store, self.culprit, failure, narrow=False)
        return self.session.run(sha, Phase.EXPLAIN, judge=judge)

    def choose_route(self) -> None:
        """It takes the place of the first next step, which is general advice."""
        parents = history.parents_of(self.session.store, self.culprit)
        side = f"-m {parents.index(self.parent) + 1} " if parents[1:] and self.parent in parents else ""
        route = fix_route(self.result, f"git revert {side}{short(self.culprit)}")
        self.result = replace(self.result, next_steps=(*route, *self.result.next_steps[1:]))
