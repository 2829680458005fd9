"""A request to GitHub's API failed."""

from firstbad.errors import FirstbadError

NOT_JSON = "the answer is not JSON"


def failed(status: int, request: str, message: str, permission: str) -> FirstbadError:
    said = f" ({message})" if message else ""
    if status == 401:
        return FirstbadError(f"GitHub did not accept the token{said}.", "Give a valid token.")
    if status == 403:
        advice = f"Add `{permission}` under `permissions:` in the workflow."
        return FirstbadError(f"The token may not `{request}`{said}.", advice)
    if status == 0 or status >= 500:
        cause = f"GitHub did not answer `{request}`{said or f' ({status})'}."
        return FirstbadError(cause, "Check the API's address, or run this again later.")
    return FirstbadError(f"GitHub answered `{request}` with {status}{said}.")


def locked() -> FirstbadError:
    return FirstbadError("The conversation is locked, so it takes no comments.")


def issues_are_off() -> FirstbadError:
    return FirstbadError(
        "This repository has issues turned off.", "Turn them on to get the answer as an issue."
    )


def refused(request: str, message: str) -> FirstbadError:
    """For a reason that no permission changes."""
    return FirstbadError(f"GitHub refused `{request}` ({message}).")


def incomplete_answer(error: Exception) -> FirstbadError:
    return FirstbadError(f"GitHub's answer lacks a field, or has it in another form: {error}.")


def rate_limited(seconds: float) -> FirstbadError:
    minutes = round(seconds / 60) + 1
    return FirstbadError("GitHub's rate limit is used up.", f"Run this again in {minutes} minutes.")


def not_a_list(request: str) -> FirstbadError:
    return FirstbadError(f"GitHub's answer to `{request}` is not a list.")
