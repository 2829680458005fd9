"""Runs a job's steps where the job wants them: here, or in its container."""

import contextlib
import os
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from firstbad.docker.connection import EngineError
from firstbad.docker.engine import Engine, Reply
from firstbad.errors import Untestable
from firstbad.sandbox.interfaces import Exit, Run

_EXIT_CODE_SECONDS = 10


@dataclass(frozen=True)
class JobContainer:
    engine: Engine
    id: str

    def execute(
        self, run: Run, argv: Sequence[str], cwd: Path, env: Mapping[str, str], timeout: float | None
    ) -> Exit:
        try:
            exec_id = self.engine.create_exec(self.id, argv, str(cwd), env)
            with self.engine.start_exec(exec_id) as reply:
                ended = _relay(run, reply, timeout)
            return replace(ended, code=self._exit_code(exec_id)) if ended.code == 0 else ended
        except EngineError as error:
            raise Untestable(f"the job container could not run a step: {error}") from None

    def _exit_code(self, exec_id: str) -> int:
        """The engine may close the output a moment before it records the code."""
        deadline = time.monotonic() + _EXIT_CODE_SECONDS
        while (code := self.engine.exit_code(exec_id)) is None:
            if time.monotonic() > deadline:
                raise EngineError("its output ended while it was still running")
            time.sleep(0.02)
        return code

    def give_back(self, folders: Sequence[Path]) -> None:
        """Steps there run as root, and we could not clean up after them. Ids differ if it is rootless."""
        script = ["sh", "-c", 'chown -hR "$(stat -c %u:%g "$1")" "$@"', "sh", *map(str, folders)]
        with self.engine.start_exec(self.engine.create_exec(self.id, script, "/", {}, user="0")) as reply:
            reply.response.read()


def _relay(run: Run, reply: Reply, timeout: float | None) -> Exit:
    """Pass the output through a process of the run, so that it is logged, redacted and timed like any."""
    with tempfile.TemporaryDirectory(dir=run.temp) as folder:
        pipe = Path(folder, "output")
        os.mkfifo(pipe, 0o600)
        run.share(Path(folder))
        feeder = threading.Thread(target=_feed, args=(reply, pipe), daemon=True)
        feeder.start()
        try:
            return run.execute(["cat", str(pipe)], timeout=timeout)
        finally:
            reply.hang_up()
            while feeder.is_alive():  # It may be waiting for a reader that never started.
                os.close(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK))
                feeder.join(0.05)


def _feed(reply: Reply, pipe: Path) -> None:
    with contextlib.suppress(OSError), open(os.open(pipe, os.O_WRONLY | os.O_NOFOLLOW), "wb") as sink:
        for frame in reply.frames():
            sink.write(frame)
            sink.flush()


@dataclass(frozen=True)
class RunningContainers:
    run: Run
    context: dict[str, Any] = field(default_factory=dict)  # `job.container` and `job.services`.
    container: JobContainer | None = None
    env: dict[str, str] | None = None  # What steps in the job container start from.

    def execute(
        self,
        argv: Sequence[str],
        *,
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
        timeout: float | None = None,
    ) -> Exit:
        if self.container is None:
            return self.run.execute(argv, cwd=cwd, env=env, timeout=timeout)
        return self.container.execute(self.run, argv, cwd or self.run.tree, env or self.env or {}, timeout)
