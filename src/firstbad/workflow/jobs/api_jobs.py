"""Reads the jobs of a run, as the API lists them, against the workflow file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from firstbad.workflow.jobs.gates import is_gate
from firstbad.workflow.jobs.legs import Leg, written_legs
from firstbad.workflow.jobs.names import legs_named, steps_named
from firstbad.workflow.jobs.runners import (
    can_stand_in,
    is_other_architecture,
    system_of,
    this_system,
)
from firstbad.workflow.steps.actions import is_incidental
from firstbad.workflow.steps.names import step_name
from firstbad.workflow.steps.roles import Role, role_of
from firstbad.workflow.steps.wrappers import unwrap
from firstbad.workflow.syntax.model import Workflow

_FAILED = ("failure", "timed_out")
_RUNNER_STEPS = ("Set up job", "Set up runner", "Initialize containers", "Stop containers", "Complete job")


@dataclass(frozen=True)
class ApiStep:
    name: str
    conclusion: str | None


@dataclass(frozen=True)
class ApiJob:
    name: str
    conclusion: str | None
    steps: tuple[ApiStep, ...] = ()
    labels: tuple[str, ...] = ()
    id: int = 0


@dataclass(frozen=True)
class Failed:
    job: ApiJob
    step: str | None
    occurrence: int = 0
    others: tuple[str, ...] = ()


def choose_failed(
    workflow: Workflow,
    jobs: Sequence[ApiJob],
    wanted: str | None = None,
    system: str | None = None,
    github: Mapping[str, Any] | None = None,
) -> Failed | None:
    """The failed job that is most worth replaying on a runner of that system."""
    here = system or this_system()
    legs = written_legs(workflow, this_system(), github)
    meant = {
        job.name: legs_named(legs, job.name) for job in jobs if job.conclusion in (*_FAILED, "cancelled")
    }
    gates = {name for name, found in meant.items() if found and is_gate(found[0].job)}
    failed = [job for job in jobs if job.conclusion in _FAILED]
    if all(job.name in gates for job in failed):
        # A job past its `timeout-minutes` is listed as cancelled, like the siblings of one that failed.
        failed += [job for job in jobs if job.conclusion == "cancelled" and failed and _failed_step(job)]
    real = [job.name for job in failed if job.name not in gates]
    if wanted:
        asked = legs_named(legs, wanted)
        if not (asked and all(is_gate(leg.job) for leg in asked)):  # A gate stands for the jobs behind it.
            failed = [job for job in failed if job.name == wanted or set(asked) & set(meant[job.name])]
    if not failed:
        return None

    job = min(failed, key=lambda job: (job.name in gates, _rank(job, meant[job.name], here)))
    step, occurrence = _failed_step(job) or (None, 0)
    others = tuple(name for name in real if name != job.name)
    return Failed(job, step, occurrence, others)


def _failed_step(job: ApiJob) -> tuple[str, int] | None:
    for index, step in enumerate(job.steps):
        if step.conclusion in (*_FAILED, "cancelled"):
            started = [f"Post {earlier.name}" for earlier in job.steps[:index]]
            if step.name in (*_RUNNER_STEPS, *started):
                return None
            return step.name, [earlier.name for earlier in job.steps[:index]].count(step.name)
    return None


def _step_index(leg: Leg, name: str, occurrence: int) -> int | None:
    indexes = steps_named(leg, name)
    return indexes[min(occurrence, len(indexes) - 1)] if indexes else None


def _rank(job: ApiJob, legs: Sequence[Leg], system: str) -> tuple[bool, ...]:
    if not legs:
        return (True,) * 7
    leg, failed = legs[0], _failed_step(job)
    index = _step_index(leg, *failed) if failed else None
    step = None if index is None else unwrap(leg.job.steps[index])
    return (
        not can_stand_in(system, system_of(job.labels)) or all(each.obstacle(system) for each in legs),
        step is None or role_of(step) in (Role.PUBLISH, Role.REPORT) or is_incidental(step),
        leg.loose_value("continue-on-error") is True,
        leg.system not in (None, system),
        is_other_architecture(job.labels or leg.labels),
        leg.job.has_containers,
        step is None or role_of(step) is not Role.TEST,
    )


def step_conclusion(
    workflow: Workflow, failed: Failed, jobs: Sequence[ApiJob], older: Workflow | None = None
) -> str | None:
    """What another run's jobs say of the same leg and step; None when it did not run to its end there."""
    job_name, step, occurrence = failed.job.name, failed.step, failed.occurrence
    found = _conclusion(jobs, job_name, step, occurrence)
    legs = legs_named(written_legs(workflow, this_system()), job_name)
    if found or not legs:
        return found
    leg, old_legs = legs[0], written_legs(older or workflow, this_system())
    same_legs = [old for old in old_legs if old.key == leg.key and old.matrix == leg.matrix and old.cell]
    for job in jobs:
        if same_legs and (job.name == job_name or same_legs == legs_named(old_legs, job.name)):
            renamed = _old_step(leg, same_legs[0], job, step, occurrence) if step else (None, 0)
            return renamed and _conclusion([job], job.name, *renamed)
    return None


def _old_step(leg: Leg, old: Leg, job: ApiJob, name: str, occurrence: int) -> tuple[str, int] | None:
    """The failed step as an older run named it."""
    index = _step_index(leg, name, occurrence)
    if index is None:
        return None
    step = leg.job.steps[index]
    same = [
        at
        for at, other in enumerate(old.job.steps)
        if (step.id and other.id == step.id)
        or (other.run, other.action) == (step.run, step.action)
        or step_name(other, old.name_scope) == name
    ]
    for listed in job.steps if len(same) == 1 else ():
        if listed.name not in _RUNNER_STEPS and same[0] in (indexes := steps_named(old, listed.name)):
            return listed.name, indexes.index(same[0])
    return None


def _conclusion(jobs: Sequence[ApiJob], job_name: str, step: str | None, occurrence: int) -> str | None:
    said = []
    for job in jobs:
        if job.name == job_name:
            steps = [listed.conclusion for listed in job.steps if listed.name == step][occurrence:]
            said.append(job.conclusion if step is None else next(iter(steps), None))
    # Truncated names can collide, and then every job of that name must have passed.
    if any(conclusion in _FAILED for conclusion in said):
        return "failure"
    return "success" if set(said) == {"success"} else None


def job_timeout(workflow: Workflow, key: str) -> float | None:
    limits = [leg.timeout for leg in written_legs(workflow, this_system()) if leg.job.key == key]
    return min(filter(None, limits), default=None)
