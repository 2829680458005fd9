"""A job whose steps really run: what a handler needs to start a process and to read its result."""

import contextlib
import os
import re
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from firstbad.errors import Untestable
from firstbad.replay.action_copies import ActionCopies
from firstbad.replay.action_history import ActionHistory
from firstbad.replay.services import RunningContainers
from firstbad.replay.toolchains import Toolchains
from firstbad.replay.workspace import read_owned
from firstbad.report.errors.other_actions import needs_token
from firstbad.report.messages.plan import Decision, Handling, Why
from firstbad.report.messages.replay import ReplayNote, step_heading
from firstbad.report.reasons.replay import JobSkip, ending
from firstbad.report.safe import redact
from firstbad.request import Request
from firstbad.sandbox.interfaces import Exit, Launch, Run
from firstbad.sandbox.log import masks_in
from firstbad.sandbox.shell import posix_shell
from firstbad.workflow.expressions.values import ExpressionError, untrusted
from firstbad.workflow.jobs.contexts import runner_variables
from firstbad.workflow.jobs.legs import Leg
from firstbad.workflow.plan.bound_step import BoundStep, OnFailure, StepResult
from firstbad.workflow.plan.decisions import way_round
from firstbad.workflow.plan.step_loop import JobState, StepLoop
from firstbad.workflow.steps.checkouts import action_folder
from firstbad.workflow.steps.environment_files import assignments
from firstbad.workflow.steps.ranges import StepRange, StepStage, may_run
from firstbad.workflow.steps.roles import Role
from firstbad.workflow.steps.workflow_commands import printed_commands
from firstbad.workflow.syntax.model import ActionDefinition, load_action
from firstbad.workflow.syntax.remote import RemoteFiles

_FILES = ("GITHUB_ENV", "GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STATE", "GITHUB_STEP_SUMMARY")
_ASKS_FOR_TOKEN = re.compile(
    r"(?i)Input required and not supplied: \S*token|Parameter token or opts\.auth is required"
    r"|HttpError: Bad credentials"
)
_DECISIVE = (OnFailure.VERDICT, OnFailure.UNTESTABLE)


@dataclass(frozen=True)
class Artifacts:
    folder: Path
    by_name: dict[str, Path] = field(default_factory=dict)


@dataclass(frozen=True)
class JobSetup:
    """Where and with what a job runs. It lasts as long as its install."""

    leg: Leg
    workspace: Path
    checkout_path: str
    env: Mapping[str, str]  # The machine's variables.
    given: Mapping[str, str]  # The user's.
    toolchains: Toolchains
    artifacts: Artifacts | None  # None when nothing downloads one.
    containers: RunningContainers | None
    request: Request
    history: ActionHistory
    # These three hand a step to its handler.
    offer: Callable[[BoundStep], Decision | None]
    begin_step: Callable[[BoundStep, "RunningJob"], None]
    run_step: Callable[[BoundStep, "RunningJob"], StepResult]

    @property
    def in_container(self) -> bool:
        return bool(self.containers and self.containers.env)


@dataclass(frozen=True)
class StepFiles:
    folder: Path
    env: dict[str, str]  # `GITHUB_OUTPUT` and the like.


class StepFailed(Exception):
    """A step that decides the verdict has failed."""

    def __init__(self, ended: Exit) -> None:
        self.exit = ended


