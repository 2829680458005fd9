import pytest

from firstbad.errors import Cause
from firstbad.hunt.modes.failure import ANY_FAILURE
from firstbad.judges.exit_code import against_hunted, by_exit_code
from firstbad.model import Failure, Outcome
from tests.support.judging import assert_found, search
from tests.support.suites import need

SUM = Failure(exit_code=1, error_lines=("error: the sum is 5",))
SILENT = Failure(exit_code=2, error_lines=("cc t.c && ./a.out",))


def judged(failure, code, output):
    return against_hunted(by_exit_code(code, failure), code, output.split("\n"), failure)


@pytest.mark.parametrize(
    ("failure", "code", "output", "outcome"),
    [
        (ANY_FAILURE, 1, "anything", Outcome.FAIL),
        (Failure(), 1, "anything", Outcome.FAIL),
        (SUM, 2, "error: the sum is 7", Outcome.FAIL),
        (SUM, 1, "error: no disk", Outcome.SKIP),
        (SUM, 1, "", Outcome.FAIL),
        (SUM, 139, "", Outcome.SKIP),
        (SILENT, 2, "cc t.c && ./a.out\ntidying up", Outcome.FAIL),
        (SILENT, 2, "cc t.c && ./a.out\nld: error: no main", Outcome.SKIP),
        (Failure(exit_code=1), 3, "", Outcome.FAIL),
        (Failure(exit_code=139), 134, "free(): invalid pointer", Outcome.FAIL),
        (Failure(exit_code=139), 1, "", Outcome.SKIP),
        (Failure(timed_out=True), 1, "", Outcome.SKIP),
        (Failure(timed_out=True), None, "", Outcome.FAIL),
    ],
)
def test_only_the_hunted_failure_fails(failure, code, output, outcome):
    assert judged(failure, code, output).outcome is outcome


def test_another_failure_is_quoted():
    verdict = judged(SUM, 1, "starting\nerror: no disk")
    assert (verdict.cause, verdict.error_lines) == (Cause.OTHER_FAILURE, ("error: no disk",))
    assert verdict.reason.endswith("error: no disk")


def test_a_compile_error_that_was_mended_is_not_blamed(history):
    need("make")
    need("cc")
    test = '#include <stdio.h>\nint two(void);\nint main(void) { return two() != 2 && puts("two is off"); }\n'
    changes = {
        0: {"Makefile": "test:\n\tcc t.c lib.c -o t && ./t\n", "t.c": test},
        3: {"lib.c": "int two(void) { return 2 }\n"},
        5: {"lib.c": "int two(void) { return 2; }\n"},
        7: {"lib.c": "int two(void) { return 3; }\n"},
    }
    changes[0] |= changes[5]
    commits = history.line(7, changes)
    assert_found(search(history, commits, "make test"), commits[7])
