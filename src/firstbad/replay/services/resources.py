"""The containers, network and volumes of one run."""

import contextlib
import copy
import os
import secrets
import socket
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import psutil

from firstbad.docker.connection import EngineError
from firstbad.docker.engine import Engine, Json
from firstbad.errors import Unsupported, Untestable
from firstbad.replay.services.definition import Definition, Volume
from firstbad.replay.services.own_container import Whereabouts
from firstbad.replay.services.ports import Forwarder, answers
from firstbad.sandbox.interfaces import Run

LABEL = "firstbad.owner"
HEALTH_SECONDS = 600
PORT_SECONDS = 30
_SECOND = 10**9


class Fleet:
    """Whatever it makes is removed when the run ends, last first."""

    def __init__(self, engine: Engine, where: Whereabouts, run: Run) -> None:
        self.network = f"firstbad-{secrets.token_hex(6)}"
        self._engine = engine
        self._where = where
        self._run = run
        self._labels = {LABEL: f"{socket.gethostname()}/{os.getpid()}"}
        self._undo: list[Callable[[], None]] = []
        run.defer(self._remove)
        self.at_end(partial(engine.remove_network, self.network))
        engine.create_network(self.network, self._labels)

    def at_end(self, action: Callable[[], None]) -> None:
        self._undo.append(action)

    def _remove(self) -> None:
        for action in reversed(self._undo):
            try:
                action()
            except EngineError as error:
                self._run.note(f"The Docker engine did not clean up: {error}")

    def start(
        self,
        definition: Definition,
        image: str,
        reachable: bool,
        ours: Sequence[Volume] = (),
        **overrides: Any,
    ) -> str:
        """`reachable`: steps outside any container will connect to it. `ours`: folders of ours to mount."""
        settings: Json = copy.deepcopy(dict(definition.settings)) | overrides
        settings |= {"Image": image, "Labels": self._labels}
        settings["Env"] += ["GITHUB_ACTIONS=true", "CI=true"]
        settings["NetworkingConfig"] = {
            "EndpointsConfig": {self.network: {"Aliases": list(definition.aliases)}}
        }
        host = settings.setdefault("HostConfig", {})
        host["NetworkMode"] = self.network
        translated = (replace(volume, source=self._where.host_path(Path(volume.source))) for volume in ours)
        host["Binds"] = [self._bind(volume) for volume in (*definition.volumes, *translated)]
        if reachable and definition.ports:
            settings.setdefault("ExposedPorts", {}).update({port.key: {} for port in definition.ports})
            _hasten(settings.get("Healthcheck", {}))
            for port in definition.ports if self._where.network is None else ():
                binding = {"HostIp": "127.0.0.1", "HostPort": str(port.outer or "")}
                host.setdefault("PortBindings", {}).setdefault(port.key, []).append(binding)
        container = self._engine.create(settings)
        self.at_end(partial(self._engine.remove, container))
        if reachable and self._where.network:
            self._engine.connect(self._where.network, container)
        self._engine.start(container)
        return container

    def _bind(self, volume: Volume) -> str:
        source = volume.source
        if not source.startswith("/"):  # A named volume would carry data from one commit to the next.
            source = f"{self.network}-{source or secrets.token_hex(4)}"
            self._engine.create_volume(source, self._labels)
            self._undo.insert(0, partial(self._engine.remove_volume, source))
        return f"{source}:{volume.target}{':ro' if volume.read_only else ''}"

    def await_health(self, definition: Definition, container: str) -> Json:
        deadline = time.monotonic() + HEALTH_SECONDS
        while True:
            details = self._engine.inspect(container) or {}
            state = details.get("State", {})
            health = (state.get("Health") or {}).get("Status")
            if state.get("Running") and health not in ("starting", "unhealthy"):
                return details
            if not state.get("Running") or health == "unhealthy" or time.monotonic() > deadline:
                log = self._engine.log_tail(container).strip()
                self._run.note(log)
                problem = "did not become healthy" if state.get("Running") else "stopped"
                last = log.rpartition("\n")[2][:200] or "it wrote nothing"
                raise Untestable(f"the {definition.title} ({definition.image}) {problem}: {last}")
            _pause(self._run)

    def open_ports(self, definition: Definition, details: Json) -> dict[str, str]:
        """Its ports on our localhost, by the port inside."""
        network = details["NetworkSettings"]
        ports = {}
        for port in definition.ports:
            if self._where.network is None:
                outer = port.outer or int(network["Ports"][port.key][0]["HostPort"])
            else:
                target = (network["Networks"][self._where.network]["IPAddress"], port.inner)
                outer = self._forward(definition, port.protocol, port.outer, target)
            ports[str(port.inner)] = str(outer)
        return ports

    def _forward(self, definition: Definition, protocol: str, port: int, target: tuple[str, int]) -> int:
        if protocol != "tcp":
            raise Unsupported(
                f"The {definition.title} has a UDP port, which cannot be reached from firstbad's container.",
                "Use the host action.",
            )
        try:
            forwarder = Forwarder(port, target)
        except OSError as error:
            raise Untestable(
                f"port {port} for the {definition.title} is not free: {error.strerror}"
            ) from None
        self.at_end(forwarder.close)
        return forwarder.port


def await_ports(run: Run, ports: Sequence[int]) -> bool:
    """Until one answers. In CI, the steps before the test give a service time; ours may take none."""
    deadline = time.monotonic() + PORT_SECONDS
    while not any(answers("127.0.0.1", port) for port in ports):
        if time.monotonic() > deadline:
            return False
        _pause(run)
    return True


def _pause(run: Run) -> None:
    """As a process of the run, so that its limits and an interrupt end the wait."""
    if run.execute(["sleep", "0.1"]).timed_out:
        raise Untestable("time ran out while the job's containers were starting")


def _hasten(check: Json) -> None:
    """Ask every second, and allow as long as before: the usual 10 s to the first answer adds up."""
    if check.get("Test", ["NONE"]) != ["NONE"]:
        allowed = (check.get("Interval") or 30 * _SECOND) * (check.get("Retries") or 3)
        check |= {"StartPeriod": check.get("StartPeriod", 0) + allowed}
        check |= {"Interval": _SECOND, "StartInterval": _SECOND}


def remove_leftovers(engine: Engine) -> None:
    """What a killed search on this machine left behind may still hold a port."""
    removers = (engine.remove, engine.remove_network, engine.remove_volume)
    for remove, things in zip(removers, engine.labelled(LABEL), strict=True):
        for thing in things:
            machine, _, pid = thing["Labels"][LABEL].rpartition("/")
            if machine == socket.gethostname() and pid.isdecimal() and not psutil.pid_exists(int(pid)):
                with contextlib.suppress(EngineError):
                    remove(thing.get("Id") or thing["Name"])
