"""Prove that the bad end fails, and learn how: that is the failure to hunt."""

from dataclasses import replace

from firstbad.frameworks import read_failure
from firstbad.hunt import answers
from firstbad.hunt.evidence import any_failure, failing_tests, hunt_only, lacks_command
from firstbad.hunt.session import Session
from firstbad.model import Failure, Observation, Outcome, Phase
from firstbad.result import Result
from firstbad.sandbox.runner import Reuse

MAX_HUNTED_TESTS = 50


def prove_bad(session: Session) -> Result | None:
    """An answer when there is nothing to search for."""
    if _fails_as_logged(session):
        return None
    session.failure, session.narrowed = any_failure(), False
    runs = [_first_run(session)]
    while len(runs) < session.options.repeat and _says(session, runs[-1]) is Outcome.PASS:
        runs.append(session.run(session.bad, Phase.ANCHOR))
    if _says(session, runs[0]) is Outcome.SKIP:
        return answers.untestable_end(session, runs[0])
    if _says(session, runs[-1]) is Outcome.PASS:
        session.failure = Failure()
        return answers.bad_passes(session, runs)
    seen = runs[-1]
    session.failure = Failure(
        _asked_for(session, seen.verdict.failed)[:MAX_HUNTED_TESTS],
        seen.verdict.runner,
        seen.step,
        seen.timed_out,
        lacks_command(seen),
    )
    if len(runs) > 1:
        return answers.flaky(session, session.bad, runs)
    return (
        _try_narrowing(session)
        if session.failure.tests and not (session.careful or session.own_judge)
        else None
    )


def allowed_width(session: Session) -> int:
    if session.careful or session.options.reset:
        return 1
    return min(session.options.jobs, session.executor.max_jobs or session.options.jobs)


def _asked_for(session: Session, failed: tuple[str, ...]) -> tuple[str, ...]:
    """A person may give a test's whole id, or part of it."""
    asked = session.request.hints.tests
    if not asked:
        return failed
    exact = tuple(test for test in failed if test in asked)
    return exact or tuple(test for test in failed if any(part in test for part in asked))


def _says(session: Session, seen: Observation) -> Outcome:
    failed = seen.verdict.failed
    others_only = seen.outcome is Outcome.FAIL and failed and not _asked_for(session, failed)
    return Outcome.PASS if others_only else seen.outcome


def _fails_as_logged(session: Session) -> bool:
    """When CI's log names the failing tests, the whole suite need never run."""
    log = session.request.hints.log
    logged = read_failure(log) if log and not (session.careful or session.own_judge) else Failure()
    tests = _asked_for(session, logged.tests)[:MAX_HUNTED_TESTS]
    if not tests:
        return False
    session.failure, session.narrowed = replace(logged, tests=tests), True
    seen = _first_run(session)
    if seen.outcome is not Outcome.FAIL or not failing_tests(seen):
        return False
    hunt_only(session, failing_tests(seen))
    session.failure = replace(session.failure, step=seen.step)
    session.narrowed = bool(seen.verdict.narrowed)
    return True


def _first_run(session: Session) -> Observation:
    """With several jobs, two runs of the good end go alongside: they show whether runs may overlap."""
    width = allowed_width(session)
    if width > 1 and session.good and session.width == 1:
        shas = (session.good, session.good, session.bad)
        *good, bad = session.run_all([(sha, Reuse.NOTHING) for sha in shas], Phase.ANCHOR, width=width)
        if all(seen.outcome is Outcome.PASS for seen in good):
            session.width = width
            return bad
    return session.run(session.bad, Phase.ANCHOR)


def _try_narrowing(session: Session) -> Result | None:
    session.narrowed = True
    ends = [session.bad, *([session.good] if session.good and session.width > 1 else [])]
    seen = session.run_all([(sha, Reuse.SAME_COMMIT) for sha in ends], Phase.ANCHOR)[0]
    if seen.outcome is Outcome.FAIL and set(failing_tests(seen)) == set(session.failure.tests):
        session.narrowed = bool(seen.verdict.narrowed)
        return None
    session.narrowed = False
    if seen.verdict.narrowed or seen.warm or seen.overlapped:
        seen = session.run(session.bad, Phase.ANCHOR)
    if seen.outcome is not Outcome.FAIL:
        return answers.flaky(session, session.bad)
    hunt_only(session, failing_tests(seen) or session.failure.tests)  # One that came and went is noise.
    session.note("The failing tests did not fail by themselves, so every run was of the whole command.")
    return None
