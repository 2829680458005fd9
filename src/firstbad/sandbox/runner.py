"""Runs one commit: a clean tree, the install, the test, the verdict, and nothing left running."""

import contextlib
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path

from firstbad.ecosystems.dependency_files import is_dependency_file
from firstbad.errors import Untestable
from firstbad.folders import check_space, empty, give
from firstbad.git import history
from firstbad.git.store import Store
from firstbad.model import Failure, Observation, Outcome, Phase, Verdict
from firstbad.request import CommandCheck, Request
from firstbad.sandbox import environment
from firstbad.sandbox.area import short_way_to
from firstbad.sandbox.contract import Executor, Exit, Install, Judge, Launch
from firstbad.sandbox.leaks import LeakGuard
from firstbad.sandbox.lending import Lender, Loan
from firstbad.sandbox.log import RunLog
from firstbad.sandbox.overlay import Overlay
from firstbad.sandbox.process import Processes
from firstbad.sandbox.shell import shell_argv
from firstbad.sandbox.slots import Kept, Slot, Slots

SPARE_SLOTS = 3


class Reuse(Enum):
    NOTHING = auto()
    SAME_COMMIT = auto()
    SAME_DEPENDENCIES = auto()
    ANY_INSTALL = auto()  # To learn whether an install holds any of its commit's code.


@dataclass(frozen=True)
class RunRequest:
    sha: str
    phase: Phase
    executor: Executor
    judge: Judge
    failure: Failure
    reuse: Reuse = Reuse.NOTHING


class ActiveRun:
    """The `Run` of `contract.py`."""

    def __init__(
        self, runner: "Runner", trial: RunRequest, slot: Slot, log: RunLog, tick: Callable[[], None]
    ) -> None:
        request = runner.request
        self.sha, self.failure, self.user = trial.sha, trial.failure, request.run_as
        self.tree, self.state, self.temp, self.cache = slot.tree.path, slot.state, slot.temp, runner.cache
        temp = short_way_to(self.temp, slot.folder.parent)
        self.env = environment.for_run(runner.inherited, runner.checkout, self.tree, temp)
        if self.user is not None:
            self.env |= environment.of_user(self.user, self.state)
        self.env |= {**request.options.env, "FIRSTBAD_SHA": trial.sha}
        self.processes = Processes(slot.folder, log, self.user, tick)
        self.cleanup = contextlib.ExitStack()
        self._log = log
        limit = request.options.timeout
        self._deadline = None if limit is None else time.monotonic() + limit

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
        return self.processes.execute(
            argv, cwd or self.tree, self.env if env is None else env, min(limits, default=None)
        )

    def note(self, text: str) -> None:
        self._log.write(f"{text}\n".encode(errors="replace"))

    def share(self, path: Path) -> None:
        give(path, self.user)

    def defer(self, action: Callable[[], None]) -> None:
        self.cleanup.callback(action)


