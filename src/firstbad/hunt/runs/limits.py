"""The clock of a search, and what ends it from outside: a signal or the budget."""

import threading
import time

from firstbad.errors import Stopped
from firstbad.report.errors import search as errors
from firstbad.request import Request


class Limits:
    def __init__(self, request: Request, stop: threading.Event) -> None:
        self.stop = stop
        self._budget = request.options.budget
        self._began = time.monotonic() - (time.time() - request.started if request.started else 0)

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    def reason_to_stop(self) -> Stopped | None:
        if self.stop.is_set():
            return errors.interrupted()
        if self._budget is not None and self.seconds >= self._budget:
            return errors.budget_spent(self._budget)
        return None
