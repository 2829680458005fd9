"""One handler for each kind of step. A new kind is a file here and an entry in `HANDLERS`."""

from firstbad.replay.handlers.artifacts import DownloadHandler, UploadHandler
from firstbad.replay.handlers.base import Handler
from firstbad.replay.handlers.change_filter import ChangeFilterHandler
from firstbad.replay.handlers.checkout import CheckoutHandler
from firstbad.replay.handlers.composite import CompositeHandler
from firstbad.replay.handlers.run import RunHandler
from firstbad.replay.handlers.setup import SetupHandler
from firstbad.replay.running_job import RunningJob
from firstbad.report.errors.workflows import step_refused
from firstbad.report.messages.plan import Decision, Handling
from firstbad.report.messages.replay import step_heading
from firstbad.workflow.plan.bound_step import BoundStep, StepResult
from firstbad.workflow.plan.decisions import decide, not_run

HANDLERS = (  # The first that matches a step takes it.
    RunHandler(),
    CompositeHandler(),
    CheckoutHandler(),
    UploadHandler(),
    DownloadHandler(),
    ChangeFilterHandler(),
    SetupHandler(),
)


def handler_for(step: BoundStep) -> Handler:
    """For a step that is replayed or provided."""
    return next(handler for handler in HANDLERS if handler.matches(step))


def offer(step: BoundStep) -> Decision | None:
    return next((handler.decision(step) for handler in HANDLERS if handler.matches(step)), None)


def run_step(step: BoundStep, job: RunningJob) -> StepResult:
    decision = decide(step, offer) if step.runs else not_run(step)
    if decision.handling is Handling.REFUSED:
        raise step_refused(step.label, decision)
    job.run.note(step_heading(step.label, decision))
    if decision.handling is Handling.PASSED_OVER:
        return StepResult("success" if step.runs else "skipped")
    return handler_for(step).run(step, job)
