"""What is said about a run of the tests."""

from firstbad.errors import Untestable
from firstbad.model import counted

PROCESS_DIED = "The process died during this test."


def narrowed_to(number: int, whole_files: bool) -> str:
    tests = "failing test" if number == 1 else counted(number, "failing test")
    return f"only the files of the {tests}" if whole_files else f"only the {tests}"


def file_not_read(reason: Untestable) -> str:
    return f"Not read: {reason}."
