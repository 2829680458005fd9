"""What can go wrong with checkpoints, rewinds and agents' hooks. Hooks import this: keep it light."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from firstbad.errors import FirstbadError
from firstbad.report.messages.checkpoints import clean_label, path_lines

_LATER = "Choose a later one."


def no_working_tree(folder: Path) -> FirstbadError:
    cause = f"Checkpoints record a working tree, and {folder} is not in one."
    return FirstbadError(cause, "Run firstbad in a checkout.")


def busy() -> FirstbadError:
    return FirstbadError(
        "Another firstbad is recording or rewinding these files.", "Try again when it is done."
    )


def cannot_use(home: Path, error: OSError) -> FirstbadError:
    advice = "Check the free space and the permissions, then run again."
    return FirstbadError(f"Cannot use {error.filename or home}: {error.strerror}.", advice)


def cannot_read(path: Path, error: OSError) -> FirstbadError:
    return FirstbadError(f"Cannot read {path}: {error.strerror}.", "Check who owns it.")


def newer_format(found: int, known: int) -> FirstbadError:
    cause = f"The checkpoints here have format {found}, and this firstbad reads up to {known}."
    return FirstbadError(cause, "Upgrade firstbad.")


def damaged(path: Path) -> FirstbadError:
    advice = "Move it aside to start a new one; `git log --all --author=firstbad` shows the old snapshots."
    return FirstbadError(f"The list of checkpoints, {path}, is damaged.", advice)


def bad_setting(name: str, text: str, default: int) -> FirstbadError:
    cause = f"The git setting `firstbad.{name}` is `{text}`, not a whole number above 0."
    return FirstbadError(cause, f"Set it like `git config firstbad.{name} {default}`.")


def no_such_checkpoint(name: str) -> FirstbadError:
    return FirstbadError(f"There is no checkpoint `{name}`.", "`firstbad checkpoints` lists them.")


def files_lost(name: str) -> FirstbadError:
    return FirstbadError(f"Git no longer has the files of checkpoint {name}.", _LATER)


def is_earliest(name: str) -> FirstbadError:
    return FirstbadError(f"Checkpoint {name} is the earliest, so what it changed is not known.", _LATER)


def conflict(name: str, before: str, paths: Sequence[str]) -> FirstbadError:
    named = ", ".join(map(clean_label, paths[:5]))
    return FirstbadError(
        f"Checkpoint {name} cannot be taken back alone: it conflicts with later work"
        f"{named and f', which also changed {named}'}. No file was changed.",
        f"Edit by hand, or go back to just before it with `firstbad rewind {before}`.",
    )


def nothing_to_take_back(name: str, left_alone: Mapping[str, str]) -> FirstbadError:
    if left_alone:
        why, advice = f"a rewind does not touch {'; '.join(path_lines(left_alone))}", "Edit by hand."
    else:
        why, advice = (
            "it changed no file, or its change is gone already",
            "`firstbad checkpoints` lists the others.",
        )
    return FirstbadError(f"Checkpoint {name} was not taken back: {why}. No file was changed.", advice)


def nothing_to_undo() -> FirstbadError:
    return FirstbadError("There is no rewind to undo.", "`firstbad rewind ID` goes to any checkpoint.")


def cannot_prepare(error: FirstbadError) -> FirstbadError:
    return FirstbadError(error.cause, "No file was changed. Check the free space.")


def stopped_half_way(error: OSError) -> FirstbadError:
    cause = f"The rewind stopped half-way, at {error.filename2 or error.filename}: {error.strerror}."
    return FirstbadError(cause, "Mend that and run it again, or go back with `firstbad rewind --undo`.")


def unknown_agent(name: str, known: Iterable[str]) -> FirstbadError:
    return FirstbadError(f"`{name}` is not an agent that firstbad knows.", f"Choose from {', '.join(known)}.")


def input_too_long(limit: int) -> FirstbadError:
    return FirstbadError(f"A hook's input is limited to {limit:,} bytes.")


def input_not_json() -> FirstbadError:
    return FirstbadError("The hook's input is not a JSON object.", "`firstbad checkpoint` records by hand.")
