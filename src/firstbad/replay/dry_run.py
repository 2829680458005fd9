"""The plan of a replay as lines for a person, and what else they could have chosen."""

from collections.abc import Iterator
from dataclasses import replace

from firstbad.errors import FirstbadError
from firstbad.replay.limitations import Limitations
from firstbad.replay.plan_warnings import warnings
from firstbad.report.messages import plan as words
from firstbad.report.messages.plan import Decision, Handling, Why
from firstbad.report.messages.replay import ReplayNote, other_jobs
from firstbad.workflow.jobs.gates import is_gate
from firstbad.workflow.jobs.needs import outputs_read
from firstbad.workflow.plan.job_plan import JobPlan
from firstbad.workflow.plan.workflow_plan import WorkflowPlan
from firstbad.workflow.steps.actions import is_incidental
from firstbad.workflow.steps.ranges import StepRange, StepStage, may_run
from firstbad.workflow.steps.roles import CHECKS, Role, role_of


def dry_run_lines(limitations: Limitations) -> Iterator[str]:
    yield from _plan_lines(limitations)
    yield from warnings(limitations)
    if refusal := limitations.refusal():
        yield words.refusal_line(refusal)
    yield from other_choices(limitations.plan, limitations.job.step_range)


def _plan_lines(limitations: Limitations) -> Iterator[str]:
    *earlier, job = limitations.plan.with_earlier_jobs(limitations.job)
    for each in earlier:
        yield words.earlier_job_heading(each.leg.name)
        yield from _step_lines(limitations, each)
    yield words.job_heading(job.leg.name, job.leg.workflow.path)
    try:
        for container in limitations.resources.containers(job.leg).plan():
            yield words.line(Handling.PROVIDED, container)
    except FirstbadError as error:
        yield words.line(Handling.REFUSED, "services", error.cause)
    end = job.step_range.last + 1
    yield from map(words.needed_job_line, outputs_read(job.leg, job.step_range.steps[:end]))
    yield from _step_lines(limitations, job)
    for label, step in zip(job.step_range.labels[end:], job.step_range.steps[end:], strict=True):
        why = Why.SKIPPED if step.skipped else Why.AFTER_TEST if end else Why.NONE
        yield words.step_line(label, Decision(Handling.PASSED_OVER, why))


def _step_lines(limitations: Limitations, job: JobPlan) -> Iterator[str]:
    for planned in job.planned:
        decision, step = limitations.decision(job, planned), planned.step
        if decision.handling is Handling.REPLAYED:
            if step.stage is StepStage.TEST:
                decision = replace(decision, why=Why.TEST)
            elif step.stage is StepStage.MAYBE_TEST and step.role in CHECKS:
                decision = replace(decision, why=Why.MAYBE_TEST)
        yield words.step_line(step.label, decision)


def other_choices(plan: WorkflowPlan, own: StepRange) -> Iterator[str]:
    """What else the user may have meant, where we chose for them."""
    check, chosen = plan.check, plan.leg
    jobs = dict.fromkeys(leg.key for leg in plan.legs if leg.key != chosen.key and not is_gate(leg.job))
    if jobs and not check.job:
        yield other_jobs(list(jobs))
    legs = sum(leg.key == chosen.key for leg in plan.legs)
    if legs > 1 and not check.matrix and check.job != chosen.name:
        yield ReplayNote.OTHER_LEGS.words(count=legs)
    later = {
        role_of(step)
        for step in own.steps[own.last + 1 :]
        if not is_incidental(step) and may_run(step, chosen.name_scope)
    }
    if own.open and own.last >= 0 and later - {Role.PUBLISH, Role.REPORT}:
        yield ReplayNote.LATER_STEPS.words(step=own.labels[own.last])
