"""Fresh runs at the two sides of a flip, in both orders."""

from dataclasses import dataclass

from firstbad.hunt import evidence
from firstbad.hunt.progress import Window
from firstbad.hunt.session import Session
from firstbad.model import Observation, Outcome, Phase
from firstbad.sandbox.runner import Reuse


@dataclass(frozen=True)
class Confirmation:
    runs: tuple[Observation, ...]
    tests: tuple[str, ...] = ()  # Those that failed in every run of the failing side.
    contradicted_at: str | None = None


def confirm(session: Session, passing: str, failing: str) -> Confirmation:
    expected = {passing: Outcome.PASS, failing: Outcome.FAIL}
    runs: list[Observation] = []
    for wave in _waves(passing, failing, session.options.confirm, session.width):
        session.listener.narrowed(Window((passing, failing), 0, 1, 2 * session.options.confirm - len(runs)))
        installed = {seen.sha for seen in runs}
        wanted = [(sha, Reuse.SAME_COMMIT if sha in installed else Reuse.NOTHING) for sha in wave]
        runs += evidence.try_commits(session, wanted, Phase.CONFIRM)
        for seen in runs:
            if seen.outcome is not expected[seen.sha]:
                return Confirmation(tuple(runs), contradicted_at=seen.sha)
    failures = [evidence.failing_tests(seen) for seen in runs if seen.sha == failing]
    tests = tuple(test for test in failures[0] if all(test in others for others in failures))
    steady = bool(tests) or not any(failures)
    unsteady = (sha for sha in expected if evidence.disagrees(session, sha))
    return Confirmation(tuple(runs), tests, next(unsteady, None) if steady else failing)


def shortcut_is_to_blame(session: Session, sha: str) -> bool:
    """After a contradiction. A second search is a second chance to be wrong, so the commit must be steady."""
    if session.careful:
        return False
    for _ in range(session.options.confirm):
        if evidence.disagrees(session, sha):
            return False
        evidence.try_commit(session, sha, Phase.CONFIRM)
    return not evidence.disagrees(session, sha)


def _waves(passing: str, failing: str, each: int, width: int) -> list[list[str]]:
    """Runs that overlap are mostly of one commit, so a collision shows as a contradiction, not as a flip."""
    if width == 1 or each < 3:  # With fewer, no commit would meet itself.
        pairs = ((passing, failing) if turn % 2 == 0 else (failing, passing) for turn in range(each))
        return [[sha] for pair in pairs for sha in pair]
    return [[failing] * (each - 1) + [passing], [passing] * (each - 1) + [failing]]
