"""The user's own command must fail at the culprit. A test may fail alone, and pass among the others."""

from collections.abc import Sequence

from firstbad.hunt.runs import evidence
from firstbad.hunt.runs.session import Session
from firstbad.hunt.runs.target import Target
from firstbad.model import Observation, Outcome, Phase
from firstbad.sandbox.runner import Reuse


def whole_run(session: Session, target: Target, sha: str) -> Observation:
    """One that went on after a failure, so that it names every failing test."""
    for seen in reversed(session.runs_at(sha)):
        hunted_these = seen.verdict.tests.keys() >= set(target.failure.tests)
        same_workflow = seen.key and seen.key.own_workflows == target.own_workflows
        on_another_install = seen.phase is Phase.SEARCH and seen.warm
        if hunted_these and same_workflow and not (seen.verdict.narrowed or on_another_install):
            return seen
    return session.run(target.narrowing(False), sha, Phase.CONFIRM, Reuse.SAME_COMMIT)


def fails_whole(session: Session, target: Target, sha: str, tests: Sequence[str]) -> bool:
    narrowed = [
        seen for seen in session.runs_at(sha) if seen.verdict.narrowed and seen.outcome is Outcome.FAIL
    ]
    if not (target.narrowed and narrowed) or sha == target.bad:  # CI's run or our first has shown it there.
        return True
    whole = whole_run(session, target, sha)
    return any(evidence.fails_alike(whole, narrowed[-1], test) for test in tests)
