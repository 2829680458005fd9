"""Runs one commit: a clean tree, the install, the test, the verdict, and nothing left running."""

import contextlib
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from firstbad.ecosystems import installed
from firstbad.ecosystems.dependency_files import is_dependency_file
from firstbad.ecosystems.installs import ExistingInstall
from firstbad.errors import FirstbadError, Untestable
from firstbad.folders import empty
from firstbad.git import history, searching
from firstbad.git.repo import GitError
from firstbad.git.store import Store
from firstbad.model import Observation, Outcome, Phase, Verdict
from firstbad.packages import Package
from firstbad.report.errors import sandbox as errors
from firstbad.report.messages import runs as messages
from firstbad.report.reasons import sandbox as reasons
from firstbad.request import CommandCheck, Request
from firstbad.sandbox import environment
from firstbad.sandbox.as_of import DatedInstalls
from firstbad.sandbox.dependencies import DependencyCopier
from firstbad.sandbox.import_guard import ImportGuard
from firstbad.sandbox.interfaces import Executor, Exit, Install, Launch, RunAgain
from firstbad.sandbox.log import RunLog
from firstbad.sandbox.machine import MachineWatch
from firstbad.sandbox.overlay import Overlay
from firstbad.sandbox.run_request import Reuse, RunRequest
from firstbad.sandbox.scratch_area import short_way_to
from firstbad.sandbox.scratch_run import ScratchRun
from firstbad.sandbox.secrets import Secrets
from firstbad.sandbox.shell import shell_argv
from firstbad.sandbox.side_by_side import InstallAlongside, Tick, cores
from firstbad.sandbox.slots import SavedInstall, Slot, Slots

SPARE_SLOTS = 3
HEAD_START = 0.5  # Seconds for the install alongside, so that the run's own is the last to write anything.


