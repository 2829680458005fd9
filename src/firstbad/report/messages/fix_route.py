"""What to do about a culprit, and what a revert of it showed."""

from firstbad.model import Outcome
from firstbad.result import Result, Revert


def revert_verdict(revert: Revert, result: Result) -> str:
    if not revert.applies:
        return "it conflicts"
    return {
        Outcome.PASS: f"applies, and {'the tests that it broke pass' if result.more else 'the check passes'}",
        Outcome.FAIL: "applies, but the check still fails",
        Outcome.SKIP: "applies, but the result cannot be tested",
        None: "applies; the check was not run",
    }[revert.outcome]
