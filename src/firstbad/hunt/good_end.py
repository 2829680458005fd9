"""Prove that the good end passes, or find one that does, and make it an ancestor of the bad end."""

import re
from dataclasses import replace
from functools import partial

from firstbad.git import history
from firstbad.hunt import answers, evidence, older
from firstbad.hunt.opening import make_executor
from firstbad.hunt.session import Session
from firstbad.model import Observation, Outcome, Phase, counted, short
from firstbad.request import WorkflowCheck
from firstbad.result import Result
from firstbad.search.back import step_back


def prove_good(session: Session) -> Result | None:
    """An answer when no search can be made."""
    if session.good is None:
        return _look_back(session)
    return _prove_passes(session, session.good) or _reach_ancestor(session, session.good)


def _prove_passes(session: Session, good: str) -> Result | None:
    if good != session.bad and evidence.outcomes(session).get(good) is Outcome.PASS:
        return None
    seen = evidence.try_commit(session, good, Phase.ANCHOR)
    if seen.outcome is Outcome.FAIL and session.narrowed:  # They may need other tests to run first.
        session.narrowed = False
        seen = session.run(good, Phase.ANCHOR)
    if seen.outcome is Outcome.FAIL and _set_aside_old_failures(session, seen):
        session.narrowed = any(
            run.verdict.narrowed and run.outcome is Outcome.FAIL for run in _at_bad(session)
        )
        return _prove_passes(session, good)
    if seen.outcome is not Outcome.PASS and _turn_to_own_workflows(session, good):
        seen = session.run(good, Phase.ANCHOR)
    if seen.outcome is Outcome.SKIP:
        return answers.untestable_end(session, seen)
    runs = [seen]
    while runs[-1].outcome is Outcome.FAIL and len(runs) < min(session.options.repeat, 2):
        runs.append(session.run(good, Phase.ANCHOR))
    if evidence.disagrees(session, good):
        return answers.flaky(session, good)
    return None if seen.outcome is Outcome.PASS else answers.good_fails(session, runs)


def _at_bad(session: Session) -> list[Observation]:
    return [seen for seen in session.observations if seen.sha == session.bad]


def _set_aside_old_failures(session: Session, at_good: Observation) -> bool:
    old = evidence.failing_tests(at_good)
    new = [test for test in session.failure.tests if test not in old]
    if old and new:
        evidence.hunt_only(session, new)
        session.note(f"Left out, for failing at the good end too: {answers.listed(old)}.")
    return bool(old and new)


def _turn_to_own_workflows(session: Session, good: str) -> bool:
    check = session.request.check
    if not isinstance(check, WorkflowCheck) or session.own_workflows:
        return False
    read = partial(history.read_file, session.store)
    edited = [path for path in session.executor.files if read(good, path) != read(session.bad, path)]
    if not edited or read(good, check.path) is None:
        return False
    request = replace(session.request, check=replace(check, own_workflow=True))
    session.executor = make_executor(request, session.store, session.bad)
    session.own_workflows = True
    session.note(
        f"The good end does not pass with the newer `{edited[0]}`, so each commit ran with its own copy."
    )
    return True


def _reach_ancestor(session: Session, good: str) -> Result | None:
    bases = older.merge_bases(session, good)
    if bases == [good]:
        return None
    if bases == [session.bad]:
        return answers.swapped_ends(session)
    runs = [evidence.try_commit(session, base, Phase.ANCHOR) for base in bases]
    told = ", ".join(f"{short(seen.sha)} {answers.VERBS[seen.outcome]}" for seen in runs)
    session.note(f"The good end {short(good)} is no ancestor of the bad end. Of their merge bases, {told}.")
    passing = next((seen.sha for seen in runs if seen.outcome is Outcome.PASS), None)
    if passing is None:
        failing = [seen for seen in runs if seen.outcome is Outcome.FAIL]
        return (
            answers.base_fails(session, failing[0]) if failing else answers.untestable_end(session, runs[0])
        )
    session.good = passing
    return None


def _look_back(session: Session) -> Result | None:
    mainline, tags, start = older.way_back(session, first_stride=1)
    at_bad = _at_bad(session)[-1]
    runs: list[Observation] = []
    tried: dict[str, Outcome] = {}
    session.listener.message("Looking back for a commit that passes.")
    while sha := step_back(mainline, tags, tried, start):
        seen = evidence.try_commit(session, sha, Phase.ANCHOR)
        if seen.outcome is not Outcome.PASS and not runs and _turn_to_own_workflows(session, sha):
            seen = session.run(sha, Phase.ANCHOR)
        if seen.outcome is Outcome.PASS:
            session.good = sha
            session.note(f"The good end was found by looking back {counted(mainline.index(sha), 'commit')}.")
            return None
        runs.append(seen)
        # Another way of failing may be another, older fault, with good commits on this side of it.
        alike = bool(session.failure.tests) or _manner(seen) == _manner(at_bad)
        tried[sha] = seen.outcome if alike else Outcome.SKIP
    for seen in runs:
        if not session.own_workflows and _turn_to_own_workflows(session, seen.sha):
            return _look_back(session)
    return answers.nothing_passes(session, runs)


def _manner(seen: Observation) -> tuple[int | None, str]:
    """The exit code and the last words, without the times, counts and ids that vary anyway."""
    return seen.exit_code, re.sub(r"\w*\d\w*", "", seen.verdict.excerpt.strip().rpartition("\n")[2])
