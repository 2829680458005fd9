"""Why a commit could not be made ready for its test."""

from firstbad.errors import Cause, Untestable
from firstbad.model import short


def set_up_failed(exit_code: int | None) -> Untestable:
    how = "ran out of time" if exit_code is None else f"exited with {exit_code}"
    return Untestable(f"set-up {how}", Cause.SET_UP)


def reset_failed(output: str) -> Untestable:
    last = output.strip().splitlines()[-1:] or ["no output"]
    return Untestable(f"the reset command failed: {last[0][:200]}", Cause.SET_UP)


def script_missing(path: str, sha: str) -> Untestable:
    return Untestable(f"`{path}` does not exist at {short(sha)}", Cause.NOT_STARTED)


def submodule_missing(path: str, problem: str) -> Untestable:
    text = f"it fails without submodule `{path}`, which cannot be fetched ({problem})"
    return Untestable(text, Cause.CHECKOUT)


def other_dependencies(folder: str, install_line: str) -> Untestable:
    text = f"its dependency files differ from yours, so `{folder}` was not lent"
    return Untestable(f"{text}; add `--setup '{install_line}'`", Cause.CHECKOUT)
