"""Performs the steps of one job, for real."""

import os
import re
import shutil
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from firstbad.errors import Unsupported, Untestable
from firstbad.replay.artifacts import Artifacts
from firstbad.replay.services import RunningContainers
from firstbad.replay.toolchains import Toolchains, ignores_inputs, provides
from firstbad.replay.workspace import read_owned
from firstbad.sandbox.interfaces import Exit, Launch, Run
from firstbad.sandbox.shell import posix_shell
from firstbad.workflow.expressions.template import fill_pieces
from firstbad.workflow.expressions.values import foreign, holds_foreign, truthy
from firstbad.workflow.jobs.contexts import runner_variables
from firstbad.workflow.jobs.legs import Leg
from firstbad.workflow.plan.decisions import GIVE_COMMAND, NOT_ACTIVE, Handling, decide, is_forced
from firstbad.workflow.plan.job_plan import action_folder
from firstbad.workflow.plan.step_loop import SKIPPED, BoundStep, StepResult
from firstbad.workflow.steps.actions import AllChanged, is_change_filter, is_checkout, is_download, is_upload
from firstbad.workflow.steps.checkouts import Checkout, read_checkout
from firstbad.workflow.steps.environment_files import assignments, printed_outputs
from firstbad.workflow.steps.ranges import StepStage
from firstbad.workflow.steps.roles import CHECKS, Role, only_checks, role_of
from firstbad.workflow.steps.shells import Shell, default_shell, shell_for, splice
from firstbad.workflow.syntax.model import LocalAction, load_action

_FILES = ("GITHUB_ENV", "GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STATE", "GITHUB_STEP_SUMMARY")
_READS_EVENT = re.compile(r"GITHUB_(?:EVENT_PATH|(?:HEAD_|BASE_)?REF|ACTOR)")


@dataclass(frozen=True)
class RunningJob:
    """Where and with what a job runs. It lasts as long as its install."""

    leg: Leg
    workspace: Path
    checkout: Checkout
    env: Mapping[str, str]  # The machine's variables.
    given: Mapping[str, str]  # The user's.
    toolchains: Toolchains
    artifacts: Artifacts | None  # None when nothing downloads one.
    started: RunningContainers | None


class StepFailed(Exception):
    """A step that decides the verdict has failed."""

    def __init__(self, ended: Exit) -> None:
        self.exit = ended


