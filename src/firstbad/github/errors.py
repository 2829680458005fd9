"""The kinds of failed request that callers tell apart."""

from firstbad.errors import FirstbadError


class ApiError(FirstbadError):
    def __init__(self, status: int, error: FirstbadError) -> None:
        super().__init__(error.cause, *error.next_steps)
        self.status = status


class Unavailable(ApiError):
    """This cannot be had, though other things may be. Every failure is one, except a token that is not valid."""


class NotFound(Unavailable):
    pass


class Locked(Unavailable):
    """The issue or pull request takes no comments."""


class Outage(Unavailable):
    """GitHub's own trouble, or a rate limit, that outlasted our retries. No setting of the user's would help."""


class NoAnswer(Outage):
    """The request may have had its effect all the same."""


class PartialAnswer(Outage):
    """The request worked, and its answer lacks a field that we need."""


def api_error(status: int, error: FirstbadError) -> ApiError:
    """A status of 0 says that there was no answer."""
    kinds = {0: NoAnswer, 401: ApiError, 404: NotFound, 429: Outage}
    return kinds.get(status, NoAnswer if status >= 500 else Unavailable)(status, error)
