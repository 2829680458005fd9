"""Notes and log lines of the revert check and the search for hunks."""

from collections.abc import Sequence
from enum import StrEnum

from firstbad.errors import Stopped
from firstbad.model import short
from firstbad.report.figures import listed

REVERT_REMOVES_TEST = "The revert also removes a failing test, which the culprit added."
HUNKS_NOT_CONFIRMED = "No hunks are named: those that failed once did not fail again."
NO_TEXT_DIFF = "Binary or very large files differ"
LINK_DIFF = "The link points elsewhere"
PART_SUBJECT = "Part of the culprit"  # It goes into commit ids, by which `--resume` finds its runs.


class Activity(StrEnum):
    REVERT = "trying a revert"
    PACKAGES = "looking for the package at fault"
    HUNKS = "looking for the hunks at fault"
    OTHER_TESTS = "looking for other broken tests"
    NEXT_STEPS = "choosing the next step"


class Clue(StrEnum):
    """What ties a hunk to the failure, short of a run without it."""

    TRACEBACK_LINE = "the traceback passes through these lines"
    ERROR_TEXT = "it has the text of the error"
    ERROR_DEFINITION = "it adds or removes a name that the error mentions"
    EXECUTED_LINE = "the failing run executes these lines"
    TRACEBACK_FUNCTION = "the traceback passes through this function"
    EXECUTED_NAME = "the failing run uses a name that it defines"
    EXECUTED_FUNCTION = "the failing run calls this function"
    ERROR_NAME = "the error mentions a name that it changes"
    TRACEBACK_FILE = "the failure mentions this file"


def stopped(limit: Stopped, activity: Activity) -> str:
    return f"{limit} while {activity}. The culprit stands, and `--resume` goes on from there."


def failed(error: Exception, activity: Activity) -> str:
    return f"An error came up while {activity} ({in_brief(error)})."


def in_brief(error: Exception) -> str:
    return " ".join(str(error).split())[:200] or type(error).__name__


def trying_revert(bad: str) -> str:
    return f"Trying {short(bad)} with the culprit reverted."


def revert_breaks(tests: Sequence[str]) -> str:
    return f"The revert breaks {listed(tests)}."


def revert_leaves(tests: Sequence[str]) -> str:
    return f"The revert does not mend {listed(tests)}."


def running_whole(sha: str) -> str:
    return f"Running the whole command at {short(sha)}, for other broken tests."


def tracing(sha: str) -> str:
    return f"Running {short(sha)} once more, to see which of its lines are executed."


def searching_hunks(total: int) -> str:
    return f"Looking for the cause among {total:,} hunks."


def hunks_unfinished(left: int, total: int) -> str:
    if left < total:
        return f"{left:,} of the culprit's {total:,} hunks fail together; fewer may be enough."
    return f"No part of the culprit's {total:,} hunks was seen to fail without the rest."


def more_lines(count: int) -> str:
    return f"… {count:,} more lines"