class Runner:
    def __init__(
        self, request: Request, store: Store, area: Path, executor: Executor, overlay: Overlay
    ) -> None:
        self.request = request
        self.cache = area / "cache"
        empty(self.cache, request.run_as)
        self._secrets = Secrets(request.options.env, request.secrets)
        self.secrets = self._secrets.values
        self.inherited = environment.inherited(request.secrets, request.on_runner)
        self.checkout = store.source.root if store.source else None
        is_local = isinstance(request.check, CommandCheck) and not request.on_runner
        self._dependencies = DependencyCopier(
            store.source if is_local else None, executor.setup_text, executor.command
        )
        self._guard = ImportGuard(
            self.checkout if is_local else None,
            executor.command,
            [folder.path for folder in self._dependencies.folders],
        )
        self._store = store
        self.overlay = overlay
        self.dated = DatedInstalls()
        self._overlaps_installs = cores() > 1 and not request.options.one_at_a_time
        self._install_seconds = 0.0
        self._slots = Slots(
            area,
            store,
            request.run_as,
            request.options.jobs + SPARE_SLOTS,
            request.options.measures,
            request.may_sudo,
        )

    @property
    def copies_dependencies(self) -> bool:
        return bool(self._dependencies.folders)

    @property
    def copied_folders(self) -> Sequence[ExistingInstall]:
        return self._dependencies.folders

    def missing_dependencies(self, tree: Path) -> tuple[str, ...]:
        """The user's dependency folders that do not fit the commit in this scratch tree."""
        return tuple(
            folder.path for folder in self._dependencies.folders if not (tree / folder.path).exists()
        )

    def leave_out_missing_submodules(self, sha: str) -> dict[str, str]:
        """From every run, those that cannot be fetched for this commit. Returns why, by path."""
        return self._slots.submodules.leave_out_missing(self._store, sha)

    def installs(self, executor: Executor) -> bool:
        """Whether there is an install that a later run could reuse."""
        return bool(executor.setup_text or self._dependencies.folders) and not (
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
        while True:
            try:
                return self._run_once(trial, log_path, tick)
            except RunAgain:
                trial = replace(trial, reuse=Reuse.NOTHING, beside=None)

    def _run_once(
        self, trial: RunRequest, log_path: Path, tick: Callable[[Callable[[], str]], None]
    ) -> Observation:
        began = time.monotonic()
        log, machine = RunLog(log_path, self.secrets), MachineWatch(self.cache)
        trial = replace(trial, failure=self._secrets.reveal(trial.failure))

        def waiting() -> None:
            machine.sample()
            tick(log.last_line)

        with (
            contextlib.closing(log),
            self._slots.take(lambda saved: self._fits(saved, trial)) as (slot, saved),
        ):
            ended, warm, run = None, False, None
            try:
                warm = self._lay_out(slot, trial, saved)
                machine.count_from_now()  # The slot's earlier files are gone.
                run = self._start(trial, slot, log, waiting, machine)
                with run.cleanup:
                    if trial.as_of:
                        paths = [*history.list_files(self._store, trial.sha), *self.overlay.paths]
                        run.redirection = run.cleanup.enter_context(
                            self.dated.redirection(trial.as_of, paths)
                        )
                    try:
                        ended, left_out = self._install_and_test(run, trial, slot, saved if warm else None)
                        verdict = self._dependencies.reconsider(
                            trial.judge.judge(run, ended), left_out, ended.output
                        )
                    finally:
                        run.processes.end()
                is_first = not (warm and saved and saved.unread_log is None)
                if (
                    is_first
                    and trial.executor.setup_text
                    and verdict.outcome is not Outcome.SKIP
                    and not ended.timed_out
                ):
                    slot.keep_tools_own_installs(trial.executor.command)
                self._guard.check(slot.temp, slot.tree.path)
                for path, problem in slot.tree.missing.items():
                    if verdict.outcome is not Outcome.PASS:
                        raise reasons.submodule_missing(path, problem)
            except RunAgain:
                slot.saved = None
                raise
            except Untestable as reason:
                verdict = Verdict.because(reason)
                log.write(f"{messages.untestable(reason)}\n".encode(errors="replace"))
            except FirstbadError as error:
                self._check_machine(machine, trial, log_path)
                cause, *steps = map(self._secrets.redact, (error.cause, *error.next_steps))
                FirstbadError.__init__(error, cause, *steps)  # It may quote the output.
                raise
            is_telling = trial.as_of or verdict.outcome is not Outcome.PASS
            packages = self._packages(run, slot) if run and run.reads_packages and is_telling else ()
        if log.error:
            raise log.error
        if verdict.outcome is not Outcome.PASS:
            self._check_machine(machine, trial, log_path)
        seen = Observation(
            trial.sha,
            trial.phase,
            self._secrets.stored(verdict),
            None,
            round(time.monotonic() - began, 3),
            str(log_path),
            warm=warm and not (run and run.overlapped),
            overlapped=bool(run and run.overlapped),
            installed_last=bool(run and run.installed_last),
            left_out=trial.leave_out,
            packages=packages,
        )
        return (
            replace(seen, exit_code=ended.code, step=ended.step, timed_out=ended.timed_out) if ended else seen
        )

    def _start(
        self, trial: RunRequest, slot: Slot, log: RunLog, tick: Tick, machine: MachineWatch
    ) -> ScratchRun:
        temp = short_way_to(slot.temp, slot.folder.parent)
        env = environment.for_run(self.inherited, self.checkout, slot.tree.path, temp)
        run = ScratchRun(self.request, env, self.cache, trial, slot, log, tick, machine)
        run.reads_packages = self._reads_packages(trial)
        return run

    def _reads_packages(self, trial: RunRequest) -> bool:
        """Only where a search for drift or a note may use them, since they fill the journal."""
        options, executor = self.request.options, trial.executor
        if options.flaky or options.measures:
            return trial.as_of is not None and not self.dated.has_read
        if trial.as_of or trial.phase is not Phase.ANCHOR:
            return trial.as_of is not None
        script = f"{executor.setup_text}\n{executor.command}"
        return not self.copies_dependencies or installed.starts_an_installer(script)

    def _packages(self, run: ScratchRun, slot: Slot) -> tuple[Package, ...]:
        places = [slot.state, slot.temp]
        with contextlib.suppress(GitError):  # The test may have removed its own tree.
            places += [run.tree / path for path in slot.tree.untracked()]
        view = run.redirection.view if run.redirection else None
        return self.dated.packages(installed.in_folders(places), run.printed, view)

    def _check_machine(self, machine: MachineWatch, trial: RunRequest, log: Path) -> None:
        def project_mentions(pattern: str) -> bool:
            given = "\n".join((trial.executor.command, trial.executor.setup_text, *self.overlay.texts()))
            return bool(re.search(pattern, given, re.I)) or searching.matches(self._store, trial.sha, pattern)

        if found := machine.shortage(project_mentions):
            raise errors.machine_ran_out(found[0], self._secrets.redact(found[1]), trial.sha, log)

    def _lay_out(self, slot: Slot, trial: RunRequest, saved: SavedInstall | None) -> bool:
        """Put a commit's files in a slot. True when the saved install is there too."""
        extras = trial.executor.extras(trial.sha)
        warm = saved is not None and slot.start_from(saved, trial.sha, extras)
        if not warm:
            slot.start_clean(trial.sha, extras)
        self.overlay.lay(slot.tree.path, self.request.run_as)
        return warm

    def _fits(self, saved: SavedInstall, trial: RunRequest) -> bool:
        if trial.reuse is Reuse.NOTHING or saved.executor is not trial.executor or saved.as_of != trial.as_of:
            return False
        # At the ends, a run must show whether the failure can do without those steps.
        as_good = (None, trial.leave_out, None if trial.phase is Phase.ANCHOR else ())
        if saved.install.steps_left_out not in as_good:
            return False
        if trial.reuse is Reuse.UNUSED:
            return saved.sha == trial.sha and saved.unread_log is not None
        if trial.reuse is Reuse.ANY_INSTALL:
            return saved.sha != trial.sha
        if trial.reuse is Reuse.SAME_COMMIT:
            return saved.sha == trial.sha and not saved.shared
        return self.same_dependencies(trial.executor, saved.sha, trial.sha, list(saved.edits))

    def _install_and_test(
        self, run: ScratchRun, trial: RunRequest, slot: Slot, saved: SavedInstall | None
    ) -> tuple[Exit, ExistingInstall | None]:
        self._reset(run)
        if trial.as_of and not trial.as_of.toolchains:
            self._dependencies.stand_in_for_active(run)
        if saved:
            if saved.unread_log is None:
                run.note(messages.reusing_install(saved.sha))
            else:
                run.adopt_install(saved.unread_log)
            install, left_out = saved.install, saved.left_out
        elif trial.beside and self._can_install_beside(trial.beside):
            install, left_out = self._install_side_by_side(run, trial, trial.beside, slot)
        else:
            install, left_out = self._install(run, trial, slot)

        def prepare(launch: Launch) -> Launch:
            launch = trial.judge.prepare(run, launch)
            return replace(launch, env=self._guard.watch(launch.env, run.temp, run.tree))

        return trial.executor.test(run, install, prepare), left_out

    def _install(
        self, run: ScratchRun, trial: RunRequest, slot: Slot
    ) -> tuple[Install, ExistingInstall | None]:
        left_out = self._dependencies.copy_into(run.tree, run.user, trial.as_of)
        install = trial.executor.install(run)
        # A server that the set-up started ends with this run.
        if install.reusable and self.installs(trial.executor) and not run.processes.survivors():
            slot.save(trial.sha, trial.executor, install, left_out, self.overlay.paths, trial.as_of)
        return install, left_out

    def _can_install_beside(self, other: RunRequest) -> bool:
        executor = other.executor
        may = self._overlaps_installs and executor.setup_text and self.installs(executor)
        return bool(may) and executor.installs_apart and not self._slots.has(partial(self._fits, trial=other))

    def _install_side_by_side(
        self, run: ScratchRun, trial: RunRequest, other: RunRequest, slot: Slot
    ) -> tuple[Install, ExistingInstall | None]:
        """No test starts until both are done. Unless both can be kept, installs are made one at a time from then on."""
        with InstallAlongside(partial(self._install_ahead, other), run.tick) as alongside:
            alongside.give_head_start(HEAD_START + self._install_seconds / 20)
            run.start_clock()
            began, made = time.monotonic(), None
            with contextlib.suppress(Untestable):
                made = self._install(run, trial, slot)
            self._install_seconds = time.monotonic() - began
            run.overlapped, run.installed_last = True, alongside.is_done
            self._overlaps_installs = alongside.worked() and slot.saved is not None
        if not (made and self._overlaps_installs):
            raise RunAgain
        run.start_clock()
        return made

    def _install_ahead(self, trial: RunRequest, tick: Tick) -> bool:
        with self._slots.take(lambda saved: False) as (slot, _):
            slot.saved = None
            slot.folder.mkdir(exist_ok=True)
            path = slot.folder / "install.log"
            with (
                contextlib.suppress(FirstbadError, Untestable, RunAgain),
                contextlib.closing(RunLog(path, self.secrets)) as log,
            ):
                self._lay_out(slot, trial, None)
                run = self._start(trial, slot, log, tick, MachineWatch(self.cache))
                with run.cleanup, contextlib.ExitStack() as first:
                    first.callback(run.processes.end)
                    self._install(run, trial, slot)
            if slot.saved:
                slot.saved = replace(slot.saved, unread_log=path.read_bytes())
            return slot.saved is not None

    def _reset(self, run: ScratchRun) -> None:
        line = self.request.options.reset
        if line:
            run.note(f"$ {line}")
            ended = run.execute(shell_argv(line))
            if ended.code != 0:
                raise reasons.reset_failed(ended.output)
