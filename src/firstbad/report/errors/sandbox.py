"""What keeps a check from being run or judged on this machine."""

from enum import Enum
from pathlib import Path

from firstbad.errors import FirstbadError, Unsupported
from firstbad.model import short
from firstbad.report.reasons.readings import Unreadable


class Shortage(Enum):
    """What ran out, and what to do about it."""

    DISK = ("disk space", "Free some space (TMPDIR moves the scratch trees)")
    MEMORY = ("memory", "Free some memory or run fewer things at once")
    PROCESSES = ("processes or threads", "Raise the limit (`ulimit -u`) or run fewer things at once")


def machine_ran_out(shortage: Shortage, said: str, sha: str, log: Path) -> FirstbadError:
    what, cure = shortage.value
    quoted = f' ("{said}")' if said else ""
    return FirstbadError(
        f"The machine ran out of {what} while testing {short(sha)}{quoted}, so that run does not count.",
        f"{cure}, then add `--resume`. The run's log is {log}.",
    )


def no_shell() -> FirstbadError:
    return FirstbadError("No shell was found to run the command.", "Put `bash` or `sh` on the PATH.")


def overlay_outside(path: str) -> FirstbadError:
    return FirstbadError(
        f"The overlay `{path}` is not among the repository's files.",
        "Put it where the command expects it, or call it by its full path in the command.",
    )


def overlay_missing(path: str) -> FirstbadError:
    return FirstbadError(
        f"The overlay `{path}` does not exist.", "Give the path of a file in the repository."
    )


def editable_install(module: str, source: str, install_line: str) -> Unsupported:
    return Unsupported(
        f"Your Python environment imports `{module}` from your checkout through an editable install, "
        "so every commit would run today's code.",
        *_own_install(source, install_line),
    )


def installed_copy(module: str, source: str, install_line: str) -> Unsupported:
    return Unsupported(
        f"Your Python environment imports `{module}` from an installed copy of your project, "
        "so every commit would run that copy's code.",
        *_own_install(source, install_line),
    )


def _own_install(source: str, install_line: str) -> tuple[str, str]:
    return (
        f"Give each commit its own install: `--setup '{install_line}'`.",
        f"For pure Python, it is enough to start the command with `env PYTHONPATH={source}`.",
    )


def unreadable_baseline(error: Unreadable) -> FirstbadError:
    return FirstbadError(f"The baseline {error}.", "Give `--baseline` another picture.")


def picture_lost(path: Path) -> FirstbadError:
    return FirstbadError(
        f"The kept picture {path} is missing or damaged.", "Search again without `--resume`."
    )
