"""Makes the runs that a search asks for: from the journal when it has them, and within the limits."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from pathlib import Path

from firstbad.errors import Stopped
from firstbad.git.repo import GitError
from firstbad.hunt.progress import Listener
from firstbad.model import Observation, Phase, counted, short
from firstbad.sandbox import journal
from firstbad.sandbox.process import Cancelled
from firstbad.sandbox.runner import Runner, RunRequest


class Dispatcher:
    def __init__(
        self, runner: Runner, out: Path, earlier: journal.Contents, listener: Listener, stop: threading.Event
    ) -> None:
        self.observations: list[Observation] = []
        self._runner = runner
        self._logs = out / "logs"
        self._logs.mkdir(exist_ok=True)
        self._journal = journal.Journal(out / journal.FILE_NAME, earlier)
        self._recorded = list(earlier.observations)
        self._listener = listener
        self._stop = stop
        self._options = runner.request.options
        self._began = time.monotonic()
        self._runs_begun = 0
        numbers = (log.name.partition("-")[0] for log in self._logs.iterdir())
        self._logs_before = max((int(number) for number in numbers if number.isdigit()), default=0)
        self._lock = threading.Lock()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    def recall(self, phase: Phase, question: str) -> None:
        """Take in all that the journal holds of a phase, in whatever order it was run."""
        for seen in [seen for seen in self._recorded if (seen.phase, seen.question) == (phase, question)]:
            self._recorded.remove(seen)
            self.observations.append(seen)

    def run_all(
        self,
        trials: Sequence[RunRequest],
        question: str,
        width: int,
        needed: Callable[[str], bool] = lambda sha: True,
    ) -> list[Observation]:
        """In the order asked. A run whose commit is no longer `needed` is cancelled and left out."""
        done = {index: seen for index, trial in enumerate(trials) if (seen := self._replay(trial, question))}
        todo = {index: trial for index, trial in enumerate(trials) if index not in done}
        if width == 1 or len(todo) < 2:
            for index, trial in todo.items():
                if needed(trial.sha) and (seen := self._run(trial, question, threading.Event(), False)):
                    done[index] = seen
        else:
            done |= self._run_together(todo, question, width, needed)
        return [done[index] for index in sorted(done)]

    def _run_together(
        self, trials: dict[int, RunRequest], question: str, width: int, needed: Callable[[str], bool]
    ) -> dict[int, Observation]:
        cancel = {index: threading.Event() for index in trials}
        done = {}
        stopped = None
        with ThreadPoolExecutor(width) as pool:
            try:
                running = {pool.submit(self._run, trials[i], question, cancel[i], True): i for i in trials}
                for future in as_completed(running):
                    try:
                        if seen := future.result():
                            done[running[future]] = seen
                    except Stopped as reason:  # Runs that are under way still count.
                        stopped = reason
                    for index, trial in trials.items():
                        if index not in done and not needed(trial.sha):
                            cancel[index].set()
            finally:
                for event in cancel.values():
                    event.set()
        if stopped:
            raise stopped
        return done

    def _replay(self, trial: RunRequest, question: str) -> Observation | None:
        for seen in self._recorded:
            if (seen.sha, seen.phase, seen.question) == (trial.sha, trial.phase, question):
                self._recorded.remove(seen)
                self.observations.append(seen)
                return seen
        return None

    def _run(
        self, trial: RunRequest, question: str, cancel: threading.Event, overlapped: bool
    ) -> Observation | None:
        if cancel.is_set():
            return None
        with self._lock:
            self._check_limits(beginning=True)
            self._runs_begun += 1
            log = (
                self._logs / f"{self._logs_before + self._runs_begun:03}-{trial.phase}-{short(trial.sha)}.log"
            )
        began = reported = time.monotonic()

        def tick(last_line: Callable[[], str]) -> None:
            nonlocal reported
            if cancel.is_set() or self._reason_to_stop():
                raise Cancelled
            if time.monotonic() - reported >= 1:
                reported = time.monotonic()
                self._listener.alive(trial.sha, reported - began, last_line())

        self._listener.started(trial.sha, trial.phase)
        try:
            seen = replace(self._runner.run(trial, log, tick), overlapped=overlapped, question=question)
            if self._stop.is_set():  # The same signal may have reached the test, or git.
                raise Cancelled
        except (Cancelled, GitError) as error:
            self._listener.cancelled(trial.sha)
            self._check_limits(beginning=False)
            if isinstance(error, GitError):
                raise
            log.unlink(missing_ok=True)
            return None
        self._journal.append(seen)
        self.observations.append(seen)
        self._listener.finished(seen)
        return seen

    def _reason_to_stop(self) -> str | None:
        if self._stop.is_set():
            return "The search was interrupted"
        if self._options.budget is not None and self.seconds >= self._options.budget:
            return f"The budget of {self._options.budget:.0f} s ran out"
        return None

    def _check_limits(self, beginning: bool) -> None:
        if reason := self._reason_to_stop():
            raise Stopped(reason)
        if beginning and self._options.max_runs is not None and self._runs_begun >= self._options.max_runs:
            raise Stopped(f"The limit of {counted(self._options.max_runs, 'run')} was reached")
