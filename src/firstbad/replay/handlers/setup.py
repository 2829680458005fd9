"""Stands in for `setup-*` actions and caches, with what `toolchains` has."""

from collections.abc import Iterator

from firstbad.replay.handlers.base import Handler
from firstbad.replay.running_job import RunningJob
from firstbad.replay.toolchains import ignores_inputs, provides
from firstbad.replay.toolchains.actions.ruby import bundle_script
from firstbad.report.messages.plan import Decision, Handling, Why
from firstbad.report.reasons.toolchains import Unobtainable
from firstbad.workflow.plan.bound_step import BoundStep, StepResult
from firstbad.workflow.plan.job_plan import JobPlan, PlannedStep
from firstbad.workflow.plan.shell_text import IN_WORKSPACE, exports, word
from firstbad.workflow.steps.artifacts import BUILDS_PACKAGE


class SetupHandler(Handler):
    def matches(self, step: BoundStep) -> bool:
        return bool(provides(step.definition.uses))

    def decision(self, step: BoundStep) -> Decision:
        return Decision(Handling.PROVIDED, Why.STAND_IN, provides(step.definition.uses))

    def run(self, step: BoundStep, job: RunningJob) -> StepResult:
        uses, setup = step.definition.uses, job.setup
        inputs = {} if ignores_inputs(uses) else step.inputs
        try:
            provided = setup.toolchains.provide(job.run, uses, inputs, job.environment(step), setup.workspace)
        except Unobtainable as reason:
            setup.toolchains.went_without(reason)
            raise
        if setup.artifacts:
            setup.artifacts.by_name.update(provided.artifacts)
        return StepResult("success", provided.outputs, provided.env, provided.path)

    def shell_lines(self, planned: PlannedStep, job: JobPlan, hangs: bool, judge: str) -> Iterator[str]:
        step = planned.step
        if step.definition.action == "ruby/setup-ruby" and step.inputs.get("bundler-cache") == "true":
            script = bundle_script(word(step.inputs.get("working-directory") or "."))
            yield "\n".join(["(", *exports(step.own_env), IN_WORKSPACE, script, ") || exit 125"])
        if step.definition.action == BUILDS_PACKAGE:
            source, into = word(step.inputs.get("path") or "."), '"$firstbad_work/artifacts/Packages"'
            yield f"({IN_WORKSPACE} && python3 -m build --outdir {into} {source}) || exit 125"
