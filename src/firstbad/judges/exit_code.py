"""What an exit code says when the output names no tests."""

from firstbad.errors import Untestable
from firstbad.model import Failure, Outcome, Verdict
from firstbad.report.reasons import tests as reasons

CANNOT_TEST = 125
COMMAND_MISSING = (126, 127)


def by_exit_code(code: int | None, failure: Failure) -> Verdict:
    """A hang or a missing command is the hunted failure only when the bad end has it too."""
    if code == 0:
        return Verdict(Outcome.PASS)
    if code == CANNOT_TEST:
        return Verdict.because(reasons.declined())
    if code is None:
        return Verdict.because(reasons.timed_out(), Outcome.FAIL if failure.timed_out else Outcome.SKIP)
    if code in COMMAND_MISSING:
        return not_started(reasons.command_missing(code), failure)
    return Verdict(Outcome.FAIL)


def not_started(reason: Untestable, failure: Failure) -> Verdict:
    return Verdict.because(reason, Outcome.FAIL if failure.missing_command else Outcome.SKIP)
