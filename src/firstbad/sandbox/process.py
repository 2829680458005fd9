"""The processes of one run: started, watched, and all ended with it."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import psutil

from firstbad.sandbox.interfaces import Exit
from firstbad.sandbox.log import OutputReader, RunLog, for_judges

MARK = "FIRSTBAD_RUN"  # Inherited by all that a run starts, so detached children can be found.
GRACE_SECONDS = 2.0


class Cancelled(BaseException):
    """The run no longer matters. No executor or judge should catch this."""


class Processes:
    """`tick` is called while we wait, and may raise `Cancelled`. `home` holds the run's folders."""

    def __init__(self, home: Path, log: RunLog, user: int | None, tick: Callable[[], None]) -> None:
        self._home = home
        self._mark = f"{home}{os.sep}{os.urandom(4).hex()}"
        self._log = log
        self._user = user
        self._tick = tick
        self._earlier = set(psutil.pids())
        self._started: list[subprocess.Popen[bytes]] = []
        self._readers: list[threading.Thread] = []
        self._pipes: set[str] = set()

    def execute(self, argv: Sequence[str], cwd: Path, env: Mapping[str, str], timeout: float | None) -> Exit:
        self._tick()
        began = time.perf_counter()
        with OutputReader(self._log.write) as output:
            self._pipes.add(f"pipe:[{os.fstat(output.pipe).st_ino}]")
            self._readers.append(output)
            code: int | None
            try:
                process = self._start(argv, cwd, env, output.pipe)
            except OSError as error:
                code = output.not_started(argv[0], error)
            else:
                code = self._wait(process, None if timeout is None else began + timeout)
            seconds = time.perf_counter() - began
            return Exit(code, for_judges(output.so_far()), seconds, cut=output.cut)

    def survivors(self) -> list[psutil.Process]:
        new = set(psutil.pids()) - self._earlier
        return list({*running_in(self._home, new), *_writing_to(self._pipes, new)})

    def end(self) -> None:
        for _ in range(5):  # One of them may be starting another just now.
            left = self.survivors()
            self._end_groups(self._started, left)
            self._started.clear()
            if not left:
                break
        for reader in self._readers:
            reader.join(GRACE_SECONDS)

    def _start(
        self, argv: Sequence[str], cwd: Path, env: Mapping[str, str], output: int
    ) -> "subprocess.Popen[bytes]":
        program = argv[0]
        how: dict[str, Any] = {"start_new_session": True}
        if sys.platform == "win32":  # Windows looks along our own PATH, and from our own folder.
            how = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
            program = (
                shutil.which(cwd / program if "/" in program else program, path=env.get("PATH")) or program
            )
        if self._user is not None:
            how |= {"user": self._user, "group": self._user, "extra_groups": []}
        process = subprocess.Popen(
            [program, *argv[1:]],
            cwd=cwd,
            env={**env, MARK: self._mark, "PWD": str(cwd)},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            **how,
        )
        self._started.append(process)
        return process

    def _wait(self, process: "subprocess.Popen[bytes]", deadline: float | None) -> int | None:
        # `wait(timeout)` would poll, and be late.
        waiter = threading.Thread(target=process.wait, daemon=True)
        waiter.start()
        while True:
            waiter.join(0.05)
            if not waiter.is_alive():
                return process.returncode if process.returncode >= 0 else 128 - process.returncode
            self._tick()
            if deadline is not None and time.perf_counter() > deadline:
                with contextlib.suppress(psutil.Error):
                    first = psutil.Process(process.pid)
                    self._end_groups([process], [first, *first.children(recursive=True)])
                return None

    @staticmethod
    def _end_groups(leaders: Iterable["subprocess.Popen[bytes]"], members: list[psutil.Process]) -> None:
        end_all(members)
        if sys.platform != "win32":
            for leader in leaders:
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(leader.pid, signal.SIGKILL)


def running_in(home: Path, pids: Iterable[int]) -> list[psutil.Process]:
    """Those that a run under this folder started: by their mark, or as daemons that work there."""
    inside = f"{home}{os.sep}"
    found = []
    for pid in pids:
        with contextlib.suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            mark = process.environ().get(MARK, "")
            if mark.startswith(inside) or (
                process.ppid() == 1 and not mark and process.cwd().startswith(inside)
            ):
                found.append(process)
    return found


def _writing_to(pipes: set[str], pids: Iterable[int]) -> list[psutil.Process]:
    """A daemon may drop the mark and leave the folder, and still hold the output. Only Linux tells."""
    found = []
    for pid in pids:
        with contextlib.suppress(psutil.Error, OSError):
            if any(os.readlink(f"/proc/{pid}/fd/{number}") in pipes for number in (1, 2)):
                found.append(psutil.Process(pid))
    return found


def end_all(processes: list[psutil.Process]) -> None:
    """Ask first, so that a test's own clean-up can run."""

    def alive(process: psutil.Process) -> bool:
        with contextlib.suppress(psutil.Error):
            return process.status() != psutil.STATUS_ZOMBIE
        return False

    for end in (psutil.Process.terminate, psutil.Process.kill):
        for process in processes:
            with contextlib.suppress(psutil.Error):
                end(process)
        deadline = time.monotonic() + GRACE_SECONDS
        while (processes := list(filter(alive, processes))) and time.monotonic() < deadline:
            time.sleep(0.005)
