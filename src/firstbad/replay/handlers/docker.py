"""Docker actions, and steps that use `docker://IMAGE`."""

import posixpath
import shlex
from dataclasses import replace
from functools import partial
from pathlib import Path

from firstbad.replay.handlers.program_action import ProgramActionHandler, assignment_words, input_variables
from firstbad.replay.handlers.script_steps import own_variables
from firstbad.replay.running_job import RunningJob, StepFiles
from firstbad.replay.services import ActionContainer, engine_problem, run_action_container
from firstbad.report.errors.other_actions import ActionFault
from firstbad.report.messages.plan import Decision, Why
from firstbad.report.reasons.replay import workflow_broken
from firstbad.sandbox.interfaces import Exit, Launch
from firstbad.workflow.expressions.template import fill_text, fill_texts
from firstbad.workflow.jobs.contexts import runner_variables
from firstbad.workflow.plan.bound_step import BoundStep
from firstbad.workflow.plan.decisions import broken_action, out_of_reach
from firstbad.workflow.plan.job_plan import PlannedStep
from firstbad.workflow.plan.shell_text import word
from firstbad.workflow.syntax.model import IMAGE_PREFIX, listed

_WORKSPACE, _HOME, _FILES = "/github/workspace", "/github/home", "/github/file_commands"
_EVENT, _TEMP = "/github/workflow/event.json", "/github/runner_temp"
_FIXED = {"HOME": _HOME, "GITHUB_WORKSPACE": _WORKSPACE, "GITHUB_EVENT_PATH": _EVENT, "RUNNER_TEMP": _TEMP}
# The predicate's own folder is mounted under its own name, which covers the files for outputs and state.
_RUN = (
    f'docker run --rm -w {_WORKSPACE} -v "$GITHUB_WORKSPACE:{_WORKSPACE}" -v "$HOME:{_HOME}" '
    f'-v "$GITHUB_EVENT_PATH:{_EVENT}" -v "$RUNNER_TEMP:{_TEMP}" -v "$firstbad_work:$firstbad_work" '
    '-v "$origin:$origin:ro" -e CI -e GITHUB_ENV -e GITHUB_OUTPUT -e GITHUB_PATH -e GITHUB_STATE '
    r"-e GITHUB_STEP_SUMMARY $(env | sed -n 's/^\(STATE_[A-Za-z0-9_]*\)=.*/-e \1/p')"
)


class DockerHandler(ProgramActionHandler):
    settings = {"pre": "pre-entrypoint", "main": "entrypoint", "post": "post-entrypoint"}  # noqa: RUF012

    def matches(self, step: BoundStep) -> bool:
        return step.action is not None and step.action.using == "docker"

    def decision(self, step: BoundStep) -> Decision:
        action, uses = step.action, step.definition.uses
        assert action
        if not (image := action.setting("image")):
            return broken_action(step, ActionFault.NO_SETTING.error(uses=uses, key="image"))
        if action.source and _is_built(image) and action.source.read(action.beside(image)) is None:
            return broken_action(step, ActionFault.NO_PROGRAM.error(uses=uses, file=image))
        if problem := engine_problem():
            return out_of_reach(step, Why.NO_ENGINE, (uses, problem))
        return super().decision(step)

    def start(self, step: BoundStep, job: RunningJob, phase: str, launch: Launch, files: StepFiles) -> Exit:
        assert step.action
        setup, run, image = job.setup, job.run, step.action.setting("image")
        dockerfile = Path(step.action.folder, image).resolve() if _is_built(image) else None
        # We may be root, and a commit's link must not have us send other folders to the engine.
        ours = (run.tree.parent, run.state, run.temp)
        if dockerfile and not (
            dockerfile.is_file() and any(dockerfile.is_relative_to(top.resolve()) for top in ours)
        ):
            raise workflow_broken(ActionFault.NO_PROGRAM.error(uses=step.definition.uses, file=image))
        contexts = step.scope.contexts
        folders = {
            _WORKSPACE: setup.workspace,
            _HOME: job.container_home(),
            _FILES: files.folder,
            _EVENT: Path(contexts["github"]["event_path"]),
            _TEMP: Path(contexts["runner"]["temp"]),
        }
        passed = {"CI", "FIRSTBAD_SHA", *step.env, *setup.given, *runner_variables(step.scope), *files.env}
        env = {
            name: _translated(text, folders)
            for name, text in launch.env.items()
            if name in passed or name.startswith(("INPUT_", "STATE_"))
        }
        container = ActionContainer(
            "" if dockerfile else image.removeprefix(IMAGE_PREFIX),
            dockerfile,
            self._entrypoint(step, phase),
            [_translated(argument, folders) for argument in _arguments(step)],
            _own_env(step) | env | _FIXED,
            _WORKSPACE,
            folders,
            setup.containers.network if setup.containers else None,
        )
        ended = job.timed(step, files, partial(run_action_container, setup.request, run, container))
        # Judges look for the tree's files in the output.
        return replace(ended, output=ended.output.replace(_WORKSPACE, str(setup.workspace)))

    def shell_command(self, planned: PlannedStep, phase: str, judge: str) -> str:
        step = planned.step
        assert step.action
        image = step.action.setting("image")
        find = f"image={word(image.removeprefix(IMAGE_PREFIX))}"
        if _is_built(image):
            file = f"{step.action.folder}/{image}"
            find = f"image=$(docker build -q -f {word(file)} {word(posixpath.dirname(file))})"
        env = _own_env(step) | runner_variables(step.scope) | step.env | own_variables(step)
        words = [f"-e {each}" for each in assignment_words(env | input_variables(step) | _FIXED)]
        if entrypoint := self._entrypoint(step, phase):
            words.append(f"--entrypoint {word(entrypoint)}")
        words += ['"$image"', *map(word, _arguments(step))]
        return f"docker version > /dev/null && {find} || exit 125; {judge}{_RUN} {' '.join(words)}"

    def _entrypoint(self, step: BoundStep, phase: str) -> str:
        return self.program(step, phase) or step.action_inputs.get("entrypoint", "")


def _is_built(image: str) -> bool:
    return not image.startswith(IMAGE_PREFIX)


def _arguments(step: BoundStep) -> list[str]:
    assert step.action
    inputs = step.action_inputs
    if (declared := step.action.runs.get("args")) is not None:
        return [fill_text(argument, step.scope.but(inputs=inputs)) for argument in listed(declared)]
    try:
        return shlex.split(inputs.get("args", ""))
    except ValueError:
        raise ActionFault.BAD_ARGUMENTS.error(uses=step.definition.uses) from None


def _own_env(step: BoundStep) -> dict[str, str]:
    assert step.action
    return fill_texts(step.action.runs.get("env"), step.scope.but(inputs=step.action_inputs))


def _translated(text: str, folders: dict[str, Path]) -> str:
    """A path of this machine as the container sees it."""
    for inside, folder in folders.items():
        if f"{text}/".startswith(f"{folder}/"):
            return inside + text.removeprefix(str(folder))
    return text
