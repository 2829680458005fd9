"""Reads the jobs of a run, as the API lists them, against the workflow file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from firstbad.workflow.jobs.contexts import run_scope
from firstbad.workflow.jobs.gates import sums_up
from firstbad.workflow.jobs.legs import Leg, all_legs
from firstbad.workflow.jobs.names import legs_named, name_scope, step_name, steps_named
from firstbad.workflow.jobs.runners import can_stand_in, is_arm, system_of, this_architecture, this_system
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
    obstacle: str | None = None


def choose_failed(
    workflow: Workflow,
    jobs: Sequence[ApiJob],
    wanted: str | None = None,
    system: str | None = None,
    github: Mapping[str, Any] | None = None,
) -> Failed | None:
    """The failed job that is most worth replaying on a runner of that system."""
    here = system or this_system()
    legs = _legs(workflow, github)
    meant = {
        job.name: legs_named(legs, job.name) for job in jobs if job.conclusion in (*_FAILED, "cancelled")
    }
    gates = {name for name, found in meant.items() if found and sums_up(found[0].job)}
    failed = [job for job in jobs if job.conclusion in _FAILED]
    if all(job.name in gates for job in failed):
        # A job past its `timeout-minutes` is listed as cancelled, like the siblings of one that failed.
        failed += [job for job in jobs if job.conclusion == "cancelled" and failed and _failed_step(job)]
    real = [job.name for job in failed if job.name not in gates]
    if wanted:
        asked = legs_named(legs, wanted)
        if not (asked and all(sums_up(leg.job) for leg in asked)):  # A gate stands for the jobs behind it.
            failed = [job for job in failed if job.name == wanted or set(asked) & set(meant[job.name])]
    if not failed:
        return None

    job = min(failed, key=lambda job: (job.name in gates, _rank(job, meant[job.name], here)))
    step, occurrence = _failed_step(job) or (None, 0)
    others = tuple(name for name in real if name != job.name)
    return Failed(job, step, occurrence, others, _obstacle(workflow, job, meant[job.name], here))


def _legs(workflow: Workflow, github: Mapping[str, Any] | None = None) -> list[Leg]:
    return all_legs(workflow, run_scope(workflow, this_system(), github or {}, {}))


def _failed_step(job: ApiJob) -> tuple[str, int] | None:
    for place, step in enumerate(job.steps):
        if step.conclusion in (*_FAILED, "cancelled"):
            started = [f"Post {earlier.name}" for earlier in job.steps[:place]]
            if step.name in (*_RUNNER_STEPS, *started):
                return None
            return step.name, [earlier.name for earlier in job.steps[:place]].count(step.name)
    return None


def _obstacle(workflow: Workflow, job: ApiJob, legs: Sequence[Leg], system: str) -> str | None:
    if not can_stand_in(system, system_of(job.labels)):
        return f"Job `{job.name}` runs on {system_of(job.labels)}, and this machine runs {system}."
    if not legs:
        return f"{workflow.path} has no job `{job.name}`."
    obstacles = [leg.obstacle(system) for leg in legs]
    return obstacles[0] if all(obstacles) else None


def _place(leg: Leg, name: str, occurrence: int) -> int | None:
    places = steps_named(leg, name)
    return places[min(occurrence, len(places) - 1)] if places else None


def _rank(job: ApiJob, legs: Sequence[Leg], system: str) -> tuple[bool, ...]:
    if not legs:
        return (True,) * 7
    leg, failed = legs[0], _failed_step(job)
    place = _place(leg, *failed) if failed else None
    step = None if place is None else unwrap(leg.job.steps[place])
    return (
        _obstacle(leg.workflow, job, legs, system) is not None,
        step is None or role_of(step) in (Role.PUBLISH, Role.REPORT) or not (step.run or step.is_local),
        leg.loose_value("continue-on-error") is True,
        leg.system not in (None, system),
        is_arm(job.labels or leg.labels) != (this_architecture() == "ARM64"),
        bool(leg.job.data.get("container") or leg.job.data.get("services")),
        step is None or role_of(step) is not Role.TEST,
    )


def step_conclusion(
    workflow: Workflow, failed: Failed, jobs: Sequence[ApiJob], older: Workflow | None = None
) -> str | None:
    """What another run's jobs say of the same leg and step; None when it did not run to its end there."""
    job_name, step, occurrence = failed.job.name, failed.step, failed.occurrence
    found = _conclusion(jobs, job_name, step, occurrence)
    legs = legs_named(_legs(workflow), job_name)
    if found or not legs:
        return found
    leg, old_legs = legs[0], _legs(older or workflow)
    twins = [old for old in old_legs if old.key == leg.key and old.matrix == leg.matrix and old.cell]
    for job in jobs:
        if twins and (job.name == job_name or twins == legs_named(old_legs, job.name)):
            renamed = _old_step(leg, twins[0], job, step, occurrence) if step else (None, 0)
            return renamed and _conclusion([job], job.name, *renamed)
    return None


def _old_step(leg: Leg, old: Leg, job: ApiJob, name: str, occurrence: int) -> tuple[str, int] | None:
    """The failed step as an older run named it."""
    place = _place(leg, name, occurrence)
    if place is None:
        return None
    step = leg.job.steps[place]
    same = [
        at
        for at, other in enumerate(old.job.steps)
        if (step.id and other.id == step.id)
        or (other.run, other.action) == (step.run, step.action)
        or step_name(other, name_scope(old)) == name
    ]
    for listed in job.steps if len(same) == 1 else ():
        if listed.name not in _RUNNER_STEPS and same[0] in (places := steps_named(old, listed.name)):
            return listed.name, places.index(same[0])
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
    limits = [leg.timeout for leg in _legs(workflow) if leg.job.key == key]
    return min(filter(None, limits), default=None)
