"""Why a run of the test step says nothing about the failure."""

from collections.abc import Sequence

from firstbad.errors import Cause, Untestable


def declined() -> Untestable:
    return Untestable("it exited with 125", Cause.DECLINED)


def timed_out() -> Untestable:
    return Untestable("it ran out of time", Cause.TIMED_OUT)


def command_missing(exit_code: int) -> Untestable:
    problem = "found" if exit_code == 127 else "executable"
    return Untestable(f"a command was not {problem}", Cause.NOT_STARTED)


def nothing_started(complaint: str) -> Untestable:
    return Untestable(f"nothing started: {complaint}", Cause.NOT_STARTED)


def other_failure(errors: Sequence[str], exit_code: int | None) -> Untestable:
    error = "; ".join(errors[:2]) or f"exit code {exit_code}"
    return Untestable(f"it fails in another way: {error[:200]}", Cause.OTHER_FAILURE)


def step_not_run() -> Untestable:
    return Untestable("the test step did not run", Cause.TEST_NOT_RUN)


def test_not_run(test: str) -> Untestable:
    return Untestable(f"{test} did not run", Cause.TEST_NOT_RUN)


def test_not_loaded(test: str) -> Untestable:
    return Untestable(f"{test} could not be loaded", Cause.TEST_NOT_RUN)


def test_skipped(test: str) -> Untestable:
    return Untestable(f"{test} was skipped or not reached", Cause.TEST_NOT_RUN)


def too_many_xml_files(limit: int) -> Untestable:
    return Untestable(f"the run wrote more than {limit:,} XML files", Cause.TEST_NOT_RUN)


def xml_unreadable(file: str) -> Untestable:
    return Untestable(f"{file} could not be read", Cause.TEST_NOT_RUN)


def xml_too_large(file: str, limit: int) -> Untestable:
    return Untestable(f"{file} is over the limit of {limit >> 20} MiB for a result file", Cause.TEST_NOT_RUN)


def xml_unusable(file: str, problem: str) -> Untestable:
    return Untestable(f"{file} is not usable XML ({problem[:100]})", Cause.TEST_NOT_RUN)


def xml_too_deep(file: str, limit: int) -> Untestable:
    return xml_unusable(file, f"it nests more than {limit} elements")


def xml_encoding_unknown(file: str, encoding: str) -> Untestable:
    return xml_unusable(file, f"its encoding, {encoding}, is unknown")


def output_cut() -> Untestable:
    return Untestable("the output was too long to be read whole", Cause.TEST_NOT_RUN)


def records_too_large(limit: int) -> Untestable:
    return Untestable(
        f"the test runner's results are over the limit of {limit >> 20} MiB", Cause.TEST_NOT_RUN
    )
