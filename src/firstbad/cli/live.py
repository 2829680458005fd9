"""Progress on standard error: plain lines when piped, and a live display in a terminal."""

import contextlib
import os
import threading
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, TextIO

from firstbad.hunt.progress import Listener, Window
from firstbad.model import Observation, Outcome, Phase, short
from firstbad.report.messages import cli as messages
from firstbad.report.safe import log_text, one_line
from firstbad.result import Result

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

QUIET_SECONDS = 15  # Between signs of life in a log.
_COLOURS = {Outcome.PASS: "green", Outcome.FAIL: "red", Outcome.SKIP: "yellow"}


@contextlib.contextmanager
def watching(stream: TextIO) -> Iterator[Listener]:
    if not stream.isatty() or os.environ.get("TERM") == "dumb":
        yield PlainProgress(stream)
        return
    from rich.console import Console
    from rich.live import Live

    console = Console(file=stream, highlight=False)
    progress = LiveProgress(stream, console)
    with Live(console=console, get_renderable=progress.render, transient=True, redirect_stdout=False) as live:
        progress.redraw = live.refresh
        yield progress


class PlainProgress(Listener):
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._lock = threading.Lock()
        self._last_print = time.monotonic()

    def say(self, text: str, colour: str = "") -> None:
        with self._lock, contextlib.suppress(OSError):  # A closed pipe must not end the search.
            self._last_print = time.monotonic()
            print(log_text(text), file=self._stream, flush=True)

    def message(self, text: str) -> None:
        self.say(text)

    def alive(self, sha: str, seconds: float, last_line: str) -> None:
        if time.monotonic() - self._last_print >= QUIET_SECONDS:
            self.say(messages.still_running(sha, seconds, last_line))

    def finished(self, seen: Observation) -> None:
        values = list(seen.verdict.values.values())
        said = f"{values[0]:g}" if len(values) == 1 else seen.outcome
        line = f"{seen.phase:8}{short(seen.sha)}  {said}  {seen.seconds:.1f} s  {seen.verdict.reason}"
        self.say(line.rstrip(), _COLOURS[seen.outcome])

    def narrowed(self, window: Window) -> None:
        if window.high - window.low > 1:
            self.say(_status(window))

    def confirmed(self, result: Result) -> None:
        self.say(messages.EXPLAINING.format(result.summary))


class LiveProgress(PlainProgress):
    def __init__(self, stream: TextIO, console: "Console") -> None:
        super().__init__(stream)
        self.redraw: Callable[[], None] = lambda: None
        self._console = console
        self._window: Window | None = None
        self._status = ""
        self._running: list[tuple[str, Phase, float]] = []
        self._output: dict[str, str] = {}
        self._skipped: set[str] = set()

    def say(self, text: str, colour: str = "") -> None:
        self._console.print(log_text(text), style=colour or None, markup=False, emoji=False)

    def started(self, sha: str, phase: Phase) -> None:
        self._running.append((sha, phase, time.monotonic()))

    def alive(self, sha: str, seconds: float, last_line: str) -> None:
        self._output[sha] = one_line(last_line)

    def cancelled(self, sha: str) -> None:
        with self._lock:
            self._running.remove(next(run for run in self._running if run[0] == sha))
            self._output.pop(sha, None)

    def finished(self, seen: Observation) -> None:
        if any(run[0] == seen.sha for run in self._running):
            self.cancelled(seen.sha)
        if seen.outcome is Outcome.SKIP:
            self._skipped.add(seen.sha)
        super().finished(seen)

    def narrowed(self, window: Window) -> None:
        self._status = _status(window)
        wider = self._window
        if wider and len(window.line) == 2 and window.line[1] in wider.line:  # Keep the whole range in view.
            high = wider.line.index(window.line[1])
            window = Window(wider.line, high - 1, high, window.runs_to_go)
        self._window = window
        self.redraw()

    def confirmed(self, result: Result) -> None:
        self._status = messages.CONFIRMED
        super().confirmed(result)

    def render(self) -> "Text":
        from rich.text import Text

        text = Text(no_wrap=True, overflow="ellipsis")
        if self._window:
            for cell, colour in strip(self._window, self._skipped, min(self._console.width - 1, 72)):
                text.append(cell, colour)
            text.append(f"\n{self._status}\n", "bold")
        for sha, phase, began in list(self._running):
            text.append(f"{phase:8}{short(sha)}  {time.monotonic() - began:.0f} s  ")
            text.append(f"{self._output.get(sha, '')}\n", "dim")
        text.rstrip()
        return text


def strip(window: Window, skipped: set[str], width: int) -> list[tuple[str, str]]:
    """The range from good to bad. Shapes as well as colours tell the parts apart."""
    size = len(window.line)
    width = max(1, min(width, size))
    cells = []
    for cell in range(width):
        first, last = cell * size // width, (cell + 1) * size // width - 1
        if last <= window.low:
            cells.append(("▁", "green"))
        elif first > window.high:
            cells.append(("▄", "red"))
        else:
            cells.append(("░", "yellow") if window.line[first] in skipped else ("█", "cyan"))
    return cells


def _status(window: Window) -> str:
    return messages.remaining(window.high - window.low, window.runs_to_go)
