"""What an exit code says when the output names no tests."""

from firstbad.model import Failure, Outcome, Verdict

CANNOT_TEST = 125
COMMAND_MISSING = (126, 127)


def by_exit_code(code: int | None, failure: Failure) -> Verdict:
    """A hang or a missing command is the hunted failure only when the bad end has it too."""
    if code == 0:
        return Verdict(Outcome.PASS)
    if code == CANNOT_TEST:
        return Verdict(Outcome.SKIP, "the check exited with 125")
    if code is None:
        return Verdict(Outcome.FAIL if failure.timed_out else Outcome.SKIP, "it ran out of time")
    if code in COMMAND_MISSING:
        reason = "a command was not found" if code == 127 else "a command was not executable"
        return Verdict(Outcome.FAIL if failure.missing_command else Outcome.SKIP, reason)
    return Verdict(Outcome.FAIL)