class JobSteps:
    def __init__(
        self, run: Run, site: RunningJob, seconds_left: float | None, suspect: str | None = None
    ) -> None:
        self.run = run
        self.site = site
        self.prepare: Callable[[Launch], Launch] | None = None
        self.passed = Exit(0)  # The step that best speaks for a run in which none failed.
        self.suspect = suspect  # A step that failed, and may have left the test without something.
        self._passed_test = False
        self._deadlines: dict[BoundStep | None, float] = {}
        if seconds_left is not None:
            self._deadlines[None] = time.monotonic() + seconds_left

    def open(self, move: BoundStep) -> tuple[LocalAction, str] | None:
        if not (is_forced(move) or move.active):
            return None
        uses = move.step.uses
        top = self.run.tree if uses.startswith("$/") else self.site.workspace
        action = load_action(uses[2:], lambda path: read_owned(top / path, self.run.user))
        if action is None and (inside := action_folder(uses, self.site.checkout.path)):
            # The workflow is newer than this commit, and so is the action that it uses.
            action = load_action(inside, self.site.leg.workflow.read)
        if action is None or action.using != "composite":
            return None
        if limit := move.timeout:
            self._deadlines[move] = time.monotonic() + limit
        return action, str(top / uses[2:])

    def perform(self, move: BoundStep) -> StepResult:
        decision = decide(move, provides) if is_forced(move) or move.active else NOT_ACTIVE
        if decision.fate is Handling.REFUSED:
            raise decision.refusal(move.label)
        self.run.note(f"--- {move.label}: {decision.fate}{f', {decision.reason}' if decision.reason else ''}")
        if decision.fate is Handling.PASSED_OVER:
            return SKIPPED if decision is NOT_ACTIVE else StepResult()
        return self._provide(move) if decision.fate is Handling.PROVIDED else self._replay(move)

    def _provide(self, move: BoundStep) -> StepResult:
        step, site, run = move.step, self.site, self.run
        if is_change_filter(step):
            return StepResult(outputs=AllChanged())
        if is_checkout(step):
            return self._check_out(move)
        if is_upload(step) or is_download(step):
            return self._move_artifact(move)
        inputs = {} if ignores_inputs(step.uses) else move.inputs
        provided = site.toolchains.provide(run, step.uses, inputs, self._environment(move), site.workspace)
        if site.artifacts:
            site.artifacts.adopt(provided.artifacts)
        return StepResult("success", provided.outputs, provided.env, provided.path)

    def _move_artifact(self, move: BoundStep) -> StepResult:
        site = self.site
        if site.artifacts is None:
            return StepResult()
        if is_upload(move.step):
            site.artifacts.upload(self.run, move.inputs, site.workspace, site.env)
            return StepResult()
        try:
            folder = site.artifacts.download(self.run, move.inputs, site.workspace, site.env)
        except Untestable:
            if move.may_fail or move.replaced:
                return StepResult("failure")
            raise
        return StepResult(outputs={"download-path": str(folder)})

    def _check_out(self, move: BoundStep) -> StepResult:
        checkout = read_checkout(move.inputs, move.scope)
        if checkout.path != self.site.checkout.path:
            script, variables = checkout.script(move.scope, str(self.run.tree))
            env = {**self._environment(move), **variables}
            if self.run.execute([posix_shell(), "-ec", script], cwd=self.site.workspace, env=env).code != 0:
                raise Untestable(
                    f"step `{move.label}` could not check out {checkout.repository or checkout.ref}"
                )
        return StepResult(outputs={"commit": self.run.sha})

    def _replay(self, move: BoundStep) -> StepResult:
        shell = self._shell(move)
        pieces = fill_pieces(move.step.run, move.scope)
        script, carried = splice(pieces, shell.is_posix)
        if not move.step.given and not (self.site.started and self.site.started.env):
            self.site.toolchains.check_script(script, move.label)
        folder = Path(tempfile.mkdtemp(prefix="step-", dir=self.run.temp))
        files = {name: str(folder / name.lower()) for name in _FILES}
        env = self._environment(move) | carried | files
        ended = self._execute(move, shell, script, env, folder)
        outcome = self._outcome(move, ended)
        if move.part is StepStage.TARGET:
            return StepResult(outcome)
        tainted = holds_foreign([pieces, move.env]) or bool(_READS_EVENT.search(script))
        return self._effects(move, outcome, ended.output, files, tainted)

    def _execute(
        self, move: BoundStep, shell: Shell, script: str, env: Mapping[str, str], folder: Path
    ) -> Exit:
        cwd = self.site.workspace / move.setting("working-directory")
        if move.step.given and move.part is StepStage.BEFORE:
            cwd = self.run.tree
        if not cwd.is_dir():
            raise Untestable(
                f"the folder `{move.setting('working-directory')}` of step `{move.label}` is missing"
            )
        decides = move.part is StepStage.TARGET or (
            move.part is StepStage.CANDIDATE and role_of(move.step) is not Role.SETUP
        )
        if decides and self.prepare:
            offered = Launch(script if shell.is_posix else "", env, cwd.resolve())
            launch = self.prepare(offered)
            script, env = launch.script or script, launch.env
            cwd = cwd if launch.cwd == offered.cwd else launch.cwd
        file = folder / f"step{shell.suffix}"
        file.write_bytes(shell.file_text(script).encode(errors="surrogateescape"))
        for name in _FILES:
            (folder / name.lower()).touch()
        self.run.share(folder)
        self.run.note("$ " + script.strip().replace("\n", "\n  "))
        argv = shell.argv(file.as_posix())
        if os.name == "nt" and argv[0] in ("bash", "sh"):  # The one on PATH may be WSL's.
            argv[0] = posix_shell()
        if truthy(move.step.data.get("background")):
            argv = [posix_shell(), "-c", '"$@" &', "background", *argv]
        ends = [
            self._deadlines[key] - time.monotonic() for key in (None, *move.chain) if key in self._deadlines
        ]
        timeout = min([*ends, *filter(None, [move.timeout])], default=None)
        execute = self.site.started.execute if self.site.started else self.run.execute
        return replace(execute(argv, cwd=cwd, env=env, timeout=timeout), step=move.label)

    def _shell(self, move: BoundStep) -> Shell:
        in_container = bool(self.site.started and self.site.started.env)
        path = self._environment(move).get("PATH")
        system = "Linux" if in_container or move.step.given else move.scope.contexts["runner"]["os"]
        has_bash = not in_container and (os.name == "nt" or bool(shutil.which("bash", path=path)))
        shell = shell_for(move.setting("shell"), default_shell(system, has_bash))
        if (
            shell.suffix in (".ps1", ".cmd")
            and not in_container
            and not shutil.which(shell.words[0], path=path)
        ):
            raise Unsupported(
                f"Step `{move.label}` needs `{shell.program}`, which this machine lacks.", GIVE_COMMAND
            )
        return shell

    def _environment(self, move: BoundStep) -> dict[str, str]:
        site = self.site
        env = {**site.env, "CI": "true", **move.env}
        # The user's value wins, unless the workflow has built it into one of its own.
        env |= {
            name: value for name, value in site.given.items() if not value or value not in env.get(name, "")
        }
        # A container has the folder under its own name only, not under a shorter one.
        temp = self.run.temp if site.started else self.run.env.get("TMPDIR", self.run.temp)
        env |= dict.fromkeys({"TMPDIR", "TEMP", "TMP"} - move.env.keys(), str(temp))
        env |= runner_variables(move.scope) | {"FIRSTBAD_SHA": self.run.sha}
        added = [
            folder
            for folder in move.path
            if "PATH" not in move.env or folder not in env["PATH"].split(os.pathsep)
        ]
        env["PATH"] = os.pathsep.join([*added, env.get("PATH", os.defpath)])
        return {name: value.replace("\0", "") for name, value in env.items() if name and "=" not in name}

    def _outcome(self, move: BoundStep, ended: Exit) -> str:
        is_test = role_of(move.step) is Role.TEST
        if ended.code == 0:
            if move.part is not StepStage.BEFORE and (is_test or not self._passed_test):
                self.passed, self._passed_test = ended, is_test
            return "success"
        how = "ran out of time" if ended.timed_out else f"exited with {ended.code}"
        if move.part is not StepStage.TARGET and any(
            link.may_fail for link in move.chain if link.part is not StepStage.TARGET
        ):
            return "failure"
        if move.part is not StepStage.BEFORE:
            if self.suspect:
                raise Untestable(f"step `{self.suspect}` failed before `{move.label}` did")
            raise StepFailed(ended)
        if ended.timed_out or role_of(move.step) not in CHECKS:
            raise Untestable(f"step `{move.label}` {how}")
        self.run.note(f"That step {how}, which is not the failure being hunted. Going on.")
        if not only_checks(move.step):
            self.suspect = move.label
        return "failure"

    def _effects(
        self, move: BoundStep, outcome: str, output: str, files: Mapping[str, str], tainted: bool
    ) -> StepResult:
        texts = {
            name: os.fsdecode(read_owned(Path(path), self.run.user) or b"") for name, path in files.items()
        }
        try:
            env, outputs = (assignments(texts[name]) for name in ("GITHUB_ENV", "GITHUB_OUTPUT"))
        except ValueError as fault:
            raise Untestable(f"step `{move.label}` wrote {fault} to GITHUB_ENV or GITHUB_OUTPUT") from None
        env.pop("NODE_OPTIONS", None)  # The runner refuses it too.
        outputs = printed_outputs(output) | outputs
        path = tuple(reversed([line for line in texts["GITHUB_PATH"].splitlines() if line]))
        if tainted:
            outputs, env = foreign(outputs), foreign(env)
        return StepResult(outcome, outputs, env, path)
