"""An install in another thread, which lasts no longer than the run that started it."""

import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import copy_context
from typing import Self

from firstbad.sandbox.process import Cancelled

Tick = Callable[[], None]
_POLL = 0.05


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class InstallAlongside:
    """`install` says whether it worked. Its tick raises `Cancelled` once it is no longer wanted."""

    def __init__(self, install: Callable[[Tick], bool], tick: Tick) -> None:
        self._cancelled, self._began, self._waiting = threading.Event(), 0.0, tick
        self._pool = ThreadPoolExecutor(1)
        self._future = self._pool.submit(copy_context().run, install, self._tick)  # So it is `stoppable`.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._cancelled.set()
        self._pool.shutdown()

    @property
    def is_done(self) -> bool:
        return self._future.done()

    def give_head_start(self, seconds: float) -> None:
        """From the start of its first process, which is its first tick."""
        self._wait(lambda: bool(self._began) and time.monotonic() - self._began >= seconds)

    def worked(self) -> bool:
        self._wait(lambda: False)
        return self._future.result()

    def _wait(self, enough: Callable[[], bool]) -> None:
        while wait([self._future], _POLL).not_done and not enough():
            self._waiting()

    def _tick(self) -> None:
        self._began = self._began or time.monotonic()
        if self._cancelled.is_set():
            raise Cancelled
