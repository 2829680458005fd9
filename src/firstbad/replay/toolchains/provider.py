"""Gives a replayed job the new machine and the tools that its steps expect."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from firstbad.errors import Unsupported, Untestable
from firstbad.replay.toolchains.actions.rust import private_rustup
from firstbad.replay.toolchains.catalog import stand_in_for
from firstbad.replay.toolchains.ci_versions import USUAL_IMAGE, CiVersions, ExactRelease
from firstbad.replay.toolchains.git_fetch import provide_fetch
from firstbad.replay.toolchains.nvm import Nvm
from firstbad.replay.toolchains.on_demand import OnDemand
from firstbad.replay.toolchains.preinstalled import (
    BRING_PYTHON,
    TOOLCHAIN_PROGRAMS,
    add_preinstalled,
    calls,
    in_other_version,
    needed_before_set_up,
    only_picks_python,
)
from firstbad.replay.toolchains.private_home import expire_built_wheels, make_home
from firstbad.replay.toolchains.rootless_sudo import report_left_out
from firstbad.replay.toolchains.runner_libraries import install_missed_libraries
from firstbad.replay.toolchains.runner_packages import RunnerPackages
from firstbad.replay.toolchains.setup_step import Provided, SetupStep, SharedSetup
from firstbad.replay.toolchains.sudo import CHANGES_MACHINE, provide_sudo, was_refused
from firstbad.replay.toolchains.uv_pythons import replace_failed_download
from firstbad.replay.toolchains.versions import dotted
from firstbad.report.errors import toolchains as errors
from firstbad.report.messages.toolchains import ToolNote
from firstbad.report.reasons.toolchains import ToolProblem, Unobtainable
from firstbad.request import Request
from firstbad.sandbox.interfaces import Exit, Run

_HOME = "home"
_INHERITS = "inherits-packages"
# Work that an install repeats at every commit, and that no test needs.
_SKIPPED_WORK = {
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    "npm_config_audit": "false",
    "npm_config_update_notifier": "false",
}


class Toolchains:
    """One for a whole search; its runs may overlap."""

    def __init__(self, request: Request) -> None:
        # Our container's own Python is nobody's choice, unlike that of a laptop or a runner.
        assumed = "" if request.run_as is None else USUAL_IMAGE
        ci = CiVersions(request.hints.red, request.toolchains, assumed)
        self._shared = SharedSetup(request.on_runner, ci, request.hints.log)
        self._refusal: Unsupported | None = None
        self._on_demand = OnDemand(request.hints.log)
        self._packages = RunnerPackages(request.hints.log)
        self._nvm = Nvm()
        self._may_change_machine = request.on_runner or request.options.allow_sudo
        self._unprivileged = request.run_as is not None
        # Compiling on first import instead would disturb a measurement.
        compile_later = {} if request.options.measures else {"PIP_COMPILE": "0"}
        self._defaults = {**_SKIPPED_WORK, **compile_later, **request.options.env}

    def notes(self) -> list[str]:
        """Where the tools differed from those that the job asks for."""
        image, own = self._shared.ci.logged.runner, os.environ.get("ImageVersion", "")  # noqa: SIM112
        if not image or image.endswith(f" {own}"):
            return list(self._shared.notes)
        host = ToolNote.ON_IMAGE.format(own) if own else ToolNote.ON_THIS_MACHINE
        where = ToolNote.IN_OUR_CONTAINER if self._unprivileged else host
        return [*self._shared.notes, ToolNote.OTHER_IMAGE.format(image, where)]

    def in_place_of(self, name: str, older: str) -> str:
        """The release that runs have had. Empty when there was none, or a step would not accept `older`."""
        picked = {wanted: had for (tool, wanted), had in dict(self._shared.picked).items() if tool == name}
        is_open = all(wanted.contains(ExactRelease(older).version) for wanted in picked)
        return dotted(max(picked.values())) if picked and is_open else ""

    def refusal(self) -> Unsupported | None:
        """The way round a program or version that a run went without."""
        lacking = ", ".join(self._shared.lacking)
        if self._refusal or not lacking:
            return self._refusal
        return errors.needs_host(ToolProblem.WENT_WITHOUT.reason(lacking), self._unprivileged)

    @property
    def has_root(self) -> bool:
        """Whether tested code may change the machine, as on a runner."""
        return self._may_change_machine and not self._unprivileged

    def went_without(self, reason: Unobtainable) -> None:
        self._refusal = errors.needs_host(reason, in_our_container=self._unprivileged)

    def after_step(self, run: Run, ended: Exit, decisive: bool) -> None:
        """Every step's process ends here, so that none is judged by a program that it lacked."""
        step = SetupStep(self._shared, run, run.env, run.tree)
        self._on_demand.install_called(step, "" if ended.code == 0 else ended.output)
        try:
            self._nvm.install_called(step)
        except Unobtainable as lacked:
            self.went_without(lacked)
            raise
        left_out = report_left_out(step)
        if ended.code != 0:
            self._packages.after_failure(step, ended.output)
            replace_failed_download(step, ended.output)
            install_missed_libraries(step, ended.output)
        if decisive and ended.code != 0 and was_refused(step):  # On the runner, it would have had root.
            self._refusal = errors.changes_machine(ended.step or "", "sudo")
            self._on_demand.forget_lacked(step)
            raise ToolProblem.SUDO_REFUSED.reason()
        if decisive and ended.code != 0 and (lack := self._on_demand.lack_behind(step, ended)):
            reason, is_void = lack
            self.went_without(reason)
            if is_void:
                raise reason
        self._on_demand.forget_lacked(step)
        # Only CI's log tells the failure that we hunt from one that the omission causes.
        if decisive and ended.code != 0 and left_out and not self._shared.ci_log.strip():
            raise ToolProblem.WENT_WITHOUT.reason(", ".join(left_out))

    def forbidden_command(self, script: str) -> str | None:
        """One that would change a machine that we may not change."""
        return None if self._may_change_machine or self._unprivileged else calls(script, CHANGES_MACHINE)

    def check_script(self, script: str, step: str) -> None:
        if use := self.forbidden_command(script):
            raise errors.changes_machine(step, use)

    def new_machine(self, run: Run, scripts: Sequence[str] = (), uses: Sequence[str] = ()) -> dict[str, str]:
        """The environment in which a job starts. `scripts` and `uses` are those of its steps."""
        called = self._on_demand.called
        text = "\n".join((*scripts, *called.intersection(TOOLCHAIN_PROGRAMS)))
        self._refusal = None  # The answer is about the latest install.
        stand_ins = [stand_in for name in uses if (stand_in := stand_in_for(name))]
        set_up = {stand_in.provide for stand_in in stand_ins}
        set_up -= needed_before_set_up(called)
        home = run.state / _HOME
        home.mkdir()
        step = SetupStep(self._shared, run, run.env, run.tree)
        env = self._defaults | make_home(step, home) | private_rustup(step, home, bool(calls(text, "rustup")))
        run.share(home)
        expire_built_wheels(run.tree)
        if only_picks_python(text, set_up):
            (run.state / _INHERITS).touch()
        step = replace(step, env=env)
        step = step.after(provide_sudo(step, self._may_change_machine))
        for stand_in in () if self._shared.on_runner and self.has_root else stand_ins:
            step = step.after(stand_in.without_root(step)) if stand_in.without_root else step
        hidden = in_other_version(step, text, set_up)
        step = add_preinstalled(step, text, set_up)
        step = step.after(self._nvm.prepare(step, text).then(provide_fetch(step, text)))
        if not set_up & BRING_PYTHON:
            self._packages.prepare(step)
        return dict(self._on_demand.prepare(step, called, hidden).env)

    def provide(
        self, run: Run, uses: str, inputs: Mapping[str, str], env: Mapping[str, str], workspace: Path
    ) -> Provided:
        stand_in = stand_in_for(uses)
        if stand_in is None:
            raise errors.no_stand_in(uses)
        given = {name.lower(): value for name, value in inputs.items()}
        in_container = not (run.state / _HOME).exists()  # Only a job container goes without `new_machine`.
        ref = uses.strip().partition("@")[2]
        inherits = (run.state / _INHERITS).exists() and not given.get("pip-install")
        step = SetupStep(self._shared, run, env, workspace, given, ref, in_container, inherits)
        try:
            return stand_in.provide(step)
        except Untestable:  # An install that it made may have called a missing program.
            self._on_demand.install_called(replace(step, env=run.env))
            raise
