"""Stands in for actions that ask which files changed."""

from firstbad.replay.handlers.base import Handler
from firstbad.replay.running_job import RunningJob
from firstbad.report.messages.plan import Decision, Handling, Why
from firstbad.workflow.plan.bound_step import BoundStep, StepResult
from firstbad.workflow.steps.actions import AllChanged, is_change_filter


class ChangeFilterHandler(Handler):
    def matches(self, step: BoundStep) -> bool:
        return is_change_filter(step.definition)

    def decision(self, step: BoundStep) -> Decision:
        return Decision(Handling.PROVIDED, Why.CHANGE_FILTER)

    def run(self, step: BoundStep, job: RunningJob) -> StepResult:
        return StepResult(outputs=AllChanged())
