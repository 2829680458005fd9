"""What an executor and a judge are given: a scratch tree, its variables, and a way to start programs."""

import contextlib
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from firstbad.ecosystems import installed
from firstbad.folders import give
from firstbad.request import Request
from firstbad.sandbox import environment
from firstbad.sandbox.as_of import Redirection
from firstbad.sandbox.interfaces import Exit
from firstbad.sandbox.log import RunLog, for_judges
from firstbad.sandbox.machine import MachineWatch
from firstbad.sandbox.process import Processes
from firstbad.sandbox.run_request import RunRequest
from firstbad.sandbox.slots import Slot


class ScratchRun:
    """The `Run` of `interfaces.py`."""

    scratch = True

    def __init__(
        self,
        request: Request,
        env: dict[str, str],
        cache: Path,
        trial: RunRequest,
        slot: Slot,
        log: RunLog,
        tick: Callable[[], None],
        machine: MachineWatch,
    ) -> None:
        self.sha, self.failure, self.user = trial.sha, trial.failure, request.run_as
        self.tree, self.state, self.temp, self.cache = slot.tree.path, slot.state, slot.temp, cache
        self.env = env
        if self.user is not None:
            self.env |= environment.of_user(self.user, self.state)
        self.env |= {**request.options.env, "FIRSTBAD_SHA": trial.sha}
        self.processes = Processes(slot.folder, log, self.user, tick)
        self.cleanup = contextlib.ExitStack()
        self.redirection: Redirection | None = None
        self.reads_packages = False
        self.printed: list[installed.Distribution] = []
        self.leave_out, self.tick = trial.leave_out, tick
        self.overlapped = self.installed_last = False
        self._log, self._machine, self._limit = log, machine, request.options.timeout
        self.start_clock()

    def start_clock(self) -> None:
        self._deadline = None if self._limit is None else time.monotonic() + self._limit

    def adopt_install(self, output: bytes) -> None:
        """It was made alongside another run's."""
        self.overlapped = True
        self._log.write(output)
        if self.reads_packages:
            self.printed += installed.in_log(for_judges(output))

    def execute(
        self,
        argv: Sequence[str],
        *,
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
        timeout: float | None = None,
    ) -> Exit:
        limits = [] if timeout is None else [timeout]
        limits += [] if self._deadline is None else [self._deadline - time.monotonic()]
        cwd, env = cwd or self.tree, self.env if env is None else env
        if self.redirection:
            argv, env = self.redirection.applied(self, argv, cwd, env)
        ended = self.processes.execute(argv, cwd, env, min(limits, default=None))
        if self.reads_packages:
            self.printed += installed.in_log(ended.output)
        self._machine.saw(ended.code, ended.output)
        return ended

    def note(self, text: str) -> None:
        self._log.write(f"{text}\n".encode(errors="replace"))

    def share(self, path: Path) -> None:
        give(path, self.user)

    def defer(self, action: Callable[[], None]) -> None:
        self.cleanup.callback(action)
