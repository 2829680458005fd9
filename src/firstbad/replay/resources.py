"""The toolchains and containers of a search, settled once so that every commit gets the same."""

import json
import os

from firstbad.replay.action_history import ActionHistory
from firstbad.replay.services import Containers
from firstbad.replay.toolchains import Toolchains
from firstbad.request import Request
from firstbad.workflow.expressions.template import fill
from firstbad.workflow.jobs.legs import Leg
from firstbad.workflow.steps.leftovers import lasting_container
from firstbad.workflow.steps.names import with_known_values
from firstbad.workflow.steps.ranges import may_run


class JobResources:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.toolchains = Toolchains(request)
        self.history = ActionHistory(self.toolchains.has_root)
        self._containers: dict[str, Containers] = {}

    def containers(self, leg: Leg) -> Containers:
        scope = leg.scope.with_env(leg.env)
        wanted = [fill(leg.job.data.get(key), scope) for key in ("container", "services")]
        clears = self._clears_engine(leg)
        key = json.dumps([wanted, clears], default=str)
        return self._containers.setdefault(key, Containers(self.request, wanted[0], wanted[1], clears))

    def _clears_engine(self, leg: Leg) -> bool:
        """Whether we remove the containers that its steps start. On GitHub's runners nobody else starts any."""
        is_ours = self.request.on_runner and os.environ.get("RUNNER_ENVIRONMENT") == "github-hosted"
        return (is_ours and self.toolchains.has_root) and any(
            lasting_container(with_known_values(each, leg.name_scope))
            for step in leg.job.steps
            if may_run(step, leg.name_scope)
            for each in (step, *step.inner_steps)
        )

    def notes(self) -> list[str]:
        of_containers = [note for each in self._containers.values() for note in each.notes()]
        return [*of_containers, *self.toolchains.notes(), *self.history.notes]
