"""Why an agent's settings file cannot be rewritten without loss."""

from enum import StrEnum

from firstbad.errors import FirstbadError

REPEATED_KEY = "a key is repeated, and one of its values would be lost"


class SettingsFault(StrEnum):
    TOO_LARGE = "is larger than the limit of {:,} bytes"
    NOT_JSON = "is not plain JSON ({})"
    NO_LISTS = "does not hold its hooks as lists under `hooks`"


def cannot_rewrite(path: str, fault: SettingsFault, detail: object, hooks: str) -> FirstbadError:
    return FirstbadError(
        f"{path} {fault.format(detail)}, so nothing was changed.",
        f"Mend it and run again, or edit it by hand. firstbad's part is `{hooks}`.",
    )
