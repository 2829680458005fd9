"""A run that a search asks for."""

from dataclasses import dataclass
from enum import Enum, auto

from firstbad.model import Failure, Phase
from firstbad.packages import AsOf
from firstbad.sandbox.interfaces import Executor, Judge


class Reuse(Enum):
    NOTHING = auto()
    UNUSED = auto()  # One that was made ahead for this commit.
    SAME_COMMIT = auto()
    SAME_DEPENDENCIES = auto()
    ANY_INSTALL = auto()  # To learn whether an install holds any of its commit's code.


@dataclass(frozen=True)
class RunRequest:
    sha: str
    phase: Phase
    executor: Executor
    judge: Judge
    failure: Failure
    reuse: Reuse = Reuse.NOTHING
    as_of: AsOf | None = None  # With a time, if it is to have one: never `of_commit`.
    leave_out: tuple[str, ...] = ()
    beside: "RunRequest | None" = None  # The next run, whose install may be made together with this one's.
