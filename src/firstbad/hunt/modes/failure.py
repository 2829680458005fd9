"""The failure to hunt, read from a run of the bad end."""

from collections.abc import Sequence
from dataclasses import replace

from firstbad.frameworks import read_failure
from firstbad.hunt.modes.missing_command import lacks_command
from firstbad.hunt.runs.target import Target
from firstbad.model import Failure, Observation, Outcome
from firstbad.request import Hints

ANY_FAILURE = Failure(timed_out=True, missing_command=True)  # What is hunted before the bad end has run.


def hunting(target: Target, seen: Observation, asked: Sequence[str]) -> Target:
    verdict = seen.verdict
    failure = Failure((), verdict.runner, seen.step, seen.timed_out, lacks_command(seen))
    if not verdict.failed:
        failure = replace(failure, exit_code=seen.exit_code, error_lines=verdict.error_lines)
    return replace(target, failure=failure).hunting_first_of(asked_for(verdict.failed, asked))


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
