"""Composite actions. Their own steps go to the handlers in turn."""

from firstbad.replay.handlers.base import Handler
from firstbad.replay.running_job import RunningJob
from firstbad.workflow.plan.bound_step import BoundStep, StepResult


class CompositeHandler(Handler):
    def matches(self, step: BoundStep) -> bool:
        return step.is_composite

    def run(self, step: BoundStep, job: RunningJob) -> StepResult:
        job.start_clock(step, step.timeout)
        return job.run_composite(step)
