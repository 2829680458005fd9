"""Notes and log lines about the actions that a replay runs."""

from enum import StrEnum


class ActionNote(StrEnum):
    FETCHED = "Fetched {name} at {commit:.7}."
    COMMIT_GONE = "CI ran `{name}` at {wanted:.7}, which could not be fetched. The replay used {got:.7}."
    NOT_FETCHED = "{error.cause} A stand-in took its place{without}."
    FAILED = "`{uses}` failed here, so a stand-in took its place{without}."
    NO_OUTPUTS = "{error.cause} The outputs of job `{job}` were left empty."
    # For the log.
    PHASE = "--- {phase} {step}"
    POST_FAILED = "That step failed, which is not the failure being hunted."
    LEFT_IN_TEMP = "{path} was there before this run, and the action may find it in its way."


def without(names: tuple[str, ...]) -> str:
    return f", and may lack {', '.join(f'`{name}`' for name in names)}" if names else ""
