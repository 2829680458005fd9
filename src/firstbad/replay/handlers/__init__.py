"""One handler for each kind of step. A new kind is a file here and an entry in `HANDLERS`."""

from dataclasses import replace

from firstbad.errors import FirstbadError, Untestable
from firstbad.replay.action_history import ActionHistory
from firstbad.replay.handlers.artifacts import DownloadHandler, UploadHandler
from firstbad.replay.handlers.base import Handler
from firstbad.replay.handlers.change_filter import ChangeFilterHandler
from firstbad.replay.handlers.checkout import CheckoutHandler
from firstbad.replay.handlers.composite import CompositeHandler
from firstbad.replay.handlers.docker import DockerHandler
from firstbad.replay.handlers.node import NodeHandler
from firstbad.replay.handlers.run import RunHandler
from firstbad.replay.handlers.setup import SetupHandler
from firstbad.replay.running_job import RunningJob, StepFailed
from firstbad.replay.toolchains import lacking, provides, runs_real_first
from firstbad.report.errors.other_actions import action_fails
from firstbad.report.errors.workflows import step_refused
from firstbad.report.messages.other_actions import ActionNote, without
from firstbad.report.messages.plan import Decision, Handling, Why
from firstbad.report.messages.replay import step_heading
from firstbad.report.reasons.replay import workflow_broken
from firstbad.workflow.jobs.host_needs import needs_root
from firstbad.workflow.plan.bound_step import BoundStep, StepResult
from firstbad.workflow.plan.decisions import decide, not_run
from firstbad.workflow.steps.ranges import StepStage

HANDLERS = (  # The first that matches a step takes it, so a real action goes before its stand-in.
    RunHandler(),
    CompositeHandler(),
    NodeHandler(),
    DockerHandler(),
    CheckoutHandler(),
    UploadHandler(),
    DownloadHandler(),
    ChangeFilterHandler(),
    SetupHandler(),
)


def handler_for(step: BoundStep) -> Handler:
    """For a step that is replayed or provided."""
    return next(handler for handler in HANDLERS if handler.matches(step))


def offer(step: BoundStep, history: ActionHistory | None = None) -> Decision | None:
    decision = next((handler.decision(step) for handler in HANDLERS if handler.matches(step)), None)
    definition = step.definition
    if decision is None or decision.handling is not Handling.PROVIDED or not provides(definition.uses):
        return decision
    lacks = lacking(definition.uses, definition.inputs, step.outputs_read)
    has_failed = history is not None and history.works.get(definition.uses) is False
    is_test = step.stage is StepStage.TEST and "cache" not in definition.action
    tries_real = bool(lacks) or runs_real_first(definition.uses, history is not None and history.has_root)
    return replace(decision, lacks=lacks, prefers_real=is_test or (tries_real and not has_failed))


def begin_step(step: BoundStep, job: RunningJob) -> None:
    if decide(step, job.offer).handling is Handling.REPLAYED:
        handler_for(step).begin(step, job)


def run_step(step: BoundStep, job: RunningJob) -> StepResult:
    return _real_or_stand_in(step, job) if step.has_stand_in else _run(step, job)


def _run(step: BoundStep, job: RunningJob) -> StepResult:
    decision = decide(step, job.offer) if step.runs else not_run(step)
    if decision.handling is Handling.REFUSED:
        refusal = step_refused(step.label, decision)
        # Another commit's copy of a local action may be sound.
        is_ours = decision.why is Why.ERROR and any(link.definition.is_local for link in step.chain)
        raise workflow_broken(refusal) if is_ours else refusal
    job.run.note(step_heading(step.label, decision))
    if decision.handling is Handling.PASSED_OVER:
        return StepResult("success" if step.runs else "skipped")
    if step.fault:
        note = ActionNote.NOT_FETCHED.format(error=step.fault, without=without(decision.lacks))
        job.setup.history.notes[note] = None
    try:
        return handler_for(step).run(step, job)
    except Untestable as reason:
        if step.action and step.action.source and not any(link.has_stand_in for link in step.chain):
            needs_host = job.run.user is not None and needs_root(step.definition)
            job.setup.history.failed[job.run.sha] = action_fails(
                step.label, step.definition.uses, reason, needs_host
            )
        raise


def _real_or_stand_in(step: BoundStep, job: RunningJob) -> StepResult:
    """The real action's first run decides for the search: many cannot reach their downloads from here."""
    history, uses = job.setup.history, step.definition.uses
    before, posts = job.state.copy(), list(job.posts)
    try:
        result = _run(step, job)
    except (StepFailed, Untestable, FirstbadError):
        if history.works.setdefault(uses, False):
            raise
    else:
        history.works.setdefault(uses, True)
        return result
    job.state.env, job.state.path, job.posts = before.env, before.path, posts
    stand_in = replace(step, action=None, has_stand_in=False)
    note = ActionNote.FAILED.format(uses=uses, without=without(decide(stand_in, job.offer).lacks))
    history.notes[note] = None
    job.run.note(note)
    return _run(stand_in, job)
