"""A command that gives no number or picture because it never started is wrong use."""

from firstbad.errors import FirstbadError
from firstbad.hunt.session import Session
from firstbad.judges.exit_code import COMMAND_MISSING
from firstbad.model import Observation
from firstbad.request import CommandCheck


def refuse_missing_command(session: Session, seen: Observation) -> None:
    """At the bad end only: an older commit may lack the script, and is merely untestable."""
    at_bad = seen.sha == session.bad and isinstance(session.request.check, CommandCheck)
    if at_bad and seen.exit_code in COMMAND_MISSING:
        said = seen.verdict.excerpt.strip().rpartition("\n")[2] or session.recipe.command
        raise FirstbadError(
            f"The command was not found, or could not be started: {said}.",
            "Check its spelling, install it with `--setup`, or add an uncommitted script with `--overlay`.",
        )
