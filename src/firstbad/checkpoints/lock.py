"""A lock that the system releases when its holder dies. `filelock` takes too long to import for a hook."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from firstbad.errors import FirstbadError

if sys.platform == "win32":
    import msvcrt

    def _take(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
else:
    import fcntl

    def _take(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


@contextmanager
def locked(path: Path, patience: float) -> Iterator[None]:
    deadline = time.monotonic() + patience
    with open(path, "wb") as file:
        while True:
            try:
                _take(file.fileno())
                break
            except (BlockingIOError, PermissionError):
                if time.monotonic() > deadline:
                    raise FirstbadError(
                        "Another firstbad is recording or rewinding these files.",
                        "Try again when it is done.",
                    ) from None
                time.sleep(0.01)
        yield
