"""What an exit code says when the output names no tests."""

from collections.abc import Sequence
from dataclasses import replace

from firstbad.errors import Untestable
from firstbad.judges import error_lines
from firstbad.model import Failure, Outcome, Verdict
from firstbad.report.reasons import tests as reasons

CANNOT_TEST = 125
COMMAND_MISSING = (126, 127)
_SIGNALS = range(129, 160)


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


def against_hunted(verdict: Verdict, code: int | None, lines: Sequence[str], failure: Failure) -> Verdict:
    """Where no test is hunted, a run that fails in another way is untestable: it may hide the failure."""
    if not verdict.failed:
        verdict = replace(verdict, error_lines=error_lines.of_output(lines))
    if (
        verdict.outcome is Outcome.FAIL
        and verdict.error_lines
        and set(verdict.error_lines) <= set(failure.other_lines)
    ):
        return replace(verdict, outcome=Outcome.PASS)
    if verdict.outcome is not Outcome.FAIL or code is None or _is_hunted(verdict, code, lines, failure):
        return verdict
    reason = reasons.other_failure((*verdict.failed, *verdict.error_lines), code)
    return replace(verdict, outcome=Outcome.SKIP, reason=str(reason), cause=reason.cause)


def _is_hunted(verdict: Verdict, code: int, lines: Sequence[str], failure: Failure) -> bool:
    if failure.exit_code is None:  # A hang; or, with a missing command too, any failure at all.
        return failure.missing_command or not failure.timed_out
    if code in _SIGNALS or failure.exit_code in _SIGNALS:
        return code in _SIGNALS and failure.exit_code in _SIGNALS
    has_error = verdict.failed or error_lines.name_an_error(verdict.error_lines)
    telling = error_lines.name_an_error(failure.error_lines) or not has_error
    if telling and error_lines.are_in(failure.error_lines, lines):
        return True
    silent = not (failure.error_lines and verdict.error_lines)  # Then nothing shows it to be another failure.
    return not verdict.failed and (silent or error_lines.alike(failure.error_lines, verdict.error_lines))
