"""A command that cannot be started is wrong use, not a regression."""

from collections.abc import Sequence

from firstbad.errors import FirstbadError
from firstbad.git import history
from firstbad.hunt import evidence
from firstbad.hunt.session import Session
from firstbad.model import Observation
from firstbad.request import CommandCheck
from firstbad.sandbox.shell import scripts_of


def refuse_missing_command(session: Session, seen: Observation) -> None:
    """At the bad end only: an older commit may lack the script, and is merely untestable."""
    at_bad = seen.sha == session.bad and isinstance(session.request.check, CommandCheck)
    if at_bad and evidence.lacks_command(seen):
        raise _not_started(session, seen)


def refuse_command_that_no_commit_has(session: Session, runs: Sequence[Observation]) -> None:
    """`runs` are of older commits, none of which passed."""
    root = session.repo.root
    if not isinstance(session.request.check, CommandCheck):
        return
    for script in scripts_of(session.executor.command):
        committed = history.file_size(session.store, session.bad, script) is not None
        if committed or script in session.runner.overlay.paths or session.options.setup:
            continue
        if root and (root / script).is_file() and not session.runner.copies_dependencies:
            raise FirstbadError(
                f"`{script}` is not committed, so no scratch tree has it.", f"Add `--overlay {script}`."
            )
        if any(script in seen.verdict.excerpt and "o such file" in seen.verdict.excerpt for seen in runs):
            raise FirstbadError(
                f"`{script}` was not found.", "The command runs at the repository's root: check the path."
            )
    if session.failure.missing_command and all(
        evidence.lacks_command(seen) or seen.exit_code is None for seen in runs
    ):
        raise _not_started(session, next(seen for seen in session.observations if seen.sha == session.bad))


def _not_started(session: Session, seen: Observation) -> FirstbadError:
    verdict = seen.verdict
    said = verdict.excerpt.strip().rpartition("\n")[2]
    return FirstbadError(
        f"The command was not found, or could not be started: {said or session.executor.command}.",
        "Check its spelling, install it with `--setup`, or add an uncommitted script with `--overlay`.",
    )
