"""A failure may only have moved: to a renamed test, to another case of its parameters, or to another file."""

import re
from dataclasses import dataclass

from firstbad.conclusions import Found, Range
from firstbad.hunt.proof.whole_command import whole_run
from firstbad.hunt.runs import evidence
from firstbad.hunt.runs.session import Session
from firstbad.hunt.runs.target import Target
from firstbad.judges.tests import TestJudge
from firstbad.model import Observation, Symptom, TestState

_POSITION = re.compile(r"\[.*\]|\d+")


@dataclass(frozen=True)
class Move:
    parent: str  # Of the culprit. The failure was there already,
    ids: dict[str, str]  # under these ids, by the ids that it has at the culprit.


def not_run_at(session: Session, sha: str) -> set[str]:
    """The hunted tests that a commit lacks, or skips."""
    runs = session.runs_at(sha)
    return {
        test for state in (TestState.ABSENT, TestState.SKIPPED) for test in evidence.hunted_tests(runs, state)
    }


def find_move(session: Session, target: Target, found: Found | Range) -> Move | None:
    tests = found.proof.tests or ()
    here = {
        test: symptom
        for seen in session.runs_at(found.failing)
        for test, symptom in seen.verdict.symptoms.items()
    }
    others = (
        session.graph(target).parents[found.failing] if isinstance(found, Found) and found.together else ()
    )
    for parent in dict.fromkeys((found.passing, *others)):
        new = not_run_at(session, parent)
        # An id that holds a position, or a failure around the test, may have been another test's.
        unsure = (
            test in new or _POSITION.search(test.rpartition("/")[2]) or here.get(test, Symptom()).phase
            for test in tests
        )
        if not tests or (target.narrowed and not any(unsure)):
            continue
        gone = _gone(session, target, parent, found.failing)
        pairs = (
            (test, _earlier_id(session, target, found, test, here.get(test, Symptom()), gone, test in new))
            for test in tests
        )
        if ids := {test: earlier for test, earlier in pairs if earlier}:
            return Move(parent, ids)
    return None


def _gone(session: Session, target: Target, parent: str, culprit: str) -> dict[str, Symptom]:
    """What fails at the parent, and not in that way at the culprit."""

    def failures(sha: str) -> dict[str, Symptom]:
        runs: list[Observation] = [whole_run(session, target, sha)]
        runs += [
            seen for seen in session.runs_at(sha) if not seen.verdict.narrowed
        ]  # It may be intermittent.
        return {
            test: seen.verdict.symptoms.get(test, Symptom()) for seen in runs for test in seen.verdict.failed
        }

    before = failures(parent)
    after = failures(culprit) if before else {}
    unsteady = evidence.unsteady_tests(session) if not session.options.flaky else ()
    return {
        test: symptom
        for test, symptom in before.items()
        if after.get(test) != symptom and test not in unsteady
    }


def _earlier_id(
    session: Session,
    target: Target,
    found: Found | Range,
    test: str,
    symptom: Symptom,
    gone: dict[str, Symptom],
    is_new: bool,
) -> str | None:
    judge = session.judge(target)
    assert isinstance(judge, TestJudge)
    is_its_message = bool(symptom.message) and symptom.message in test  # A diagnostic, whose id has no name.
    same = [other for other, had in gone.items() if had == symptom]
    for other in same:
        if symptom.phase or is_its_message or _POSITION.sub("", other) == _POSITION.sub("", test):
            return other
    if not is_new:
        return None
    # A renamed test's message may hold its name, and the renaming commit may have edited it too.
    alike = [
        other for other, had in gone.items() if had.kind == symptom.kind or not (had.kind and symptom.kind)
    ]
    for other in (*same, *alike):
        is_another_case = _POSITION.sub("", other) == _POSITION.sub("", test)
        if is_another_case or not judge.exists(session.secrets.reveal(other), found.failing):
            return other
    return None
