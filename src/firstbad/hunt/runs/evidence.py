"""What the runs so far say of the failure that is hunted now, which may not be the one they were asked about."""

from collections.abc import Iterable

from firstbad.hunt.runs.journal import JournalEntry
from firstbad.hunt.runs.key import RunKey
from firstbad.hunt.runs.session import Session
from firstbad.hunt.runs.target import Target
from firstbad.model import Observation, Outcome, TestState


def readings(session: Session, target: Target) -> list[tuple[JournalEntry, Outcome]]:
    """The runs that say something of the target, oldest first, each with what it says."""
    key = session.key(target)
    return [(seen, said) for seen in list(session.observations) if (said := _reading(seen, key))]


def outcomes(session: Session, target: Target) -> dict[str, Outcome]:
    """The newest word on each commit."""
    return {seen.sha: said for seen, said in readings(session, target)}


def is_clean(seen: Observation) -> bool:
    return not (seen.warm or seen.overlapped)


def disagrees(session: Session, target: Target, sha: str) -> bool:
    """Whether the same command, with no shortcut, gave this commit different answers."""
    clean = [(seen, said) for seen, said in readings(session, target) if seen.sha == sha and is_clean(seen)]
    answers = {(bool(seen.verdict.narrowed), said) for seen, said in clean}
    return len(answers) > len({narrowed for narrowed, _ in answers})


def hunted_tests(runs: Iterable[Observation], state: TestState = TestState.FAILED) -> tuple[str, ...]:
    """The hunted tests that had this state in any of the runs."""
    return tuple(
        dict.fromkeys(test for seen in runs for test, had in seen.verdict.tests.items() if had is state)
    )


def _reading(seen: JournalEntry, key: RunKey) -> Outcome | None:
    tests, verdict, asked = key.failure.tests, seen.verdict, seen.key
    if not asked or (asked.own_workflows, asked.shortcuts) != (key.own_workflows, key.shortcuts):
        return None
    if not key.by_tests:
        same = (asked.by_number, asked.by_picture, asked.failure.step) == (
            key.by_number,
            key.by_picture,
            key.failure.step,
        )
        return seen.outcome if same else None
    if verdict.narrowed and not key.by_tests.narrow:
        return None
    if asked == key:
        return seen.outcome
    if not tests:
        return None if verdict.tests else seen.outcome
    states = [verdict.tests.get(test) for test in tests]
    if seen.outcome is Outcome.FAIL and (TestState.FAILED in states or set(tests) & set(verdict.failed)):
        return Outcome.FAIL
    return Outcome.PASS if all(state in (TestState.PASSED, TestState.ABSENT) for state in states) else None
