"""Decides how a job gets its containers, and starts them for each run."""

import os
import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from firstbad.docker.connection import EngineError, engine_host
from firstbad.docker.engine import Engine
from firstbad.errors import Unsupported, Untestable
from firstbad.git.repo import Repo
from firstbad.replay.services.definition import Definition, Volume, read_definition
from firstbad.replay.services.own_container import Whereabouts, locate
from firstbad.replay.services.ports import answers
from firstbad.replay.services.resources import Fleet, await_ports, remove_leftovers
from firstbad.replay.services.running import JobContainer, RunningContainers
from firstbad.request import Request
from firstbad.sandbox.interfaces import Run

_USUAL_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
_RESET = "give `reset` a command that empties it before each run"


@dataclass(frozen=True)
class _Supply:
    """Settled once, so that every commit gets the same images."""

    engine: Engine | None
    where: Whereabouts
    images: dict[str, str]
    borrowed: tuple[Definition, ...]  # Running already, and not ours to recreate.


class Containers:
    def __init__(self, request: Request, container: object, services: object) -> None:
        if not isinstance(services or {}, Mapping):
            raise Unsupported("The job's `services` is not a mapping of names to containers.", "Correct it.")
        named = services.items() if isinstance(services, Mapping) else ()
        self._request = request
        self._job = read_definition("", container)
        self._services = [found for name, value in named if (found := read_definition(str(name), value))]
        self._all = [*self._services, *filter(None, [self._job])]
        self._supply: _Supply | None = None
        self._lock = threading.Lock()
        for definition in self._all:
            _check_privileges(request, definition)

    def __bool__(self) -> bool:
        return bool(self._all)

    @property
    def in_container(self) -> bool:
        return self._job is not None

    @property
    def max_jobs(self) -> int | None:
        fixed = any(port.outer for service in self._services for port in service.ports)
        may_borrow = bool(self._services and self._request.options.reset)
        return 1 if (fixed or may_borrow) and not self._job else None

    def plan(self) -> list[str]:
        return [
            f"provided: {item.title} ({item.image}), fresh for each run{self._at(item)}" for item in self._all
        ]

    def _at(self, definition: Definition) -> str:
        ports = [f"localhost:{port.outer}" for port in definition.ports if port.outer and not self._job]
        return f", at {', '.join(ports)}" if ports else ""

    def notes(self) -> list[str]:
        return [
            f"The {service.title} was not recreated: `reset` restored the running one before each run."
            for service in (self._supply.borrowed if self._supply else ())
        ]

    def start(self, run: Run) -> RunningContainers:
        if not self:
            return RunningContainers(run, {"container": {}, "services": {}})
        with self._lock:
            supply = self._supply = self._supply or self._settle(run)
        services = {
            service.name: {
                "ports": {str(port.inner): str(port.outer or port.inner) for port in service.ports}
            }
            for service in supply.borrowed
        }
        started = RunningContainers(run, {"container": {}, "services": services})
        try:
            return (
                self._launch(started, supply.engine, supply) if supply.engine and supply.images else started
            )
        except EngineError as error:
            raise Untestable(f"the job's containers did not start: {error}") from None

    def _settle(self, run: Run) -> _Supply:
        try:
            engine = Engine(engine_host())
            where = locate(engine)
            remove_leftovers(engine)
        except EngineError as error:
            self._check_without_engine(str(error))
            return _Supply(None, Whereabouts(), {}, tuple(self._services))
        borrowed = tuple(service for service in self._services if self._is_taken(service))
        images = {}
        for definition in (item for item in self._all if item not in borrowed):
            run.note(f"Fetching the image {definition.image}")
            try:
                images[definition.image] = engine.image_id(definition.image, definition.login)
            except EngineError as error:
                raise Unsupported(
                    f"The image `{definition.image}` of the {definition.title} could not be pulled: {error}.",
                    "Pull it first, or pass the secrets of its `credentials` in `env`.",
                ) from None
        return _Supply(engine, where, images, borrowed)

    def _is_taken(self, service: Definition) -> bool:
        fixed = () if self._job else (port.outer for port in service.ports if port.outer)
        taken = next((port for port in fixed if answers("127.0.0.1", port)), None)
        if taken and not self._request.options.reset:
            raise Unsupported(
                f"The {service.title} needs localhost:{taken}, where something is running already.",
                f"Stop it or bisect in a job without `services`; or, to use it, {_RESET}.",
            )
        return taken is not None

    def _check_without_engine(self, why: str) -> None:
        if self._job:
            raise Unsupported(
                f"The job runs in the container `{self._job.image}`, and no Docker engine answers ({why}).",
                "Start Docker, or give the test itself as `command`, with `setup` for what it needs.",
            )
        for service in self._services:
            ports = [port.outer or port.inner for port in service.ports if port.protocol == "tcp"]
            running = not ports or any(answers("127.0.0.1", port) for port in ports)
            if not running or not self._request.options.reset:
                start = "" if running else f"start it at localhost:{ports[0]} and "
                raise Unsupported(
                    f"The {service.title} ({service.image}) cannot be recreated for each run: "
                    f"no Docker engine answers ({why}).",
                    f"Start Docker; or {start}{_RESET}.",
                )

    def _launch(self, started: RunningContainers, engine: Engine, supply: _Supply) -> RunningContainers:
        run = started.run
        fleet = Fleet(engine, supply.where, run)
        fresh = [service for service in self._services if service not in supply.borrowed]
        ids = [fleet.start(service, supply.images[service.image], not self._job) for service in fresh]
        for service, container in zip(fresh, ids, strict=True):
            details = fleet.await_health(service, container)
            if self._job:
                ports = {str(port.inner): str(port.outer or port.inner) for port in service.ports}
            else:
                ports = fleet.open_ports(service, details)
                tcp = [int(ports[str(port.inner)]) for port in service.ports if port.protocol == "tcp"]
                if tcp and not await_ports(run, tcp):
                    fleet.await_health(service, container)  # Says why, if it has stopped meanwhile.
            started.context["services"][service.name] = {
                "id": container,
                "network": fleet.network,
                "ports": ports,
            }
            run.note(f"The {service.title} is up.")
        if not self._job:
            return started
        return self._enter(started, engine, fleet, self._job, supply.images[self._job.image])

    def _enter(
        self, started: RunningContainers, engine: Engine, fleet: Fleet, job: Definition, image: str
    ) -> RunningContainers:
        run = started.run
        home = run.state / "container-home"
        home.mkdir()
        (home / ".gitconfig").write_text("[safe]\n\tdirectory = *\n")
        run.share(home)
        writable = [run.state, run.tree.parent, run.temp]
        ours = [Volume(str(folder), str(folder)) for folder in writable]
        ours += [Volume(str(folder), str(folder), True) for folder in (run.cache, *self._git_objects(run))]
        idle: dict[str, Any] = {"Entrypoint": ["tail"], "Cmd": ["-f", "/dev/null"]}
        container = fleet.start(job, image, False, ours, **idle)
        inside = JobContainer(engine, container)
        fleet.at_end(partial(inside.give_back, writable))
        variables = fleet.await_health(job, container)["Config"].get("Env") or ()
        env = {"PATH": _USUAL_PATH} | dict(variable.partition("=")[::2] for variable in variables)
        env |= {**self._request.options.env, "HOME": str(home), "FIRSTBAD_SHA": run.sha}
        started.context["container"] = {"id": container, "network": fleet.network}
        return replace(started, container=inside, env=env)

    def _git_objects(self, run: Run) -> list[Path]:
        """A scratch tree borrows its history. Tested code can edit the file that says from where."""
        alternates = run.tree / ".git/objects/info/alternates"
        if not alternates.is_file():
            return []
        store = Path(os.fsdecode(alternates.read_bytes()).strip()).resolve()
        if store.name != "objects" or store.parent.parent != run.cache.parent:
            return []
        return [store, Repo(self._request.folder).common_dir / "objects"]


def _check_privileges(request: Request, definition: Definition) -> None:
    if not definition.privileges:
        return
    cause = f"The {definition.title} asks for `{definition.privileges[0]}`, which reaches the host."
    if request.run_as is not None:
        raise Unsupported(cause, "Use the host action, whose steps have that reach anyway.")
    if not request.on_runner and not request.options.allow_sudo:
        raise Unsupported(cause, "Pass `--allow-sudo` to let it.")
