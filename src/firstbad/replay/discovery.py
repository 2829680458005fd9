"""The jobs of a workflow that are worth bisecting."""

from collections.abc import Sequence
from dataclasses import dataclass

from firstbad.replay.toolchains.runner_programs import HOST_ONLY
from firstbad.workflow.jobs.choice import rank
from firstbad.workflow.jobs.host_needs import Need, runner_need, steps_need
from firstbad.workflow.jobs.legs import Leg, written_legs
from firstbad.workflow.steps.roles import Role
from firstbad.workflow.syntax.model import Workflow
from firstbad.workflow.watching import checks_in, has_check

MAX_LEGS_READ = 64  # Of one job.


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
        legs = (
            leg
            for leg in self.legs_on(None)[:MAX_LEGS_READ]
            if leg.loose_value("continue-on-error") is not True
        )
        return next(((leg, need) for leg in legs if (need := steps_need(leg, HOST_ONLY))), None)


def test_jobs(workflow: Workflow) -> list[TestJob]:
    return jobs_with_checks(written_legs(workflow, "Linux"))


def jobs_with_checks(legs: Sequence[Leg]) -> list[TestJob]:
    """Best first."""
    by_key: dict[str, list[Leg]] = {}
    for leg in sorted(legs, key=lambda leg: rank(leg, "Linux")):
        by_key.setdefault(leg.key, []).append(leg)
    return [TestJob(same) for same in by_key.values() if has_check(same[0])]
