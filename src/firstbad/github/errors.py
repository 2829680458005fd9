"""The kinds of failed request that callers tell apart."""

from firstbad.errors import FirstbadError


class ApiError(FirstbadError):
    def __init__(self, status: int, error: FirstbadError) -> None:
        super().__init__(error.cause, *error.next_steps)
        self.status = status


class NoAnswer(ApiError):
    """The request may have had its effect all the same."""


class Unavailable(ApiError):
    """Forbidden, absent or expired: asking again would not help."""


class NotFound(Unavailable):
    pass


def api_error(status: int, error: FirstbadError) -> ApiError:
    """A status of 0 says that there was no answer."""
    kinds = {0: NoAnswer, 403: Unavailable, 404: NotFound, 410: Unavailable}
    return kinds.get(status, NoAnswer if status >= 500 else ApiError)(status, error)
