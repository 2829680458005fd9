"""What follows a confirmed fix: the fixes of the other failing tests, and where it is still to be taken."""

from dataclasses import replace

from firstbad.hunt import culprits, results
from firstbad.hunt.modes.mode import Mode
from firstbad.hunt.runs.target import Answer
from firstbad.report.messages import fixes as messages
from firstbad.result import Result


def complete_fix(mode: Mode, answer: Answer, result: Result) -> tuple[Answer, Result]:
    session = mode.session
    if not session.options.no_explain:
        answer = culprits.find_further(mode, answer)
        result = replace(result, more=results.further_culprits(session, answer))
    elif left := culprits.unexplained(session, answer):
        session.note(messages.not_traced(left))
    return answer, result
