"""Which lines of which run the answer quotes."""

from collections.abc import Sequence

from firstbad.conclusions import Conclusion, Found, GoodFails, UntestableEnd
from firstbad.frameworks.common import excerpt
from firstbad.frameworks.common.lines import plain_lines
from firstbad.hunt.runs.session import Session
from firstbad.model import Observation, Outcome
from firstbad.report.messages import runs as messages
from firstbad.result import Step
from firstbad.sandbox.log_reading import last_output


def excerpt_for(session: Session, bad: str, conclusion: Conclusion, tests: Sequence[str]) -> str:
    if isinstance(conclusion, UntestableEnd):
        return conclusion.proof.excerpt or _why_untestable(session, conclusion.run)
    if isinstance(conclusion, GoodFails) and conclusion.in_another_way:
        return _why_untestable(session, conclusion.proof.runs[-1])
    own = conclusion.proof.excerpt if isinstance(conclusion, Found) else ""
    quoted = [seen for seen in session.observations if seen.verdict.excerpt]
    if own:
        shown = next((seen for seen in reversed(quoted) if seen.verdict.excerpt == own), None)
    else:
        hunted = [seen for seen in quoted if _test_quoted(seen) in tests]
        at_bad = [seen for seen in quoted if seen.sha == bad and not (tests and _test_quoted(seen))]
        shown = next(iter(sorted(hunted, key=lambda seen: seen.sha != bad) or at_bad), None)
    if shown is None or shown.verdict.failed or not shown.verdict.error_lines:
        return shown.verdict.excerpt if shown else own
    # With no test to go by, the failure is in the lines that a passing run does not print.
    passing = [seen for seen in session.observations if seen.outcome is Outcome.PASS][-1:]
    usual = [line for seen in passing for line in plain_lines(last_output(seen.log))]
    differing = excerpt.of_output(plain_lines(last_output(shown.log)), usual) if any(usual) else ""
    return differing or shown.verdict.excerpt


def _test_quoted(seen: Observation) -> str | None:
    heading = seen.verdict.excerpt.partition("\n")[0]
    return next((test for test in seen.verdict.failed if test[: excerpt.MAX_WIDTH] == heading), None)


def _why_untestable(session: Session, run: Step) -> str:
    """No judge has read the output of a set-up that failed."""
    if judged := next((seen.verdict.excerpt for seen in session.observations if seen.log == run.log), ""):
        return judged
    output = last_output(run.log).replace(messages.untestable(run.reason), "")
    return excerpt.of_output(plain_lines(output))
