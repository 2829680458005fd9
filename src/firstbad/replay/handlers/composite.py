"""Composite actions. Their own steps go to the handlers in turn."""

import os
from functools import partial
from pathlib import Path

from firstbad.folders import remove
from firstbad.replay.handlers.base import Handler
from firstbad.replay.running_job import RunningJob
from firstbad.report.messages.other_actions import ActionNote
from firstbad.workflow.plan.bound_step import BoundStep, StepResult
from firstbad.workflow.plan.real_actions import temp_paths


class CompositeHandler(Handler):
    def matches(self, step: BoundStep) -> bool:
        return step.is_composite

    def run(self, step: BoundStep, job: RunningJob) -> StepResult:
        assert step.action
        job.start_clock(step, step.timeout)
        named = [] if job.setup.in_container else temp_paths(step.action)
        earlier = list(filter(os.path.lexists, named))
        for path in earlier:
            job.run.note(ActionNote.LEFT_IN_TEMP.format(path=path))
        try:
            return job.run_composite(step)
        finally:
            # What it made there would carry one commit's build into the next.
            for path in filter(os.path.lexists, set(named) - set(earlier)):
                job.run.defer(partial(remove, Path(path)))
                job.spans_install = True
