"""The user's own command must flip at the culprit. A test may do one thing alone, and another among the others."""

from collections.abc import Sequence
from dataclasses import replace

from firstbad.explain.files import is_test
from firstbad.git import history
from firstbad.hunt.runs import evidence
from firstbad.hunt.runs.session import Session
from firstbad.hunt.runs.target import Target
from firstbad.judges.settings import ByTests
from firstbad.model import Observation, Outcome, Phase, TestState
from firstbad.sandbox.run_request import Reuse
from firstbad.search.line import Flip

MAX_LATER = 4


def whole_run(session: Session, target: Target, sha: str, stop_early: bool = False) -> Observation:
    """One that went on after a failure, so that it names every failing test; or those up to the hunted ones."""
    left_out = session.steps_left_out(target, sha, Phase.CONFIRM)
    for seen in reversed(session.runs_at(sha)):
        hunted_these = seen.verdict.tests.keys() >= set(target.failure.tests)
        same_steps = seen.key and seen.key.own_workflows == target.own_workflows
        same_steps = same_steps and seen.left_out in ((), left_out)
        on_another_install = seen.phase is Phase.SEARCH and seen.warm
        is_partial = seen.verdict.narrowed or (seen.verdict.stopped_early and not stop_early)
        if hunted_these and same_steps and not (is_partial or on_another_install):
            return seen
    whole = target.narrowing(False)
    # A shared teardown's error falls on whichever test is last.
    if stop_early and isinstance(whole.judge, ByTests) and not (target.others or target.failure.in_teardown):
        whole = replace(whole, judge=replace(whole.judge, stop_early=True))
    return session.run(whole, sha, Phase.CONFIRM, Reuse.SAME_COMMIT)


def flips_whole(session: Session, target: Target, flip: Flip, tests: Sequence[str]) -> bool:
    alone = [
        seen
        for seen in session.runs_at(flip.failing)
        if seen.verdict.narrowed and seen.outcome is Outcome.FAIL
    ]
    if not (target.narrowed and alone):
        return True
    if flip.failing != target.bad:  # There, CI's run or our first has shown it.
        whole = _with_all_tests(session, target, flip)
        tests = [test for test in tests if evidence.fails_alike(whole, alone[-1], test)]
    assert target.good
    # Another test may have made the hunted ones fail before they failed alone.
    if tests and target.finds_fix:
        states = whole_run(session, target, flip.passing).verdict.tests
        return all(states.get(test) is TestState.PASSED for test in tests)
    if tests and tests_changed(session, target, target.good, flip.passing):
        return not set(tests) <= set(evidence.hunted_tests([whole_run(session, target, flip.passing, True)]))
    return bool(tests)


def _with_all_tests(session: Session, target: Target, flip: Flip) -> Observation:
    """The whole run at the failing commit; or, if files of tests do not load there, at the next where they do."""
    first = whole_run(session, target, flip.failing, True)
    if target.finds_fix or not evidence.lacks_tests(session, target, first):
        return first
    later = session.graph(target).line(flip.failing, target.bad)[1:-1][:MAX_LATER]
    runs = (whole_run(session, target, sha, True) for sha in later)
    loaded = next((seen for seen in runs if not evidence.lacks_tests(session, target, seen)), None)
    return loaded if loaded and loaded.outcome is Outcome.PASS else first


def tests_changed(session: Session, target: Target, older: str, newer: str) -> bool:
    own = {test.partition("::")[0] for test in target.failure.tests}
    changes = history.changes(session.store, older, newer, renames=False)
    return any(change.path in own or is_test(change.path) for change in changes)
