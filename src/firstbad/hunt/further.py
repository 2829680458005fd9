"""The culprits of the failing tests that the first culprit does not account for."""

from dataclasses import replace

from firstbad.hunt import answers, evidence, new_tests
from firstbad.hunt.confirm import confirm
from firstbad.hunt.narrowing import Narrowing
from firstbad.hunt.session import Session, Stopped
from firstbad.result import FurtherCulprit, Result, Step
from firstbad.search.descent import Flip

MAX_FURTHER = 5


def unexplained(session: Session, result: Result) -> list[str]:
    at_bad = {
        test for seen in session.observations if seen.sha == session.bad for test in seen.verdict.failed
    }
    return [test for test in session.failure.tests if test in at_bad and test not in result.tests]


def find_further(session: Session, result: Result) -> Result:
    """Every earlier run holds each test's own verdict, so these searches start out narrowed."""
    assert session.good
    assert result.culprit
    hunted = session.failure.tests
    left = all_left = unexplained(session, result)
    more: list[FurtherCulprit] = []
    try:
        while left and len(more) < MAX_FURTHER:
            evidence.hunt_only(session, left)
            flip = Narrowing(session, session.good).conclude()
            if not isinstance(flip, Flip):
                break
            runs = confirm(session, flip.parent, flip.culprit)
            if runs.contradicted_at or not runs.tests or flip.culprit == result.culprit.sha:
                break
            if new_tests.added_by(session, flip) and (
                new_tests.earlier_names(session, flip) or new_tests.fails_only_alone(session, flip)
            ):
                break
            culprit, parent = session.describe_all([flip.culprit, flip.parent])
            more.append(FurtherCulprit(culprit, parent, runs.tests, tuple(map(Step.of, runs.runs))))
            left = [test for test in left if test not in runs.tests]
    except Stopped:
        pass
    evidence.hunt_only(session, (test for test in hunted if test not in all_left))
    if left:
        session.note(f"No culprit was confirmed for {answers.listed(left)}, also failing at the bad end.")
    return replace(result, more=tuple(more))
