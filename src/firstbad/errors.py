"""Failures that we expect. Each names its cause and the next step, and is shown with no traceback."""


class FirstbadError(Exception):
    """Wrong use, configuration or surroundings. The command exits with 2."""

    def __init__(self, cause: str, *next_steps: str) -> None:
        super().__init__(" ".join((cause, *next_steps)))
        self.cause = cause
        self.next_steps = next_steps


class Unsupported(FirstbadError):
    """The check cannot be run here at any commit. A search answers `unsupported`."""


class Untestable(Exception):
    """This commit cannot be tested; others may be. The message is the reason shown."""
