"""Runs to hand to toolchains and services, with real processes but no search around them."""

import contextlib
import itertools
import os
from pathlib import Path

from firstbad.folders import empty, give
from firstbad.model import Failure
from firstbad.request import Hints, Options, Request, WorkflowCheck
from firstbad.sandbox.log import RunLog
from firstbad.sandbox.process import Processes


def a_request(folder=".", run_as=None, on_runner=False, hints=None, toolchains=(), **options):
    return Request(
        Path(folder),
        WorkflowCheck("ci.yml"),
        Options(**options),
        hints or Hints(),
        run_as=run_as,
        on_runner=on_runner,
        toolchains=dict(toolchains),
    )


class BenchRun:
    sha = "0" * 40
    failure = Failure()

    def __init__(self, folder, user, secrets):
        self.user, self.env = user, dict(os.environ)
        self.tree, self.state, self.temp = folder / "work/repo", folder / "state", folder / "tmp"
        self.cache = folder.parent / "cache"
        for path in (self.tree, self.state, self.temp):
            empty(path, user)
        self.cache.mkdir(exist_ok=True)
        give(self.cache, user)
        self.log_path = folder / "log"
        self._log = RunLog(self.log_path, secrets)
        self._processes = Processes(folder, self._log, user, lambda: None)
        self._cleanup = contextlib.ExitStack()
        self._cleanup.callback(self._log.close)
        self._cleanup.callback(self._processes.end)

    def execute(self, argv, *, cwd=None, env=None, timeout=None):
        return self._processes.execute(argv, cwd or self.tree, self.env if env is None else env, timeout)

    def note(self, text):
        self._log.write(f"{text}\n".encode())

    def share(self, path):
        give(path, self.user)

    def defer(self, action):
        self._cleanup.callback(action)

    def end(self):
        self._cleanup.close()


@contextlib.contextmanager
def bench(area):
    """Yields a function that makes runs of one search."""
    numbers = itertools.count(1)
    with contextlib.ExitStack() as runs:

        def new_run(user=None, secrets=()):
            run = BenchRun(area / f"run{next(numbers)}", user, secrets)
            runs.callback(run.end)
            return run

        yield new_run
