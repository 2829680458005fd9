"""Why a search cannot start or go on."""

from pathlib import Path

from firstbad.errors import FirstbadError, Stopped
from firstbad.model import counted, short

_START_AGAIN = "Run without `--resume` to start again."


def interrupted() -> Stopped:
    return Stopped("The search was interrupted")


def budget_spent(seconds: float) -> Stopped:
    return Stopped(f"The budget of {seconds:.0f} s ran out")


def runs_spent(most: int) -> Stopped:
    return Stopped(f"The limit of {counted(most, 'run')} was reached")


def default_runs_spent(most: int) -> Stopped:
    return Stopped(f"The default limit of {most:,} runs, which `--max-runs` lifts, was reached")


def cannot_go_on(error: OSError) -> FirstbadError:
    where = f" at {error.filename}" if error.filename else ""
    return FirstbadError(
        f"The search cannot go on: {error.strerror or error}{where}.",
        "Free some space or check the permissions (TMPDIR moves the scratch trees), then add `--resume`.",
    )


def output_in_use(out: Path) -> FirstbadError:
    return FirstbadError(f"Another search is writing to {out}.", "Choose another `--out`.")


def not_our_file(path: Path) -> FirstbadError:
    return FirstbadError(
        f"{path} is in the way, and no search wrote it.", "Choose another `--out`, or move it."
    )


def journal_too_large(path: Path, limit: int) -> FirstbadError:
    return FirstbadError(f"The journal {path} is over the limit of {limit >> 20} MiB.", _START_AGAIN)


def journal_line_damaged(path: Path, number: int) -> FirstbadError:
    return FirstbadError(f"Line {number} of the journal {path} is damaged.", _START_AGAIN)


def journal_damaged(path: Path, error: ValueError) -> FirstbadError:
    return FirstbadError(f"The journal {path} is damaged: {error}.", _START_AGAIN)


def journal_of_another_format(path: Path, newest: int) -> FirstbadError:
    return FirstbadError(f"{path} is no journal of format 1 to {newest}.", "Upgrade firstbad.", _START_AGAIN)


def journal_of_another_search(out: Path) -> FirstbadError:
    return FirstbadError(
        f"The journal in {out} belongs to a search with other ends or another check.",
        "Repeat that search's options, or leave out `--resume`.",
    )


def no_history_in_common(good: str, bad: str) -> FirstbadError:
    return FirstbadError(
        f"{short(good)} and {short(bad)} have no history in common.",
        "Choose a good commit among the bad one's ancestors, or fetch the missing history.",
    )


def ends_hold_the_same_files() -> FirstbadError:
    cause = "The good end and the bad end hold the same files, so there is nothing to bisect."
    return FirstbadError(cause, "Choose an earlier `--good`.")


def script_not_committed(script: str) -> FirstbadError:
    return FirstbadError(
        f"`{script}` is not committed, so no scratch tree has it.", f"Add `--overlay {script}`."
    )


def script_not_found(script: str) -> FirstbadError:
    return FirstbadError(
        f"`{script}` was not found.", "The command runs at the repository's root: check the path."
    )


def command_not_started(complaint: str) -> FirstbadError:
    return FirstbadError(
        f"The command was not found, or could not be started: {complaint}.",
        "Check its spelling, install it with `--setup`, or add an uncommitted script with `--overlay`.",
    )


def pillow_missing() -> FirstbadError:
    return FirstbadError(
        "`--image` needs Pillow, which is not installed.",
        "Install firstbad with its extra `image`: in its clone, `pip install '.[image]'`.",
    )


def picture_shared() -> FirstbadError:
    return FirstbadError("Runs that overlap would all write one picture.", "Give `--image` a relative path.")


def right_picture_unknown() -> FirstbadError:
    return FirstbadError(
        "`--image` needs to know what the right picture is.", "Add `--good`, `--since` or `--baseline`."
    )


def baseline_missing(name: str) -> FirstbadError:
    return FirstbadError(f"The baseline `{name}` is not a file.", "Check the path.")


def no_checkpoints() -> FirstbadError:
    return FirstbadError(
        "There are no checkpoints in this working tree.",
        "`firstbad init --agent NAME` records every turn, and `firstbad checkpoint` records one by hand.",
    )


def checkpoints_lost(lost: int, home: Path) -> FirstbadError:
    return FirstbadError(
        f"Git no longer has {counted(lost, 'checkpoint')}: the refs were deleted.",
        f"Choose a later `--good`, or start a new list by removing {home}.",
    )


def checkpoint_is_both_ends(number: str) -> FirstbadError:
    return FirstbadError(f"Checkpoint {number} cannot be both ends.", "Choose a later `--bad`.")


def checkpoint_off_the_line(number: str) -> FirstbadError:
    cause = f"Checkpoint {number} does not lead to the bad end: it is later, or a rewind dropped it."
    return FirstbadError(cause, "`firstbad checkpoints` lists them.")
