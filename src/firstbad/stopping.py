"""Lets Ctrl-C and the budget end slow work of our own, such as a fetch or a copy. Agent hooks import this."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import TYPE_CHECKING

from firstbad.errors import Stopped

if TYPE_CHECKING:
    from subprocess import Popen

GRACE_SECONDS = 1.0  # Work that ends by itself within this time leaves a fuller answer.
POLL_SECONDS = 0.1


class _Scope:
    def __init__(self, reason: Callable[[], Stopped | None]) -> None:
        self.reason = reason
        self._noticed: float | None = None

    def overdue(self) -> Stopped | None:
        if not (stop := self.reason()):
            return None
        self._noticed = self._noticed or time.monotonic()
        return stop if time.monotonic() - self._noticed >= GRACE_SECONDS else None


_SCOPE: ContextVar[_Scope | None] = ContextVar("scope", default=None)


@contextlib.contextmanager
def stoppable(reason: Callable[[], Stopped | None]) -> Iterator[None]:
    """In here, and in this thread, slow work raises what `reason` gives."""
    before = _SCOPE.set(_Scope(reason))
    try:
        yield
    finally:
        _SCOPE.reset(before)


def stop_no_more() -> None:
    """The rest of the enclosing `stoppable` gives the answer, so it must go on to its end."""
    _SCOPE.set(None)


def check_stop() -> None:
    if (scope := _SCOPE.get()) and (stop := scope.overdue()):
        raise stop


@contextlib.contextmanager
def killed_on_stop(process: "Popen[bytes]") -> Iterator[None]:
    """Around the wait for a program. One that was cut short raises, since its exit code says nothing."""
    scope, done, killed = _SCOPE.get(), threading.Event(), threading.Event()
    if scope is None:
        yield
        return

    def watch() -> None:
        while not done.wait(POLL_SECONDS):
            if scope.overdue():
                killed.set()
                _kill_with_children(process.pid)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()
    # Ctrl-C in a terminal reaches the program too.
    if (killed.is_set() or process.returncode < 0) and (stop := scope.reason()):
        raise stop


def _kill_with_children(pid: int) -> None:
    import psutil

    with contextlib.suppress(psutil.Error):
        first = psutil.Process(pid)
        for process in (first, *first.children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                process.kill()
