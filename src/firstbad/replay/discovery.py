"""The jobs of a workflow that are worth bisecting, for `firstbad init`."""

from dataclasses import dataclass
from pathlib import Path

from firstbad.replay.limitations import Limitations
from firstbad.replay.resources import JobResources
from firstbad.replay.workflow_plan import WorkflowPlan
from firstbad.request import Request, WorkflowCheck
from firstbad.workflow.jobs.choice import rank
from firstbad.workflow.jobs.contexts import run_scope
from firstbad.workflow.jobs.gates import sums_up
from firstbad.workflow.jobs.legs import Leg, all_legs
from firstbad.workflow.steps.roles import CHECKS, Role, commands, role_of
from firstbad.workflow.steps.wrappers import unwrap
from firstbad.workflow.syntax.model import Workflow


@dataclass(frozen=True)
class TestJob:
    key: str
    name: str
    runs_on: tuple[str, ...]
    system: str
    tests: bool  # False when it only lints or builds.
    needs_host: str | None  # Why the container action will not do.
    plan: tuple[str, ...]


def test_jobs(workflow: Workflow) -> list[TestJob]:
    """Best first, each by the leg that suits a Linux runner best."""
    best: dict[str, Leg] = {}
    for leg in sorted(
        all_legs(workflow, run_scope(workflow, "Linux", {}, {})), key=lambda leg: rank(leg, "Linux")
    ):
        best.setdefault(leg.key, leg)
    found = []
    for leg in best.values():
        roles = {role_of(step) for step in map(unwrap, leg.job.steps) if step.run or step.is_local}
        checks = roles & set(CHECKS) or (roles & {Role.BUILD} and Role.PUBLISH not in roles)
        if checks and not sums_up(leg.job):
            system = leg.system or "Linux"
            plan = _plan(workflow, leg)
            found.append(
                TestJob(leg.key, leg.name, leg.labels, system, Role.TEST in roles, _needs_host(leg), plan)
            )
    return found


def _plan(workflow: Workflow, leg: Leg) -> tuple[str, ...]:
    check = WorkflowCheck(workflow.path, leg.key)
    request = Request(Path(), check, on_runner=True)
    blueprint = WorkflowPlan(workflow, check, request.options)
    rehearsal = blueprint.rehearse(blueprint.leg, blueprint.course)
    return tuple(Limitations(JobResources(request), blueprint, rehearsal).lines())


def _needs_host(leg: Leg) -> str | None:
    if leg.system not in (None, "Linux"):
        return f"it runs on {leg.system}"
    if "self-hosted" in leg.labels:
        return "it relies on a self-hosted runner's own tools"
    lines = [line for step in leg.job.steps for line in commands(step.run)]
    if any(line.split()[0] in ("docker", "docker-compose", "systemctl", "service") for line in lines):
        return "its steps use Docker or the runner's own services"
    return None
