"""What the commands print, besides a search's result."""

from collections.abc import Mapping
from pathlib import Path

from firstbad.model import counted, short
from firstbad.report.messages.checkpoints import path_section

# Progress

CONFIRMED = "Confirmed"
EXPLAINING = "{} Explaining it now; Ctrl-C keeps this answer."


def still_running(sha: str, seconds: float, last_line: str) -> str:
    return f"{short(sha)} is still running after {seconds:.0f} s: {last_line}".rstrip(": ")


def remaining(suspects: int, runs: int) -> str:
    return f"{counted(suspects, 'suspect')} left, about {counted(runs, 'run')} to go"


# Checkpoints

NO_CHECKPOINTS = (
    "No checkpoints yet. `firstbad checkpoint` records one, and "
    "`firstbad init --agent NAME` records every turn of a coding agent."
)
REWOUND_MARK = " (rewound)"
LEFT_OUT_OF = "Left out of checkpoint {}"
REWOUND = "Rewound to checkpoint {}: {}"
TOOK_BACK = "Took back checkpoint {}: {}"


def recorded(name: str, headline: str, left_out: Mapping[str, str]) -> str:
    return f"Checkpoint {name}: {headline}{path_section('Left out', left_out)}"


def restored(written: int, deleted: int, left_alone: Mapping[str, str], saved: str, was_undo: bool) -> str:
    back = f"firstbad rewind {saved if was_undo else '--undo'}"
    return (
        f"{counted(written, 'file')} written, {deleted:,} deleted.{path_section('Left as they are', left_alone)}\n"
        f"The files as they were are checkpoint {saved}: `{back}` brings them back."
    )


# `demo`

DEMO_COMMENT = "\nOn GitHub, the action would post this comment:\n"
DEMO_MISSED = "\nThat is not the planted break, {}."


def demo_start(commits: int, good: str) -> str:
    return (
        f"A small shop has {counted(commits, 'commit')}. Its workflow passed at the first, "
        f"and fails at the last.\n\n$ firstbad run --workflow ci.yml --good {short(good)}"
    )


def demo_end(runs: int, seconds: float, kept: Path | None) -> str:
    where = (
        f"The shop's repository is in {kept}." if kept else "To look around, run `firstbad demo --keep DIR`."
    )
    return (
        f"\nThose are the two planted breaks, found in {counted(runs, 'run')} and {seconds:.0f} s.\n{where}\n"
        "In your own repository, run `firstbad init`, or `firstbad run -- YOUR_TEST_COMMAND`."
    )
