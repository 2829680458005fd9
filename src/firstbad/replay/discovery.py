"""The jobs of a workflow that are worth bisecting, for `firstbad init`."""

from dataclasses import dataclass
from pathlib import Path

from firstbad.replay import handlers
from firstbad.replay.dry_run import plan_lines
from firstbad.replay.limitations import Limitations
from firstbad.replay.resources import JobResources
from firstbad.report.messages.replay import ReplayNote
from firstbad.request import Request, WorkflowCheck
from firstbad.workflow.jobs.choice import rank
from firstbad.workflow.jobs.gates import is_gate
from firstbad.workflow.jobs.legs import Leg, written_legs
from firstbad.workflow.plan.workflow_plan import WorkflowPlan
from firstbad.workflow.steps.commands import commands
from firstbad.workflow.steps.roles import CHECKS, Role, role_of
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
    for leg in sorted(written_legs(workflow, "Linux"), key=lambda leg: rank(leg, "Linux")):
        best.setdefault(leg.key, leg)
    found = []
    for leg in best.values():
        roles = {role_of(step) for step in map(unwrap, leg.job.steps) if step.is_own}
        checks = roles & set(CHECKS) or (roles & {Role.BUILD} and Role.PUBLISH not in roles)
        if checks and not is_gate(leg.job):
            system = leg.system or "Linux"
            plan = _plan(workflow, leg)
            found.append(
                TestJob(leg.key, leg.name, leg.labels, system, Role.TEST in roles, _needs_host(leg), plan)
            )
    return found


def _plan(workflow: Workflow, leg: Leg) -> tuple[str, ...]:
    check = WorkflowCheck(workflow.path, leg.key)
    request = Request(Path(), check, on_runner=True)
    plan = WorkflowPlan(workflow, check, request.options, handlers.offer)
    return tuple(plan_lines(Limitations(JobResources(request), plan, plan.job())))


def _needs_host(leg: Leg) -> str | None:
    if leg.system not in (None, "Linux"):
        return ReplayNote.HOST_SYSTEM.words(system=leg.system)
    if "self-hosted" in leg.labels:
        return ReplayNote.HOST_SELF_HOSTED.words()
    lines = [line for step in leg.job.steps for line in commands(step.run)]
    if any(line.split()[0] in ("docker", "docker-compose", "systemctl", "service") for line in lines):
        return ReplayNote.HOST_DOCKER.words()
    return None
