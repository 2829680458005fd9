"""Failures that we expect. Each names its cause and the next step, and is shown with no traceback."""

from enum import StrEnum


class FirstbadError(Exception):
    """Wrong use, configuration or surroundings. The command exits with 2."""

    def __init__(self, cause: str, *next_steps: str) -> None:
        super().__init__(" ".join((cause, *next_steps)))
        self.cause = cause
        self.next_steps = next_steps


class Unsupported(FirstbadError):
    """The check cannot be run here at any commit. A search answers `unsupported`."""


class Stopped(Exception):
    """The search may make no more runs. The message says why."""


class Cause(StrEnum):
    """Why a run gave no pass, when no failing test says it. Code goes by this, and people by the reason."""

    DECLINED = "declined"  # The check exited with 125.
    TIMED_OUT = "timed_out"
    NOT_STARTED = "not_started"  # A command, script or target is missing.
    SET_UP = "set_up"  # The set-up, the reset command or an earlier step failed.
    CHECKOUT = "checkout"  # The tree lacks a file, a submodule or its dependencies.
    WORKFLOW = "workflow"  # This commit's workflow cannot be replayed.
    TOOLCHAIN = "toolchain"
    SERVICE = "service"
    TEST_NOT_RUN = "test_not_run"
    TEST_GONE = "test_gone"  # Deleted, skipped or not written yet. Only a search for a fix minds.
    OTHER_FAILURE = "other_failure"  # It fails in another way, which may hide the hunted failure.
    NO_READING = "no_reading"  # No number or picture came out.
    PERSON = "person"  # A person skipped it.


class Untestable(Exception):
    """This commit cannot be tested; others may be. The message is the reason shown."""

    def __init__(self, reason: str = "", cause: Cause | None = None) -> None:
        super().__init__(reason)
        self.cause = cause