class Runner:
    def __init__(
        self, request: Request, store: Store, area: Path, executor: Executor, overlay: Overlay
    ) -> None:
        self.request = request
        self.cache = area / "cache"
        empty(self.cache, request.run_as)
        self.secrets = (*request.secrets, *request.options.env.values())
        self.inherited = environment.inherited(request.secrets, request.on_runner)
        self.checkout = store.source.root if store.source else None
        lends = isinstance(request.check, CommandCheck) and not request.on_runner
        self.lender = Lender(store.source if lends else None, executor.setup_text, executor.command)
        self._guard = LeakGuard(self.checkout if lends else None, executor.command)
        self._store = store
        self.overlay = overlay
        self.slots = Slots(area, store, request.run_as, request.options.jobs + SPARE_SLOTS)

    def installs(self, executor: Executor) -> bool:
        """Whether there is an install that a later run could reuse."""
        return bool(executor.setup_text or self.lender.loans) and not (
            executor.setup_text and self.request.options.reset
        )

    def same_dependencies(self, executor: Executor, one: str, other: str, also: Sequence[str] = ()) -> bool:
        inputs = {*executor.install_inputs, *also}
        changed = (change.path for change in history.changes(self._store, one, other, renames=False))
        return not any(path in inputs or is_dependency_file(path) for path in changed)

    def run(
        self, trial: RunRequest, log_path: Path, tick: Callable[[Callable[[], str]], None]
    ) -> Observation:
        """`tick` is called while we wait, with a way to read the newest output. It may raise `Cancelled`."""
        began = time.monotonic()
        log = RunLog(log_path, self.secrets)
        with contextlib.closing(log), self.slots.take(lambda kept: self._fits(kept, trial)) as (slot, kept):
            ended, warm = None, False
            try:
                warm = self._lay_out(slot, trial, kept)
                run = ActiveRun(self, trial, slot, log, lambda: tick(log.last_line))
                with run.cleanup:
                    try:
                        ended, withheld = self._install_and_test(run, trial, slot, kept if warm else None)
                        verdict = self.lender.reconsider(
                            trial.judge.judge(run, ended), withheld, ended.output
                        )
                    finally:
                        run.processes.end()
                self._guard.check(slot.temp)
                for path, problem in slot.tree.missing.items():
                    if verdict.outcome is not Outcome.PASS:
                        raise Untestable(
                            f"it fails without submodule `{path}`, which cannot be fetched ({problem})"
                        )
            except Untestable as reason:
                verdict = Verdict.because(reason)
                log.write(f"Untestable: {reason}\n".encode(errors="replace"))
        if log.error:
            raise log.error
        if verdict.outcome is not Outcome.PASS:
            check_space(self.cache)
        seen = Observation(
            trial.sha,
            trial.phase,
            verdict,
            None,
            round(time.monotonic() - began, 3),
            str(log_path),
            warm=warm,
        )
        return (
            replace(seen, exit_code=ended.code, step=ended.step, timed_out=ended.timed_out) if ended else seen
        )

    def _lay_out(self, slot: Slot, trial: RunRequest, kept: Kept | None) -> bool:
        """Put a commit's files in a slot. True when the kept install is there too."""
        extras = trial.executor.extras(trial.sha)
        warm = kept is not None and slot.start_from(kept, trial.sha, extras)
        if not warm:
            slot.start_clean(trial.sha, extras)
        self.overlay.lay(slot.tree.path, self.request.run_as)
        return warm

    def _fits(self, kept: Kept, trial: RunRequest) -> bool:
        if trial.reuse is Reuse.NOTHING or kept.executor is not trial.executor:
            return False
        if trial.reuse is Reuse.ANY_INSTALL:
            return kept.sha != trial.sha
        if trial.reuse is Reuse.SAME_COMMIT:
            return kept.sha == trial.sha and not kept.shared
        return self.same_dependencies(trial.executor, kept.sha, trial.sha, list(kept.edits))

    def _install_and_test(
        self, run: ActiveRun, trial: RunRequest, slot: Slot, kept: Kept | None
    ) -> tuple[Exit, Loan | None]:
        self._reset(run)
        if kept:
            run.note(f"Reusing the install of {kept.sha}")
            install, withheld = kept.install, kept.withheld
        else:
            install, withheld = self._install(run, trial, slot)

        def prepare(launch: Launch) -> Launch:
            launch = trial.judge.prepare(run, launch)
            return replace(launch, env=self._guard.watch(launch.env, run.temp))

        return trial.executor.test(run, install, prepare), withheld

    def _install(self, run: ActiveRun, trial: RunRequest, slot: Slot) -> tuple[Install, Loan | None]:
        withheld = self.lender.lend(run.tree, run.user)
        install = trial.executor.install(run)
        # A server that the set-up started ends with this run.
        if install.reusable and self.installs(trial.executor) and not run.processes.survivors():
            slot.keep(trial.sha, trial.executor, install, withheld, self.overlay.paths)
        return install, withheld

    def _reset(self, run: ActiveRun) -> None:
        line = self.request.options.reset
        if line:
            run.note(f"$ {line}")
            ended = run.execute(shell_argv(line))
            if ended.code != 0:
                last = ended.output.strip().splitlines()[-1:] or ["no output"]
                raise Untestable(f"the reset command failed: {last[0][:200]}")
