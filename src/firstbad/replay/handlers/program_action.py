"""What JavaScript and Docker actions share: inputs, state, and the `pre` and `post` around the main program."""

import json
import re
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from firstbad.replay.handlers import script_steps
from firstbad.replay.handlers.base import Handler
from firstbad.replay.running_job import RunningJob, StepFailed, StepFiles
from firstbad.report.messages.other_actions import ActionNote
from firstbad.sandbox.interfaces import Exit, Launch
from firstbad.workflow.expressions.evaluate import Scope
from firstbad.workflow.expressions.template import holds
from firstbad.workflow.expressions.values import holds_untrusted
from firstbad.workflow.plan.bound_step import BoundStep, OnFailure, StepResult
from firstbad.workflow.plan.job_plan import JobPlan, PlannedStep
from firstbad.workflow.plan.shell_text import IN_WORKSPACE, exports, shell_test, word
from firstbad.workflow.steps.ranges import StepStage
from firstbad.workflow.steps.roles import CHECKS

_PLAIN_EVENT = re.compile(r'(?:[][{}:,\w.+-]|"[\w./:@+=,-]*")*', re.ASCII)


class ProgramActionHandler(Handler):
    shell_functions = script_steps.FUNCTIONS
    settings: Mapping[str, str]  # The key in `runs` that names the program of each phase.

    @abstractmethod
    def start(self, step: BoundStep, job: RunningJob, phase: str, launch: Launch, files: StepFiles) -> Exit:
        """Runs the program of that phase to its end."""

    @abstractmethod
    def shell_command(self, planned: PlannedStep, phase: str, judge: str) -> str:
        """The same for the predicate. `judge` goes in front of the program."""

    def program(self, step: BoundStep, phase: str) -> str:
        assert step.action
        # The runner has no checkout yet when a job begins, and so runs no `pre` of a local action.
        return (
            "" if phase == "pre" and step.definition.is_local else step.action.setting(self.settings[phase])
        )

    def begin(self, step: BoundStep, job: RunningJob) -> None:
        if step.label in job.action_state:
            return
        if self.program(step, "pre") and holds(_condition(step, "pre"), step.scope):
            early = replace(step, stage=StepStage.BEFORE_TEST)
            launch, files = self._launch(early, job)
            job.run.note(ActionNote.PHASE.format(phase="Pre", step=step.label))
            job.spans_install = True
            ended = self._run_phase(early, job, "pre", launch, files)
            job.take_in(job.conclude(early, ended, launch, files, _reads_event(step)))
        job.action_state.setdefault(step.label, {})

    def run(self, step: BoundStep, job: RunningJob) -> StepResult:
        if step.label not in job.action_state:  # It is inside a composite action.
            self.begin(step, job)
            step = job.updated(step)
        if self.program(step, "post"):
            job.posts.append(partial(self._post, step))
        launch, files = self._launch(step, job)
        launch = job.prepared(step, launch)
        ended = self._run_phase(step, job, "main", launch, files)
        return job.conclude(step, ended, launch, files, _reads_event(step))

    def _post(self, step: BoundStep, job: RunningJob, status: str) -> None:
        step = job.updated(step)
        if holds(_condition(step, "post"), _with_status(step, status)):
            job.run.note(ActionNote.PHASE.format(phase="Post", step=step.label))
            ended = self._run_phase(step, job, "post", *self._launch(step, job))
            if ended.code != 0 and status == "success" and _post_decides(step):
                raise StepFailed(job.masked(ended))
            if ended.code != 0:
                job.run.note(ActionNote.POST_FAILED)

    def _launch(self, step: BoundStep, job: RunningJob) -> tuple[Launch, StepFiles]:
        files = job.step_files()
        state = {f"STATE_{name}": text for name, text in job.action_state.get(step.label, {}).items()}
        env = job.environment(step, input_variables(step) | state) | files.env
        return Launch("", env, job.setup.workspace), files

    def _run_phase(
        self, step: BoundStep, job: RunningJob, phase: str, launch: Launch, files: StepFiles
    ) -> Exit:
        ended = self.start(step, job, phase, launch, files)
        job.action_state[step.label] = job.action_state.get(step.label, {}) | job.saved_state(ended, files)
        return ended

    def shell_begin(self, planned: PlannedStep) -> Iterator[str]:
        step = planned.step
        if self.program(step, "pre"):
            yield f"if {shell_test(_condition(step, 'pre'), step.scope)}; then"
            yield f"{script_steps.reading_commands(self._subshell(planned, 'pre', ''), planned)} || exit 125"
            yield from (f"carry_over {planned.output_prefix}", "fi")

    def shell_lines(self, planned: PlannedStep, job: JobPlan, hangs: bool, judge: str) -> Iterator[str]:
        step, judge = planned.step, judge and f"{judge} '' "
        if self.program(step, "post"):
            yield from self._shell_post(planned, judge)
        run = self._subshell(planned, "main", judge if step.decides else "")
        yield script_steps.reading_commands(run, planned) + script_steps.on_failure(planned, hangs)
        yield f"carry_over {planned.output_prefix}"

    def _shell_post(self, planned: PlannedStep, judge: str) -> Iterator[str]:
        step, name = planned.step, f"{planned.output_prefix.lower()}post"
        yield f"{name}() {{"
        for status in ("success", "failure"):
            decides = status == "success" and _post_decides(step)
            run = self._subshell(planned, "post", judge if decides else "")
            test = shell_test(_condition(step, "post"), _with_status(step, status))
            yield f'  if [ "$1" = {status} ] && {test}; then {run} || {"exit" if decides else "true"}; fi'
        yield from ("}", f'firstbad_posts="{name} $firstbad_posts"')

    def _subshell(self, planned: PlannedStep, phase: str, judge: str) -> str:
        step = planned.step
        limit = f"within {step.timeout:g} " if step.timeout else ""
        lines = [*exports(script_steps.own_variables(step)), f"with_state {planned.output_prefix}"]
        command = self.shell_command(planned, phase, limit + judge)
        return f"({'; '.join(lines)}; {IN_WORKSPACE} || exit 125; {command})"


def input_variables(step: BoundStep) -> dict[str, str]:
    inputs = step.action_inputs
    # It will not start without one, though many scripts only compute a value.
    if step.definition.action == "actions/github-script" and not inputs.get("github-token"):
        inputs["github-token"] = "none"
    return {f"INPUT_{name.replace(' ', '_').upper()}": text for name, text in inputs.items()}


def assignment_words(variables: Mapping[str, str]) -> list[str]:
    """For `env`, since no shell can export a name with a hyphen."""
    return [word(f"{name}={text}") for name, text in variables.items()]


def _condition(step: BoundStep, phase: str) -> Any:
    assert step.action
    return step.action.setting(f"{phase}-if") or "always()"


def _with_status(step: BoundStep, status: str) -> Scope:
    return step.scope.extended(job={"status": status})


def _post_decides(step: BoundStep) -> bool:
    """Some checks report at the end. The `post` of any other action only saves or tidies."""
    return step.stage is StepStage.TEST or (step.on_failure is OnFailure.VERDICT and step.role in CHECKS)


def _reads_event(step: BoundStep) -> bool:
    """Any action can read the event, which matters once that holds text that a shell would act on."""
    github = step.scope.contexts["github"]
    event = json.dumps([github[name] for name in ("event", "ref", "head_ref")], separators=(",", ":"))
    return holds_untrusted([step.inputs, step.env]) or not _PLAIN_EVENT.fullmatch(event)
