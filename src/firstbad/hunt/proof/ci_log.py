"""Where there is a log, the replay must fail as CI did, or the search would hunt a failure of our own making."""

import re
from collections.abc import Sequence
from pathlib import Path

from firstbad import frameworks
from firstbad.conclusions import FailsOtherwise, Proof
from firstbad.frameworks.common.lines import plain_lines
from firstbad.hunt.modes.mode import Mode
from firstbad.hunt.runs.session import Session
from firstbad.hunt.runs.target import Answer, Target
from firstbad.judges import error_lines
from firstbad.judges.missing import missing_programs_and_modules
from firstbad.model import Observation, Outcome, Symptom
from firstbad.report.messages import proof as messages
from firstbad.request import WorkflowCheck
from firstbad.result import Step

_PLACE = re.compile(r'([\w.-]+\.\w+)(?::|", line )(\d+)')


def match_log(mode: Mode, target: Target) -> Target | Answer:
    session, request = mode.session, mode.session.request
    log, failed = (
        request.hints.log,
        [seen for seen in session.runs_at(target.bad) if seen.outcome is Outcome.FAIL],
    )
    own_command = isinstance(request.check, WorkflowCheck) and request.check.command
    if not (log.strip() and failed and target.by_tests):
        return target
    seen, named = failed[-1], frameworks.read_failure(log)
    logged = _logged(log)
    if own_command and named.runner != (target.failure.runner or ""):
        return target  # It is another command than CI's, whose output is bound to differ.
    missing = _missing(seen, log)
    hunted = (*target.failure.tests, *target.others)
    if not hunted:
        lines = plain_lines(log)
        if error_lines.are_in(seen.verdict.error_lines, lines) or not (
            logged or missing or _other_error(seen, lines)
        ):
            return target
    elif as_logged := [test for test in hunted if _same_failure(seen, test, logged, log, missing)]:
        if only_here := [test for test in hunted if test not in as_logged]:
            session.note(messages.not_as_in_ci(only_here))
        return target.without(only_here)
    in_ci = [messages.failure_of(test, symptom) for test, symptom in logged.items()] or error_lines.of_output(
        plain_lines(log)
    )
    here = [messages.failure_of(test, seen.verdict.symptoms.get(test, Symptom())) for test in hunted]
    proof = Proof((Step.of(seen),), tuple(logged))
    return Answer(
        target, FailsOtherwise(tuple(in_ci), tuple(here) or seen.verdict.error_lines, missing, proof=proof)
    )


def is_as_logged(session: Session, seen: Observation, tests: Sequence[str]) -> bool:
    """Whether CI's log has these failures of the run, or else its errors. `match_log` is less strict."""
    log = session.request.hints.log
    if seen.outcome is not Outcome.FAIL:
        return False
    if not tests:
        return error_lines.are_in(seen.verdict.error_lines, plain_lines(log))
    logged, missing = _logged(log), _missing(seen, log)
    return all(_same_failure(seen, test, logged, log, missing) for test in tests)


def _logged(log: str) -> dict[str, Symptom]:
    return dict.fromkeys(frameworks.read_failure(log).tests, Symptom()) | frameworks.read_symptoms(log)


def _same_failure(
    seen: Observation, test: str, logged: dict[str, Symptom], log: str, missing: str | None
) -> bool:
    framework = frameworks.named(seen.verdict.runner)
    name = framework.split(test).name
    theirs = logged.get(test) or next(
        (had for other, had in logged.items() if name and name in other and test.endswith(other)), None
    )
    ours = seen.verdict.symptoms.get(test, Symptom())
    if theirs is None:
        # A runner that reports in a file may print no ids, or spell them otherwise.
        mentioned = any(text and text in log for text in (name or test, ours.message))
        return not missing and (bool(framework.read_files) or (mentioned and not logged))
    if ours.kind and theirs.kind and ours.kind != theirs.kind:
        return False
    if ours.message and ours.message == theirs.message:
        return True
    # Messages hold values that differ between machines. The commit is the same, so the lines of code are not.
    places, logged_places = (set(_PLACE.findall(text)) for text in (seen.verdict.excerpt, log))
    shared_files = {file for file, _ in places} & {file for file, _ in logged_places}
    is_quoted = seen.verdict.excerpt.startswith(test)
    return not missing and not (is_quoted and shared_files and places.isdisjoint(logged_places))


def _other_error(seen: Observation, log: list[str]) -> bool:
    ours, theirs = seen.verdict.error_lines, error_lines.of_output(log)
    return bool(ours and theirs) and not seen.timed_out and not error_lines.alike(ours, theirs)


def _missing(seen: Observation, log: str) -> str | None:
    """A program or module that the replay lacks, and that CI did not."""
    path = Path(seen.log)
    output = path.read_text(errors="replace") if path.is_file() else seen.verdict.excerpt
    ours, theirs = map(missing_programs_and_modules, (output, log))
    return next((name for name in reversed(ours) if name not in theirs), None)
