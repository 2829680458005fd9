"""Care taken before blaming the commit that adds a test."""

from dataclasses import replace

from firstbad.conclusions import Found
from firstbad.hunt.runs import evidence
from firstbad.hunt.runs.session import Session
from firstbad.hunt.runs.target import Target
from firstbad.judges.tests import TestJudge
from firstbad.model import Failure, Outcome, Phase, TestState
from firstbad.sandbox.runner import Reuse


def added_by(session: Session, target: Target, found: Found) -> tuple[str, ...]:
    """The tests that fail at the culprit, when none of them exists at its parent."""
    failing = set(evidence.hunted_tests(session.runs_at(found.culprit)))
    absent = set(evidence.hunted_tests(session.runs_at(found.parent), TestState.ABSENT))
    return tuple(test for test in target.failure.tests if test in failing) if failing <= absent else ()


def earlier_names(session: Session, target: Target, found: Found) -> tuple[str, ...]:
    """Failures at the parent that are gone from the culprit's source: the same tests, for all we know."""
    anything = replace(
        target, failure=Failure(runner=target.failure.runner, step=target.failure.step)
    ).narrowing(False)
    session.run(anything, found.parent, Phase.SEARCH, Reuse.SAME_COMMIT)
    failed = (test for seen in session.runs_at(found.parent) for test in seen.verdict.failed)
    unknown = [test for test in dict.fromkeys(failed) if test not in target.failure.tests]
    judge = session.judge(anything)
    assert isinstance(judge, TestJudge)
    return tuple(test for test in unknown if not judge.exists(test, found.culprit))


def fails_only_alone(session: Session, target: Target, found: Found) -> bool:
    """A test that is absent at the good end has never shown that it can pass by itself."""
    if not target.narrowed:
        return False
    return (
        session.run(target.narrowing(False), found.culprit, Phase.SEARCH, Reuse.SAME_COMMIT).outcome
        is Outcome.PASS
    )
