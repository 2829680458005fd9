"""A test step that only calls tox does most of the job's installing. That part is done once, with the install."""

import contextlib
import re
from collections.abc import Callable
from dataclasses import replace

from firstbad.errors import Untestable
from firstbad.replay.running_job import RunningJob, StepFailed
from firstbad.sandbox.interfaces import Launch, Run
from firstbad.workflow.steps.commands import commands

Prepare = Callable[[Launch], Launch]

_RUNS_TESTS = re.compile(r"tox(?: (?:run|r|run-parallel|p))?(?: -.*)?")
_MAKES_ANEW = re.compile(r"\s(?:-\w*r\w*|--recreate|--notest|--installpkg)\b")
_NOT_ONE_COMMAND = re.compile(r"[\n;|&<>#`]")


class ToxInstall:
    """If making it fails, the test step does the same work again, and the judge sees that failure."""

    def __init__(self, job: RunningJob) -> None:
        self._package_of: str | None = None
        steps = job.step_range
        if job.first_test == steps.last and _only_calls_tox(steps.steps[steps.last].run):
            with contextlib.suppress(StepFailed, Untestable, _NotPlain):
                job.continued(job.run, steps, _without_tests).test(job.first_test)
                self._package_of = job.run.sha

    def keeping_package(self, run: Run, prepare: Prepare) -> Prepare:
        """tox builds and installs the package on every call, unless it is told not to."""
        if self._package_of != run.sha:
            self._package_of = None
            return prepare
        return lambda launch: prepare(replace(launch, env={**launch.env, "TOX_SKIP_PKG_INSTALL": "true"}))


class _NotPlain(Exception):
    """With its expressions filled in, the step is not one line of POSIX shell."""


def _only_calls_tox(script: str) -> bool:
    called = commands(script)
    return len(called) == 1 and bool(_RUNS_TESTS.fullmatch(called[0])) and not _MAKES_ANEW.search(called[0])


def _without_tests(launch: Launch) -> Launch:
    line = launch.script.replace("\\\n", " ").strip()
    if not line or _NOT_ONE_COMMAND.search(line):
        raise _NotPlain
    # A launcher's own `--` may come before tox, and the test runner's arguments after the last.
    ours, dashes, theirs = line.rpartition(" -- ") if " -- " in commands(line)[0] else (line, "", "")
    return replace(launch, script=f"{ours} --notest{dashes}{theirs}")
