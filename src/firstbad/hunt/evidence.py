"""What the runs so far say of the failure that is hunted now, which may not be the one they were asked about."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from firstbad.errors import Cause
from firstbad.hunt.session import Session
from firstbad.judges.exit_code import COMMAND_MISSING
from firstbad.model import Failure, Observation, Outcome, Phase, TestState
from firstbad.sandbox.runner import Reuse


def any_failure(step: str | None = None) -> Failure:
    """What is hunted before the bad end has run."""
    return Failure(step=step, timed_out=True, missing_command=True)


def lacks_command(seen: Observation) -> bool:
    return seen.exit_code in COMMAND_MISSING or seen.verdict.cause is Cause.NOT_STARTED


def reading(session: Session, seen: Observation) -> Outcome | None:
    tests, verdict = session.failure.tests, seen.verdict
    if not seen.question.startswith(session.setting) or (verdict.narrowed and not session.narrowed):
        return None
    if seen.question == session.question():
        return seen.outcome
    if session.own_judge:
        return None
    if not tests:
        return None if verdict.tests else seen.outcome
    states = [verdict.tests.get(test) for test in tests]
    if seen.outcome is Outcome.FAIL and (TestState.FAILED in states or set(tests) & set(verdict.failed)):
        return Outcome.FAIL
    return Outcome.PASS if all(state in (TestState.PASSED, TestState.ABSENT) for state in states) else None


def outcomes(session: Session) -> dict[str, Outcome]:
    """The newest word on each commit."""
    return {seen.sha: said for seen in list(session.observations) if (said := reading(session, seen))}


def is_clean(seen: Observation) -> bool:
    return not (seen.warm or seen.overlapped)


def disagrees(session: Session, sha: str) -> bool:
    """Whether the same command, with no shortcut, gave this commit different answers."""
    answers: dict[bool, set[Outcome]] = {True: set(), False: set()}
    for seen in session.observations:
        if seen.sha == sha and is_clean(seen) and (said := reading(session, seen)):
            answers[bool(seen.verdict.narrowed)].add(said)
    return any(len(given) > 1 for given in answers.values())


def failing_tests(seen: Observation) -> tuple[str, ...]:
    return tuple(test for test, state in seen.verdict.tests.items() if state is TestState.FAILED)


def hunt_only(session: Session, tests: Iterable[str]) -> None:
    session.failure = replace(session.failure, tests=tuple(dict.fromkeys(tests)))


def try_commits(
    session: Session,
    runs: Iterable[tuple[str, Reuse]],
    phase: Phase,
    needed: Callable[[str], bool] = lambda sha: True,
) -> list[Observation]:
    """Run them. Where the narrowed command did not reach the tests, the whole one gets a turn."""
    answers = session.run_all(runs, phase, needed=needed)
    for index, seen in enumerate(answers):
        if seen.outcome is Outcome.SKIP and seen.verdict.narrowed and seen.exit_code not in (None, 125):
            whole = session.test_judge(session.failure, narrow=False)
            answers[index] = session.run(seen.sha, phase, judge=whole, again=True)
    return answers


def try_commit(session: Session, sha: str, phase: Phase, reuse: Reuse = Reuse.NOTHING) -> Observation:
    return try_commits(session, [(sha, reuse)], phase)[0]
