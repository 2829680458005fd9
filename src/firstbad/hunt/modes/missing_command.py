"""A command that cannot be started is wrong use, not a regression."""

from collections.abc import Sequence

from firstbad.errors import Cause, FirstbadError
from firstbad.git import history
from firstbad.hunt.runs.session import Session
from firstbad.hunt.runs.target import Target
from firstbad.judges.exit_code import COMMAND_MISSING
from firstbad.model import Observation
from firstbad.report.errors import search as errors
from firstbad.request import CommandCheck
from firstbad.sandbox.shell import scripts_of


def lacks_command(seen: Observation) -> bool:
    return seen.exit_code in COMMAND_MISSING or seen.verdict.cause is Cause.NOT_STARTED


def refuse_missing_command(session: Session, at_bad: Observation) -> None:
    """At the bad end only: an older commit may lack the script, and is merely untestable."""
    if isinstance(check := session.request.check, CommandCheck) and lacks_command(at_bad):
        raise _not_started(check, at_bad)


def refuse_command_that_no_commit_has(session: Session, target: Target) -> None:
    """Asked when no older commit has passed."""
    root, check, runner = session.repo.root, session.request.check, session.runner
    if not isinstance(check, CommandCheck):
        return
    runs: Sequence[Observation] = [seen for seen in session.observations if seen.sha != target.bad]
    for script in scripts_of(check.line):
        committed = history.file_size(session.store, target.bad, script) is not None
        if committed or script in runner.overlay.paths or session.options.setup:
            continue
        if root and (root / script).is_file() and not runner.copies_dependencies:
            raise errors.script_not_committed(script)
        if any(
            script in seen.verdict.excerpt and "o such file" in seen.verdict.excerpt
            for seen in session.observations
        ):
            raise errors.script_not_found(script)
    if target.failure.missing_command and all(lacks_command(seen) or seen.exit_code is None for seen in runs):
        raise _not_started(check, session.runs_at(target.bad)[0])


def _not_started(check: CommandCheck, seen: Observation) -> FirstbadError:
    return errors.command_not_started(seen.verdict.excerpt.strip().rpartition("\n")[2] or check.line)
