"""Wrong use of the command, and what keeps `init` and `demo` from writing."""

from enum import Enum
from pathlib import Path

from firstbad.errors import FirstbadError

_NEW_FOLDER = "Give `--keep` a new folder."


class WrongUse(Enum):
    """Each is the cause, then the next steps."""

    EMPTY_COMMAND = "The command is empty.", "Put it after `--`, as in `firstbad run -- pytest`."
    NO_CHECK = (
        "There is no check to bisect with.",
        "Give a command after `--`, as in `firstbad run -- pytest`, "
        "or use `--workflow`, `--from-run` or `--manual`.",
    )
    FROM_RUN_AND_MORE = (
        "`--from-run` says what to replay and where.",
        "Leave out `--workflow` and `--checkpoints`.",
    )
    MANUAL_AND_MORE = "`--manual` takes no command or workflow: you judge.", "Keep one of them."
    JOB_WITHOUT_WORKFLOW = (
        "`--job`, `--matrix` and `--step` choose within a workflow.",
        "Add `--workflow FILE`.",
    )
    SKIP_WITHOUT_WORKFLOW = "`--skip-step` leaves out a step of a workflow's job.", "Add `--workflow FILE`."
    MODE_WITHOUT_COMMAND = "A number, a picture or a failure rate needs a command.", "Give one after `--`."
    ID_OR_UNDO = "`rewind` takes a checkpoint's id or `--undo`.", "`firstbad checkpoints` lists the ids."
    AGENT_AND_MORE = "`--agent` goes only with `--remove`.", "Leave out the other options."
    NO_WORKING_TREE = "There is no working tree here.", "Run `firstbad init` in a checkout."

    def error(self) -> FirstbadError:
        return FirstbadError(*self.value)


def bad_matrix(entry: str) -> FirstbadError:
    return FirstbadError(f"`--matrix` takes KEY=VALUE, not {entry!r}.")


def remove_without_agent(workflow: str) -> FirstbadError:
    return FirstbadError(
        "`--remove` needs `--agent NAME`.", f"To stop bisecting on GitHub, delete {workflow}."
    )


def cannot_read(path: str, error: OSError) -> FirstbadError:
    return FirstbadError(f"{path} cannot be read: {error.strerror}.", "Check its permissions.")


def cannot_write(path: str, error: OSError) -> FirstbadError:
    return FirstbadError(f"{path} cannot be written: {error.strerror}.", "Mend that and run again.")


def not_empty(folder: Path) -> FirstbadError:
    return FirstbadError(f"{folder} is not empty.", _NEW_FOLDER)


def cannot_make(folder: Path, error: OSError) -> FirstbadError:
    return FirstbadError(f"{folder} cannot be made: {error.strerror}.", _NEW_FOLDER)
