"""Makes the runs that a search asks for: from the journal when it has them, and within the limits."""

import threading
import time
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from pathlib import Path

from firstbad.errors import Stopped
from firstbad.git.repo import GitError
from firstbad.hunt.progress import Listener
from firstbad.hunt.runs import format1, journal
from firstbad.hunt.runs.journal import JournalEntry
from firstbad.hunt.runs.key import RunKey
from firstbad.hunt.runs.limits import Limits
from firstbad.model import Observation, Phase, short
from firstbad.report.errors import search as errors
from firstbad.request import Options
from firstbad.sandbox.process import Cancelled
from firstbad.sandbox.run_request import Reuse, RunRequest
from firstbad.stopping import stoppable

MAX_FLAKY_RUNS = 5000  # Unless `--max-runs` says otherwise.

Tick = Callable[[Callable[[], str]], None]
Perform = Callable[[RunRequest, Path, Tick], Observation]
Needed = Callable[[str], bool]


class Dispatcher:
    def __init__(
        self,
        options: Options,
        out: Path,
        earlier: journal.Contents,
        listener: Listener,
        limits: Limits,
    ) -> None:
        self.observations: list[JournalEntry] = []
        self._logs = out / "logs"
        self._logs.mkdir(exist_ok=True)
        self._search, self._path = earlier.search, out / journal.FILE_NAME
        self._journal = journal.Journal(self._path, earlier)
        self._recorded = list(earlier.observations)
        self._options, self._listener, self._stop = options, listener, limits.stop
        self.limits = limits
        self._runs_begun = 0
        numbers = (log.name.partition("-")[0] for log in self._logs.iterdir())
        self._logs_before = max((int(number) for number in numbers if number.isdecimal()), default=0)
        self._lock = threading.Lock()

    @property
    def seconds(self) -> float:
        return self.limits.seconds

    @property
    def interrupted(self) -> bool:
        return self._stop.is_set()

    def recall(self, key: RunKey, phases: Collection[Phase]) -> None:
        """Take in all that the journal holds of these phases, in whatever order it was run."""
        for seen in [seen for seen in self._recorded if seen.phase in phases and self._has_key(seen, key)]:
            self._take(seen, key)

    def forget(self, first: int) -> None:
        """Take back this observation and the later ones."""
        del self.observations[first:]
        self._journal = journal.Journal(self._path, journal.Contents(self._search, tuple(self.observations)))

    def run_all(
        self, requests: Sequence[RunRequest], key: RunKey, perform: Perform, width: int, needed: Needed
    ) -> list[JournalEntry]:
        """In the order asked. A run whose commit is no longer `needed` is cancelled and left out."""
        done = {index: seen for index, request in enumerate(requests) if (seen := self._replay(request, key))}
        todo = {index: request for index, request in enumerate(requests) if index not in done}
        cancel = {index: threading.Event() for index in todo}
        overlapped = width > 1 and len(todo) > 1
        perform = stoppable(self.limits.reason_to_stop)(perform)  # In whichever thread it is called.

        def run(index: int) -> None:
            if needed(todo[index].sha) and (
                seen := self._run(todo[index], key, perform, cancel[index], overlapped)
            ):
                done[index] = seen
            for other, request in todo.items():
                if overlapped and other not in done and not needed(request.sha):
                    cancel[other].set()

        if overlapped:
            _run_together(run, cancel, width)
        else:
            for index in todo:
                run(index)
        return [done[index] for index in sorted(done)]

    def _replay(self, request: RunRequest, key: RunKey) -> JournalEntry | None:
        for seen in self._recorded:
            fresh_enough = request.reuse not in (Reuse.NOTHING, Reuse.UNUSED) or not seen.warm
            if (
                (seen.sha, seen.phase) == (request.sha, request.phase)
                and fresh_enough
                and seen.left_out in ((), request.leave_out)
                and self._has_key(seen, key)
            ):
                return self._take(seen, key)
        return None

    def _has_key(self, seen: JournalEntry, key: RunKey) -> bool:
        if seen.key:
            return seen.key == key
        if seen.question == format1.BY_PERSON:
            return True
        # With `--flaky` every run is part of the proof.
        only_steers = seen.phase is Phase.SEARCH and key.shortcuts and not self._options.flaky
        return seen.question == format1.question(key) and (only_steers or not _lacks_env(seen, key))

    def _take(self, seen: JournalEntry, key: RunKey) -> JournalEntry:
        self._recorded.remove(seen)
        self.observations.append(replace(seen, key=key, warm=seen.warm or _lacks_env(seen, key)))
        return self.observations[-1]

    def _run(
        self, request: RunRequest, key: RunKey, perform: Perform, cancel: threading.Event, overlapped: bool
    ) -> JournalEntry | None:
        if cancel.is_set():
            return None
        with self._lock:
            self._check_limits(beginning=True)
            self._runs_begun += 1
            number = self._logs_before + self._runs_begun
        log = self._logs / f"{number:03}-{request.phase}-{short(request.sha)}.log"
        began = reported = time.monotonic()

        def tick(last_line: Callable[[], str]) -> None:
            nonlocal reported
            if cancel.is_set() or self.limits.reason_to_stop():
                raise Cancelled
            if time.monotonic() - reported >= 1:
                reported = time.monotonic()
                self._listener.alive(request.sha, reported - began, last_line())

        self._listener.started(request.sha, request.phase)
        try:
            made = perform(request, log, tick)
            made = replace(made, overlapped=made.overlapped or overlapped)
            if self._stop.is_set():  # The same signal may have reached the test, or git.
                raise Cancelled
        except (Cancelled, GitError) as error:
            self._listener.cancelled(request.sha)
            self._check_limits(beginning=False)
            if isinstance(error, GitError):
                raise
            log.unlink(missing_ok=True)
            return None
        seen = JournalEntry(**vars(made), key=key)
        self._journal.append(seen)
        self.observations.append(seen)
        self._listener.finished(seen)
        return seen

    def _check_limits(self, beginning: bool) -> None:
        if stop := self.limits.reason_to_stop():
            raise stop
        most = self._options.max_runs
        if beginning and most is not None and self._runs_begun >= most:
            raise errors.runs_spent(most)
        if beginning and most is None and self._options.flaky and len(self.observations) >= MAX_FLAKY_RUNS:
            raise errors.default_runs_spent(MAX_FLAKY_RUNS)


def _run_together(run: Callable[[int], None], cancel: dict[int, threading.Event], width: int) -> None:
    stopped = None
    with ThreadPoolExecutor(width) as pool:
        try:
            for future in as_completed([pool.submit(run, index) for index in cancel]):
                try:
                    future.result()
                except Stopped as reason:  # Runs that are under way still count.
                    stopped = reason
        finally:
            for event in cancel.values():
                event.set()
    if stopped:
        raise stopped


def _lacks_env(seen: JournalEntry, key: RunKey) -> bool:
    """Format 1 did not record the values of `--env`, so such a run is a shortcut: it steers and never proves."""
    return seen.key is None and bool(key.conditions.env)
