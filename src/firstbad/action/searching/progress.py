"""A search's progress, as lines of the job's log."""

import time
from collections.abc import Callable

from firstbad.hunt.progress import Listener, Window
from firstbad.model import Observation, Phase
from firstbad.report.messages import action_log as log
from firstbad.result import Result

LONGEST_SILENCE = 60
Preview = Callable[[Result], None]


class LogListener(Listener):
    def __init__(self, say: Callable[[str], None], preview: Preview | None = None) -> None:
        self._say, self._preview = say, preview
        self._suspects = 0
        self._spoke = time.monotonic()

    def message(self, text: str) -> None:
        self._spoke = time.monotonic()
        self._say(text)

    def started(self, sha: str, phase: Phase) -> None:
        self._spoke = time.monotonic()

    def alive(self, sha: str, seconds: float, last_line: str) -> None:
        if time.monotonic() - self._spoke > LONGEST_SILENCE:
            self.message(log.still_running(sha, seconds, last_line))

    def finished(self, seen: Observation) -> None:
        self.message(log.finished(seen))

    def narrowed(self, window: Window) -> None:
        if len(window.suspects) != self._suspects:
            self._suspects = len(window.suspects)
            self.message(log.suspects_left(self._suspects))

    def confirmed(self, result: Result) -> None:
        if self._preview:
            self._preview(result)
