"""Care taken before blaming the commit that adds a test."""

from firstbad.hunt import evidence
from firstbad.hunt.session import Session
from firstbad.model import Failure, Outcome, Phase, TestState
from firstbad.search.descent import Flip


def added_by(session: Session, flip: Flip) -> tuple[str, ...]:
    """The tests that fail at the culprit, when none of them exists at its parent."""
    failing = {
        test
        for seen in session.observations
        if seen.sha == flip.culprit
        for test in evidence.failing_tests(seen)
    }
    absent = {
        test
        for seen in session.observations
        if seen.sha == flip.parent
        for test, state in seen.verdict.tests.items()
        if state is TestState.ABSENT
    }
    return tuple(test for test in session.failure.tests if test in failing) if failing <= absent else ()


def earlier_names(session: Session, flip: Flip) -> tuple[str, ...]:
    """Failures at the parent that are gone from the culprit's source: the same tests, for all we know."""
    judge = session.test_judge(Failure(runner=session.failure.runner), narrow=False)
    seen = session.run(flip.parent, Phase.SEARCH, judge=judge, again=True)
    unknown = (test for test in seen.verdict.failed if test not in session.failure.tests)
    return tuple(test for test in unknown if not judge.exists(test, flip.culprit))


def fails_only_alone(session: Session, flip: Flip) -> bool:
    """A test that is absent at the good end has never shown that it can pass by itself."""
    if not session.narrowed:
        return False
    whole = session.test_judge(session.failure, narrow=False)
    return session.run(flip.culprit, Phase.SEARCH, judge=whole, again=True).outcome is Outcome.PASS
