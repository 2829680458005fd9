"""The jobs of a workflow that are worth bisecting."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from firstbad.errors import FirstbadError
from firstbad.replay import handlers
from firstbad.replay.limitations import Limitations
from firstbad.replay.resources import JobResources
from firstbad.replay.toolchains.runner_programs import HOST_ONLY
from firstbad.request import Request, WorkflowCheck
from firstbad.workflow.jobs.choice import rank
from firstbad.workflow.jobs.host_needs import Need, runner_need, steps_need
from firstbad.workflow.jobs.legs import Leg, written_legs
from firstbad.workflow.plan.workflow_plan import WorkflowPlan
from firstbad.workflow.steps.roles import Role
from firstbad.workflow.syntax.model import Workflow
from firstbad.workflow.watching import checks_in, has_check

MAX_LEGS_READ = 64  # Of one job.
_ANY_USER = 1


@dataclass(frozen=True)
class TestJob:
    legs: Sequence[Leg]  # The one that suits a Linux runner best comes first.

    @property
    def key(self) -> str:
        return self.legs[0].key

    @property
    def name(self) -> str:
        return self.legs[0].name

    @property
    def tests(self) -> bool:
        """False when it only lints or builds."""
        return Role.TEST in checks_in(self.legs[0])

    def legs_on(self, runner: Need | None) -> list[Leg]:
        """`runner` is None for the usual hosted Linux machine."""
        return [leg for leg in self.legs if runner_need(leg) == runner]

    def host_need(self) -> tuple[Leg, Need] | None:
        """A leg for the usual machine that the container action cannot replay, and why."""
        legs = [
            leg
            for leg in self.legs_on(None)[:MAX_LEGS_READ]
            if leg.loose_value("continue-on-error") is not True
        ]
        written = ((leg, need) for leg in legs if (need := steps_need(leg, HOST_ONLY)))
        planned = ((leg, need) for leg in legs[:1] if (need := _planned_need(leg)))
        return next(chain(written, planned), None)


def limitations_of(leg: Leg, in_container: bool = False) -> Limitations:
    """As the action would find them. It fetches the other repositories' actions that the job would run."""
    top, github = leg.chain[0].workflow, leg.scope.contexts["github"]
    known = {name: github[name] for name in ("repository", "repository_owner", "ref")}
    check = WorkflowCheck(top.path, leg.name, github=known)
    request = Request(Path(), check, on_runner=True, run_as=_ANY_USER if in_container else None)
    plan = WorkflowPlan(top, check, request.options, handlers.offer)
    return Limitations(JobResources(request), plan, plan.job())


def _planned_need(leg: Leg) -> Need | None:
    """Only a plan shows the steps inside another repository's action."""
    try:
        return limitations_of(leg, in_container=True).host_need()
    except FirstbadError:
        return None


def test_jobs(workflow: Workflow) -> list[TestJob]:
    return jobs_with_checks(written_legs(workflow, "Linux"))


def jobs_with_checks(legs: Sequence[Leg]) -> list[TestJob]:
    """Best first."""
    by_key: dict[str, list[Leg]] = {}
    for leg in sorted(legs, key=lambda leg: rank(leg, "Linux")):
        by_key.setdefault(leg.key, []).append(leg)
    return [TestJob(same) for same in by_key.values() if has_check(same[0])]
