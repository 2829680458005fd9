"""The first runs of the bad end, which try how little of the check still shows the failure."""

from dataclasses import replace

from firstbad.frameworks import read_symptoms
from firstbad.hunt.modes import failure
from firstbad.hunt.proof.ci_log import is_as_logged
from firstbad.hunt.runs import evidence
from firstbad.hunt.runs.session import Session
from firstbad.hunt.runs.target import Target
from firstbad.model import Observation, Outcome, Phase
from firstbad.report.messages.proof import only_in_ci
from firstbad.sandbox.run_request import Reuse


def try_logged_tests(session: Session, target: Target) -> tuple[Target, bool]:
    """When CI's log names the failing tests, neither the whole suite nor the earlier checks need run here."""
    hints = session.request.hints
    logged = failure.logged_failure(hints)
    tests = failure.asked_for(logged.tests, hints.tests)
    if not tests:
        return target, False
    target = replace(target, failure=logged).hunting_first_of(tests).narrowing(True)
    target, seen = _first_run(session, target.leaving_out_steps(True))
    failed, in_ci = evidence.hunted_tests([seen]), read_symptoms(hints.log)
    if seen.outcome is not Outcome.FAIL or not failed:
        return target, False
    for test in failed:  # Alone, a test may fail for a reason of its own.
        kinds = {symptoms[test].kind for symptoms in (in_ci, seen.verdict.symptoms) if test in symptoms}
        if len(kinds - {""}) > 1:
            return target, False
    if (seen.left_out or seen.overlapped) and not is_as_logged(session, seen, failed):
        return target, False
    if passed := [test for test in target.failure.tests if test not in failed]:
        session.note(only_in_ci(passed))
    shown = replace(logged, in_teardown=failure.in_teardown(seen), symptoms=failure.symptoms(target, seen))
    target = replace(target, failure=replace(shown, tests=failed, step=seen.step))
    return try_fewer_steps(session, target.narrowing(bool(seen.verdict.narrowed)), seen), True


def first_whole_run(session: Session, target: Target) -> tuple[Target, Observation]:
    """Where there is a log to compare with, it goes without the earlier checks if it can."""
    has_log = bool(session.request.hints.log.strip())
    if not (has_log and session.runs_at(target.bad)):
        target, seen = _first_run(session, target.leaving_out_steps(has_log))
        took_shortcut = has_log and (seen.left_out or seen.overlapped)
        if not took_shortcut or is_as_logged(session, seen, seen.verdict.failed):
            return target, seen
    target = target.leaving_out_steps(False)
    return target, session.run(target, target.bad, Phase.ANCHOR)


def _first_run(session: Session, target: Target) -> tuple[Target, Observation]:
    """The good end is installed alongside. With several jobs it runs twice, to show that runs may overlap."""
    width = session.most_at_once(target)
    target = target.leaving_out_steps(bool(session.steps_left_out(target, target.bad, Phase.ANCHOR)))
    if target.good and width > target.shortcuts.width:
        runs = [(sha, Reuse.NOTHING) for sha in (target.good, target.good, target.bad)]
        *good, bad = session.run_all(target.overlapping(width), runs, Phase.ANCHOR)
        if all(seen.outcome is Outcome.PASS for seen in good):
            return target.overlapping(width), bad
    # Which steps its install should have is not known yet.
    waits = session.earlier_checks(target) and not target.shortcuts.leaves_out_steps
    return target, session.run(target, target.bad, Phase.ANCHOR, beside=None if waits else target.good)


def try_fewer_steps(session: Session, target: Target, first: Observation) -> Target:
    """The job's earlier checks are left out once the failure has shown without them."""
    fewer = target.leaving_out_steps(True)
    if not (steps := session.earlier_checks(target)) or first.left_out == steps:
        return target
    tried = next((seen for seen in session.runs_at(target.bad) if seen.left_out == steps), None)
    tried = tried or session.run(
        fewer.narrowing(True), target.bad, Phase.ANCHOR, Reuse.SAME_COMMIT, target.good
    )
    return target.leaving_out_steps(evidence.shows_the_same(first, tried, target.failure.tests))
