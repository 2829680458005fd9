"""The containers that a job asks for. The Docker SDK is slow to import, so a job with none never does."""

import os
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from firstbad.replay.services.definition import ActionContainer, read_definition
from firstbad.report.errors import containers as errors
from firstbad.report.messages import containers as messages
from firstbad.request import Request
from firstbad.sandbox.interfaces import Exit, Run

if TYPE_CHECKING:
    from firstbad.replay.services.startup import Startup


@dataclass(frozen=True)
class RunningContainers:
    context: dict[str, Any]  # `job.container` and `job.services`.
    execute: Callable[..., Exit]  # As `Run.execute`, but in the job container if there is one.
    env: dict[str, str] | None = None  # What steps in the job container start from.

    @property
    def network(self) -> str | None:
        containers = (self.context["container"], *self.context["services"].values())
        return next((str(each["network"]) for each in containers if "network" in each), None)


class Containers:
    def __init__(self, request: Request, container: object, services: object, clears: bool = False) -> None:
        """`clears`: the steps start containers themselves, and we remove all that are new after a run."""
        self.clears = clears
        services = services or {}
        if not isinstance(services, Mapping):
            raise errors.services_not_a_mapping()
        self._request = request
        self._job = read_definition("", container)
        self._services = [
            found for name, value in services.items() if (found := read_definition(str(name), value))
        ]
        self._all = [*self._services, *filter(None, [self._job])]
        self._startup: Startup | None = None
        self._lock = threading.Lock()
        unprivileged = request.run_as is not None
        for item in self._all:
            if item.privileges and (unprivileged or not (request.on_runner or request.options.allow_sudo)):
                raise errors.reaches_the_host(item.name, item.privileges[0], unprivileged)

    def __bool__(self) -> bool:
        return bool(self._all) or self.clears

    @property
    def in_container(self) -> bool:
        return self._job is not None

    @property
    def max_jobs(self) -> int | None:
        shared = any(service.fixed_ports or self._request.options.reset for service in self._services)
        return 1 if self.clears or (shared and not self._job) else None

    def plan(self) -> list[str]:
        return [
            messages.plan_line(item.name, item.image, () if self._job else item.fixed_ports)
            for item in self._all
        ]

    def notes(self) -> list[str]:
        return [messages.not_recreated(item.name) for item in self._startup.reused] if self._startup else []

    def clear_at_end(self, run: Run) -> None:
        if self.clears:
            from firstbad.replay.services.step_containers import remove_new_at_end

            remove_new_at_end(run)

    def start(self, run: Run) -> RunningContainers:
        if not self._all:
            return RunningContainers({"container": {}, "services": {}}, run.execute)
        from firstbad.replay.services.startup import Startup

        with self._lock:
            self._startup = self._startup or Startup(self._request, self._job, self._services, run)
        context, job = self._startup.start(run)
        return (
            RunningContainers(context, job.execute, job.env)
            if job
            else RunningContainers(context, run.execute)
        )


def engine_problem() -> str | None:
    """Why no engine answers. It is asked once, so that every commit of a search gets the same steps."""
    return _engine_problem(os.environ.get("DOCKER_HOST"))


@cache
def _engine_problem(host: str | None) -> str | None:
    from firstbad.replay.services.engine import ENGINE_ERRORS, connect, explain

    try:
        connect().close()
    except ENGINE_ERRORS as error:
        return explain(error)
    return None


def run_action_container(request: Request, run: Run, wanted: ActionContainer, timeout: float | None) -> Exit:
    from firstbad.replay.services.action_container import run_container

    return run_container(request, run, wanted, timeout)
