"""Why a run shows neither the bug nor its fix."""

from collections.abc import Sequence

from firstbad.errors import Cause, Untestable
from firstbad.model import Symptom, TestState
from firstbad.report.reasons.tests import other_failure


def no_such_test() -> Untestable:
    return Untestable("it has no such test", Cause.TEST_GONE)


def test_gone(test: str, state: TestState) -> Untestable:
    return Untestable(
        f"{test} is {'skipped' if state is TestState.SKIPPED else 'not there'}", Cause.TEST_GONE
    )


def other_symptom(test: str, symptom: Symptom) -> Untestable:
    message = symptom.message.partition("\n")[0]
    error = ": ".join(filter(None, ("" if symptom.kind in message else symptom.kind, message)))
    return other_failure((error or test,), None)


def other_error(lines: Sequence[str], exit_code: int | None) -> Untestable:
    return other_failure(lines[-1:], exit_code)
