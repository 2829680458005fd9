"""Runs a job's steps in its container."""

import contextlib
import os
import tempfile
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from docker.types import CancellableStream

from firstbad.replay.services.engine import ENGINE_ERRORS, Engine, explain
from firstbad.report.reasons import containers as reasons
from firstbad.sandbox.interfaces import Exit, Run

OWNER_SCRIPT = 'chown -hR "$(stat -c %u:%g "$1")" "$@"'
_EXIT_CODE_SECONDS = 10


@dataclass(frozen=True)
class JobContainer:
    engine: Engine
    id: str
    run: Run
    env: dict[str, str]

    def execute(
        self,
        argv: Sequence[str],
        *,
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
        timeout: float | None = None,
    ) -> Exit:
        folder, variables = str(cwd or self.run.tree), dict(env or self.env)
        try:
            exec_id = self.engine.exec_create(self.id, list(argv), environment=variables, workdir=folder)[
                "Id"
            ]
            ended = relay(self.run, self.engine.exec_output(exec_id), timeout)
            return replace(ended, code=self._exit_code(exec_id)) if ended.code == 0 else ended
        except ENGINE_ERRORS as error:
            raise reasons.exec_failed(explain(error)) from None

    def _exit_code(self, exec_id: str) -> int:
        """The engine may close the output a moment before it records the code."""
        deadline = time.monotonic() + _EXIT_CODE_SECONDS
        while (state := self.engine.exec_inspect(exec_id))["Running"] or state["ExitCode"] is None:
            if time.monotonic() > deadline:
                raise reasons.exec_failed()
            time.sleep(0.02)
        return int(state["ExitCode"])


def restore_owner(engine: Engine, container: str, folders: Sequence[Path]) -> None:
    """Steps there run as root, and we could not clean up after them. Ids differ if it is rootless."""
    script = ["sh", "-c", OWNER_SCRIPT, "sh", *map(str, folders)]
    list(engine.exec_output(engine.exec_create(container, script, user="0", workdir="/")["Id"]))


def relay(run: Run, output: "CancellableStream[bytes]", timeout: float | None) -> Exit:
    """Pass the output through a process of the run, so that it is logged, redacted and timed like any."""
    with tempfile.TemporaryDirectory(dir=run.temp) as folder:
        pipe = Path(folder, "output")
        os.mkfifo(pipe, 0o600)
        run.share(Path(folder))
        writer = threading.Thread(target=_write, args=(output, pipe), daemon=True)
        writer.start()
        try:
            return run.execute(["cat", str(pipe)], timeout=timeout)
        finally:
            with contextlib.suppress(OSError, AttributeError):  # The stream may end while the SDK closes it.
                output.close()
            while writer.is_alive():  # It may be waiting for a reader that never started.
                os.close(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK))
                writer.join(0.05)


def _write(output: Iterable[bytes], pipe: Path) -> None:
    with (
        contextlib.suppress(OSError, *ENGINE_ERRORS),
        open(os.open(pipe, os.O_WRONLY | os.O_NOFOLLOW), "wb") as sink,
    ):
        for frame in output:
            sink.write(frame)
            sink.flush()
