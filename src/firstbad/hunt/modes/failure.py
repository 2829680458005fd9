"""The failure to hunt, read from a run of the bad end."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import permutations

from firstbad.frameworks import read_failure
from firstbad.frameworks.common.symptoms import TEARDOWN
from firstbad.hunt.modes.missing_command import lacks_command
from firstbad.hunt.runs.target import Target
from firstbad.model import Failure, Observation, Outcome, Symptom
from firstbad.request import Hints

ANY_FAILURE = Failure(timed_out=True, missing_command=True)  # What is hunted before the bad end has run.


def hunting(target: Target, seen: Observation, asked: Sequence[str]) -> Target:
    verdict = seen.verdict
    failure = Failure((), verdict.runner, seen.step, seen.timed_out, lacks_command(seen))
    if not verdict.failed:
        failure = replace(failure, exit_code=seen.exit_code, error_lines=verdict.error_lines)
    else:
        failure = replace(failure, in_teardown=in_teardown(seen), symptoms=symptoms(target, seen))
    return replace(target, failure=failure).hunting_first_of(asked_for(verdict.failed, asked))


def symptoms(target: Target, seen: Observation) -> tuple[tuple[str, Symptom], ...]:
    """A test that fails in any way is broken, but only one that fails in this way has the bug to be fixed."""
    found = seen.verdict.symptoms if target.finds_fix else {}
    return tuple((test, found[test]) for test in sorted(found))


def in_teardown(seen: Observation) -> tuple[str, ...] | None:
    symptoms = seen.verdict.symptoms
    return tuple(sorted(test for test in symptoms if symptoms[test].phase == TEARDOWN)) if symptoms else None


def logged_failure(hints: Hints) -> Failure:
    return read_failure(hints.log) if hints.log else Failure()


def asked_for(failed: tuple[str, ...], asked: Sequence[str]) -> tuple[str, ...]:
    """A person may give a test's whole id, or part of it."""
    if not asked:
        return failed
    exact = tuple(test for test in failed if test in asked)
    return exact or tuple(test for test in failed if any(part in test for part in asked))


def outcome_for(seen: Observation, asked: Sequence[str]) -> Outcome:
    """A run in which only other tests failed is a pass."""
    failed = seen.verdict.failed
    others_only = seen.outcome is Outcome.FAIL and failed and not asked_for(failed, asked)
    return Outcome.PASS if others_only else seen.outcome


def beside_other_errors(target: Target, runs: Iterable[Observation]) -> Target | None:
    """An error that one run printed together with today's is another fault, however alike the two may read."""
    today, known = set(target.failure.error_lines), set(target.failure.other_lines)
    printed = {frozenset(seen.verdict.error_lines) for seen in runs if seen.outcome is not Outcome.PASS}
    for lines, both in permutations(printed, 2):
        if (
            (both & lines) - today
            and (both & today) - lines
            and not (lines <= known or today <= lines | known)
        ):
            return replace(target, failure=replace(target.failure, other_lines=tuple(sorted(known | lines))))
    return None
