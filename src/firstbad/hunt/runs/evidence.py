"""What the runs so far say of the failure that is hunted now, which may not be the one they were asked about."""

from collections.abc import Iterable

from firstbad.frameworks.common.symptoms import LOAD
from firstbad.hunt.runs.journal import JournalEntry
from firstbad.hunt.runs.key import RunKey
from firstbad.hunt.runs.session import Session
from firstbad.hunt.runs.target import Target
from firstbad.judges import error_lines
from firstbad.model import Observation, Outcome, Phase, TestState


def readings(session: Session, target: Target) -> list[tuple[JournalEntry, Outcome]]:
    """The runs that say something of the target, oldest first, each with what it says."""
    key = session.key(target)
    runs = [seen for seen in session.observations if target.shortcuts.leaves_out_steps or not seen.left_out]
    found = [(seen, said) for seen in runs if (said := _reading(seen, key))]
    if not target.needs_other_tests:
        return found
    return [(seen, Outcome.SKIP if lacks_tests(session, target, seen) else said) for seen, said in found]


def lacks_tests(session: Session, target: Target, seen: Observation) -> bool:
    """A file that loads at the ends and not in this run changes what runs before the hunted tests."""
    if not (unloaded := _unloaded([seen]) - {*target.failure.tests, *target.others}):
        return False
    ends = (*session.runs_at(target.bad), *session.runs_at(target.good or target.bad))
    return bool(unloaded - _unloaded(ends))


def _unloaded(runs: Iterable[Observation]) -> set[str]:
    return {test for seen in runs for test, had in seen.verdict.symptoms.items() if had.phase == LOAD}


def outcomes(session: Session, target: Target) -> dict[str, Outcome]:
    """The newest word on each commit."""
    return {seen.sha: said for seen, said in readings(session, target)}


def is_clean(seen: Observation) -> bool:
    return not (seen.warm or seen.overlapped or seen.left_out)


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


def not_run_at(session: Session, sha: str) -> set[str]:
    """The hunted tests that a commit lacks, or skips."""
    runs = session.runs_at(sha)
    return {*hunted_tests(runs, TestState.ABSENT), *hunted_tests(runs, TestState.SKIPPED)}


def failed_tests(seen: Observation) -> set[str]:
    """Hunted or not. A hunted test that failed only in another phase is not among them."""
    return {*hunted_tests([seen]), *(test for test in seen.verdict.failed if test not in seen.verdict.tests)}


def unsteady_tests(session: Session) -> set[str]:
    """Those that both passed and failed at one commit, under the same command and with no shortcut."""
    failed: set[tuple[object, ...]] = set()
    passed = set()
    for seen in session.observations:
        if seen.key and is_clean(seen):
            run = (seen.sha, bool(seen.verdict.narrowed), seen.key.own_workflows)
            failed |= {(test, run) for test in failed_tests(seen)}
            passed |= {(test, run) for test in hunted_tests([seen], TestState.PASSED)}
    return {test for test, run in passed if (test, run) in failed}


def contradictory_tests(session: Session, target: Target, shas: Iterable[str]) -> set[str]:
    """Hunted tests that both passed and failed at one of these commits, by chance or through a shortcut."""
    found: set[str] = set()
    for sha in shas:
        runs = [seen for seen, _ in readings(session, target) if seen.sha == sha]
        alike = [seen for seen in runs if bool(seen.verdict.narrowed) == bool(runs[-1].verdict.narrowed)]
        if sha == target.bad:  # It may have run on the good end's install, as a trial.
            alike = [seen for seen in alike if not (seen.warm and seen.phase is Phase.ANCHOR)]
        found |= set(hunted_tests(alike)) & set(hunted_tests(alike, TestState.PASSED))
    return found.intersection(target.failure.tests)


def fails_alike(one: Observation, other: Observation, test: str) -> bool:
    """Whether a test fails in both runs, in the same phase and with the same kind of error where that is known."""
    if not all(test in failed_tests(seen) for seen in (one, other)):
        return False
    first, second = (seen.verdict.symptoms.get(test) for seen in (one, other))
    return not (first and second and first.kind and second.kind) or (first.kind, first.phase) == (
        second.kind,
        second.phase,
    )


def shows_the_same(first: Observation, other: Observation, tests: Iterable[str]) -> bool:
    """Whether another run of that commit fails as the first did: in one of these tests, or else with its errors."""
    if first.verdict.failed:
        return any(fails_alike(first, other, test) for test in tests)
    endings = {(seen.outcome, seen.exit_code, seen.step, seen.verdict.failed) for seen in (first, other)}
    return len(endings) == 1 and error_lines.alike(first.verdict.error_lines, other.verdict.error_lines)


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
        # Such a run took any failure for the hunted one.
        is_sure = seen.exit_code == 0 or seen.sha == key.by_tests.ids_at
        return seen.outcome if is_sure and not verdict.tests else None
    states = [verdict.tests.get(test) for test in tests]
    if seen.outcome is Outcome.FAIL and failed_tests(seen).intersection(tests):
        return Outcome.FAIL
    good = (TestState.PASSED, TestState.ABSENT, TestState.SKIPPED)
    return Outcome.PASS if all(state in good for state in states) else None
