"""Why a run of the test step says nothing about the failure."""

from firstbad.errors import Cause, Untestable


def declined() -> Untestable:
    return Untestable("the check exited with 125", Cause.DECLINED)


def timed_out() -> Untestable:
    return Untestable("it ran out of time", Cause.TIMED_OUT)


def command_missing(exit_code: int) -> Untestable:
    problem = "found" if exit_code == 127 else "executable"
    return Untestable(f"a command was not {problem}", Cause.NOT_STARTED)


def nothing_started(complaint: str) -> Untestable:
    return Untestable(f"nothing started: {complaint}", Cause.NOT_STARTED)


def step_not_run() -> Untestable:
    return Untestable("the test step did not run", Cause.TEST_NOT_RUN)
