"""The toolchains and containers of a search, settled once so that every commit gets the same."""

import json

from firstbad.replay.action_history import ActionHistory
from firstbad.replay.services import Containers
from firstbad.replay.toolchains import Toolchains
from firstbad.request import Request
from firstbad.workflow.expressions.template import fill
from firstbad.workflow.jobs.legs import Leg


class JobResources:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.toolchains = Toolchains(request)
        self.history = ActionHistory(self.toolchains.has_root)
        self._containers: dict[str, Containers] = {}

    def containers(self, leg: Leg) -> Containers:
        scope = leg.scope.with_env(leg.env)
        wanted = [fill(leg.job.data.get(key), scope) for key in ("container", "services")]
        return self._containers.setdefault(json.dumps(wanted, default=str), Containers(self.request, *wanted))

    def notes(self) -> list[str]:
        of_containers = [note for each in self._containers.values() for note in each.notes()]
        return [*of_containers, *self.toolchains.notes(), *self.history.notes]