class RunningJob(StepLoop):
    def __init__(self, run: Run, setup: JobSetup, step_range: StepRange) -> None:
        super().__init__(setup.leg, step_range, JobState(dict(setup.leg.env)))
        self.run = run
        self.setup = setup
        self.passed = Exit(0)  # The step that best speaks for a run in which none failed.
        self.seconds = 0.0  # What the install took of the job's `timeout-minutes`.
        self.spans_install = (
            False  # An action's work ends with this run, so no later one can use the install.
        )
        self.copies = ActionCopies(run, run.state)
        self.nodes: dict[int, str] = {}  # The program that runs the actions for each version.
        self.action_state: dict[str, dict[str, str]] = {}  # By label, from the time of its `pre`.
        self.posts: list[Callable[[RunningJob, str], None]] = []  # Each takes the job's status.
        self._failed_check: str | None = None  # It may have left the test without something.
        self._passed_test = False
        self._masks: list[str] = []
        self._prepare: Callable[[Launch], Launch] | None = None
        self._deadlines: dict[BoundStep | None, float] = {}

    @property
    def is_sound(self) -> bool:
        """Whether a later run can start from its install."""
        return self._failed_check is None and not (self.spans_install or self.posts)

    def install(self) -> None:
        began = time.monotonic()
        self.start_clock(None, self.leg.timeout)
        self._begin_steps()
        super().install()
        self.copies.remember()
        self.seconds = time.monotonic() - began

    def _begin_steps(self) -> None:
        for index, definition in enumerate(self.step_range.steps[: self.step_range.last + 1]):
            if definition.uses and not definition.is_local and may_run(definition, self.leg.name_scope):
                # Inputs that need an earlier step's outputs put this off until the step's turn.
                with contextlib.suppress(ExpressionError):
                    step = self.with_action(self.bound(index))
                    if step.action and not (step.has_stand_in or step.label in self.run.leave_out):
                        self.setup.begin_step(step, self)

    def finish(self, status: str) -> None:
        """Runs the `post` of each action, last first. Raises `StepFailed` when one of them is the test."""
        failed = None
        while self.posts:
            try:
                self.posts.pop()(self, "failure" if failed else status)
            except StepFailed as failure:
                failed = failure
        if failed:
            raise failed

    @contextlib.contextmanager
    def finished_on_failure(self) -> Iterator[None]:
        try:
            yield
        except (StepFailed, Untestable):
            with contextlib.suppress(Untestable):
                self.finish("failure")
            raise

    def continued(self, run: Run, step_range: StepRange, prepare: Callable[[Launch], Launch]) -> "RunningJob":
        """The job as its install left it, in this or a later run. The original stays as it is."""
        job = RunningJob(run, self.setup, step_range)
        job.leg = replace(self.leg, scope=self.leg.scope.extended(github={"sha": run.sha}))
        job.state, job._failed_check, job._prepare = self.state.copy(), self._failed_check, prepare
        job.copies, job.nodes = self.copies.restored(run), dict(self.nodes)
        job.action_state, job.posts = dict(self.action_state), list(self.posts)
        job._masks = list(self._masks)
        for mask in self._masks if run is not self.run else ():  # This run's log has not seen them.
            run.note("\n".join(f"::add-mask::{line}" for line in mask.splitlines()))
        job.start_clock(None, self.leg.timeout and self.leg.timeout - self.seconds)
        return job

    def read_action(self, step: BoundStep) -> ActionDefinition | None:
        uses = step.definition.uses
        top = self.run.tree if uses.startswith("$/") else self.setup.workspace
        action = load_action(uses[2:], lambda path: read_owned(top / path, self.run.user))
        if action is None and (inside := action_folder(uses, self.setup.checkout_path)):
            # The workflow is newer than this commit, and so is the action that it uses.
            action = load_action(inside, self.leg.workflow.read)
        return action and replace(action, folder=str(top / uses[2:]))

    def will_run(self, step: BoundStep) -> bool:
        return step.runs

    def offer(self, step: BoundStep) -> Decision | None:
        return self.setup.offer(step)

    def action_folder(self, source: RemoteFiles) -> str:
        return str(self.copies.folder(source))

    def run_step(self, step: BoundStep) -> StepResult:
        if step.label in self.run.leave_out:
            self.run.note(step_heading(step.label, Decision(Handling.PASSED_OVER, Why.NEEDLESS)))
            return StepResult()
        return self.setup.run_step(step, self)

    def updated(self, step: BoundStep) -> BoundStep:
        """The same step, seeing the variables and paths that have been set since it was bound."""
        return replace(step, outer=step.outer.with_env(self.state.env), path=self.state.path)

    def container_home(self) -> Path:
        """The one that a job's Docker actions share."""
        home = Path(self.leg.scope.contexts["runner"]["temp"], "_github_home")
        if not os.path.lexists(home):
            home.mkdir()
            self.run.share(home)
        return home

    def start_clock(self, step: BoundStep | None, seconds: float | None) -> None:
        """Limits all the steps inside this one, or with None the whole job."""
        if seconds is not None:
            self._deadlines[step] = time.monotonic() + seconds

    def environment(self, step: BoundStep, more: Mapping[str, str] | None = None) -> dict[str, str]:
        setup = self.setup
        if setup.in_container:  # The runner leaves alone a value that the container has.
            env = {"CI": "true", **setup.env, **step.env}
        else:
            env = {**self.leg.image_variables, **setup.env, "CI": "true", **step.env}
        # The user's value wins, unless the workflow has built it into one of its own.
        env |= {name: text for name, text in setup.given.items() if not text or text not in env.get(name, "")}
        # A container has the folder under its own name only, not under a shorter one.
        temp = self.run.temp if setup.containers else self.run.env.get("TMPDIR", self.run.temp)
        env |= dict.fromkeys({"TMPDIR", "TEMP", "TMP"} - step.env.keys(), str(temp))
        env |= runner_variables(step.scope) | {"FIRSTBAD_SHA": self.run.sha, **(more or {})}
        placed = env["PATH"].split(os.pathsep) if "PATH" in step.env else []
        added = [folder for folder in step.path if folder not in placed]
        env["PATH"] = os.pathsep.join([*added, env.get("PATH", os.defpath)])
        return {name: value.replace("\0", "") for name, value in env.items() if name and "=" not in name}

    def step_files(self) -> StepFiles:
        folder = Path(tempfile.mkdtemp(prefix="step-", dir=self.run.temp))
        for name in _FILES:
            (folder / name.lower()).touch()
        return StepFiles(folder, {name: str(folder / name.lower()) for name in _FILES})

    def prepared(self, step: BoundStep, launch: Launch) -> Launch:
        """Lets the judge change a step that may decide the verdict."""
        decides = step.stage is StepStage.TEST or (
            step.stage is StepStage.MAYBE_TEST and step.role is not Role.SETUP
        )
        if not ((decides or step.is_in_attempt) and self._prepare):
            return launch
        offered = replace(launch, cwd=launch.cwd.resolve())
        changed = self._prepare(offered)
        return replace(changed, cwd=launch.cwd) if changed.cwd == offered.cwd else changed

    def execute(
        self, step: BoundStep, argv: Sequence[str], launch: Launch, files: StepFiles, reads_event: bool
    ) -> StepResult:
        """Runs the step's process. With `reads_event`, what it writes is as untrusted as the event."""
        return self.conclude(step, self.start(step, argv, launch, files), launch, files, reads_event)

    def start(self, step: BoundStep, argv: Sequence[str], launch: Launch, files: StepFiles) -> Exit:
        if step.in_background:
            argv = [posix_shell(), "-c", '"$@" &', "background", *argv]
        execute = self.setup.containers.execute if self.setup.containers else self.run.execute
        return self.timed(step, files, partial(execute, argv, cwd=launch.cwd, env=launch.env))

    def timed(self, step: BoundStep, files: StepFiles, execute: Callable[..., Exit]) -> Exit:
        """Calls `execute` with the `timeout` that the step has left."""
        self.run.share(files.folder)
        left = [end - time.monotonic() for key, end in self._deadlines.items() if key in (None, *step.chain)]
        timeout = min([*left, *filter(None, [step.timeout])], default=None)
        return replace(execute(timeout=timeout), step=step.label)

    def masked(self, ended: Exit) -> Exit:
        """As CI's log shows it. A report may quote it."""
        self._masks = list(dict.fromkeys([*self._masks, *masks_in(ended.output)]))
        return replace(ended, output=redact(ended.output, self._masks)) if self._masks else ended

    def saved_state(self, ended: Exit, files: StepFiles) -> dict[str, str]:
        state = printed_commands(ended.output, {}).state
        with contextlib.suppress(ValueError):
            state |= assignments(self._written(files, "GITHUB_STATE"))
        return state

    def conclude(
        self, step: BoundStep, ended: Exit, launch: Launch, files: StepFiles, reads_event: bool
    ) -> StepResult:
        """Raises when the step's failure ends the job. Otherwise reads what it set."""
        decisive = step.on_failure in _DECISIVE
        self.setup.toolchains.after_step(self.run, ended, decisive)
        if (
            ended.code
            and decisive
            and step.action
            and step.action.source
            and _ASKS_FOR_TOKEN.search(ended.output)
        ):
            raise needs_token(step.label, step.definition.uses, way_round(step))
        outcome = self._outcome(step, self.masked(ended))
        if step.stage is StepStage.TEST and not self.posts:
            return StepResult(outcome)
        try:
            env, outputs = (
                assignments(self._written(files, name)) for name in ("GITHUB_ENV", "GITHUB_OUTPUT")
            )
        except ValueError as fault:
            raise JobSkip.BAD_ASSIGNMENT.reason(step=step.label, what=fault) from None
        printed = printed_commands(ended.output, launch.env)
        env, outputs = printed.env | env, printed.outputs | outputs
        env.pop("NODE_OPTIONS", None)  # The runner refuses it too.
        if reads_event:
            outputs, env = untrusted(outputs), untrusted(env)
        path = [*printed.path, *self._written(files, "GITHUB_PATH").splitlines()]
        return StepResult(outcome, outputs, env, tuple(filter(None, path))[::-1])

    def _written(self, files: StepFiles, name: str) -> str:
        return os.fsdecode(read_owned(Path(files.env[name]), self.run.user) or b"")

    def _outcome(self, step: BoundStep, ended: Exit) -> str:
        if ended.code == 0:
            speaks = step.stage is not StepStage.BEFORE_TEST or step.is_in_attempt
            if speaks and (step.role is Role.TEST or not self._passed_test):
                self.passed, self._passed_test = ended, step.role is Role.TEST
            return "success"
        rule = step.on_failure
        if rule is OnFailure.CONTINUE:
            return "failure"
        if rule is OnFailure.VERDICT:
            if self._failed_check:
                raise JobSkip.EARLIER_CHECK_FAILED.reason(earlier=self._failed_check, step=step.label)
            raise StepFailed(ended)
        if rule is OnFailure.UNTESTABLE or ended.timed_out:
            raise JobSkip.STEP_FAILED.reason(step=step.label, ending=ending(ended.code))
        self.run.note(ReplayNote.GOING_ON.words(ending=ending(ended.code)))
        if rule is OnFailure.TRUST_ONLY_A_PASS:
            self._failed_check = step.label
        return "failure"
