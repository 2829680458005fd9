"""Why a fix cannot be searched for."""

from firstbad.errors import FirstbadError


def no_failing_end() -> FirstbadError:
    return FirstbadError(
        "To find a fix, firstbad needs an older commit that has the bug.",
        "Name one, such as a release: `--find-fix --bad v1.2`, the input `bad`, or `/bisect fix bad=v1.2`.",
    )


def not_by_date() -> FirstbadError:
    return FirstbadError(
        "`--since` looks for an older commit that passes, and `--find-fix` starts from one that fails.",
        "Leave out `--since`, and give that commit as `--bad`.",
    )


def not_by_number_or_picture() -> FirstbadError:
    return FirstbadError(
        "`--find-fix` does not judge numbers or pictures: it could not tell the bug from another change.",
        "Make the command fail when the bug shows, and leave out `--metric`, `--metric-file`, `--wall-time` "
        "and `--image`.",
    )


def not_in_checkpoints() -> FirstbadError:
    return FirstbadError(
        "`--find-fix` searches commits, not checkpoints.", "Leave out `--checkpoints` or `--find-fix`."
    )
