"""Why a run gave no number or no picture."""

from enum import Enum

from firstbad.errors import Cause, Untestable


class Flaw(Enum):
    """Each completes a sentence that starts with the file or the output."""

    NO_MATCH = "has no match for the metric's regex"
    NO_NUMBER = "gives {!r} where a number is expected"
    EMPTY = "is empty"
    NO_RESULTS = (
        "has no results of pytest-benchmark, hyperfine, Go, Criterion, Google Benchmark "
        "or github-action-benchmark"
    )
    MANY_BENCHMARKS = "has more than the limit of {:,} benchmarks"
    LARGE_RESULT = "is over the limit of {} MB for a result file"
    INVALID_JSON = "is not valid JSON (line {}: {})"
    EXTREME_JSON = "is JSON with nesting or numbers past any result file's"
    LARGE_PICTURE = "is over the limit of {} MB for a picture"
    MANY_PIXELS = "is over the limit of {:,} pixels for a picture"
    NO_PICTURE = "is not a whole PNG, JPEG, WEBP, GIF or BMP picture"
    NO_ACCESS = "cannot be read"


class Unreadable(Exception):
    def __init__(self, flaw: Flaw, *facts: object) -> None:
        super().__init__(flaw.value.format(*facts))


def unreadable(path: str | None, error: Unreadable) -> Untestable:
    return Untestable(f"{f'`{path}`' if path else 'the output'} {error}", Cause.NO_READING)


def not_written(path: str) -> Untestable:
    return Untestable(f"the command did not write `{path}`", Cause.NO_READING)


def no_result(name: str | None) -> Untestable:
    return Untestable(f"there is no result for {name}", Cause.NO_READING)


def ended_badly(exit_code: int | None) -> Untestable:
    if exit_code is None:
        return Untestable("it ran out of time", Cause.TIMED_OUT)
    causes = {125: Cause.DECLINED, 126: Cause.NOT_STARTED, 127: Cause.NOT_STARTED}
    return Untestable(f"the command exited with {exit_code}", causes.get(exit_code, Cause.NO_READING))
