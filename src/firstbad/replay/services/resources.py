"""The containers, network and volumes of one run."""

import contextlib
import os
import secrets
import socket
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import psutil
from docker.errors import NotFound

from firstbad.replay.services.definition import Definition, Port, Volume
from firstbad.replay.services.engine import ENGINE_ERRORS, Engine, explain
from firstbad.replay.services.own_container import OwnContainer
from firstbad.replay.services.ports import Forwarder, pause
from firstbad.report.errors import containers as errors
from firstbad.report.messages import containers as messages
from firstbad.report.reasons import containers as reasons
from firstbad.sandbox.interfaces import Run
from firstbad.text import decode

LABEL = "firstbad.owner"
NAMESPACE_LABEL = "firstbad.pid-namespace"
HEALTH_SECONDS = 600
_PREFIX = "firstbad-"
_SECOND = 10**9


class RunResources:
    """What it has made is removed when the run ends, last first."""

    def __init__(
        self,
        engine: Engine,
        own: OwnContainer,
        images: Mapping[str, str],
        run: Run,
        network: str | None = None,
    ) -> None:
        """`network` is one that the run has already."""
        self.network = network or _PREFIX + secrets.token_hex(6)
        self._engine = engine
        self._own = own
        self._images = images
        self._run = run
        self._labels = {LABEL: f"{socket.gethostname()}/{os.getpid()}", NAMESPACE_LABEL: _pid_namespace()}
        self._volumes: set[str] = set()
        self._cleanup = contextlib.ExitStack()
        run.defer(self._cleanup.close)
        if not network:
            engine.create_network(self.network, labels=self._labels)
            self.at_end(engine.remove_network, self.network)

    def at_end(self, action: Callable[..., object], *args: object) -> None:
        @self._cleanup.callback
        def attempt() -> None:
            try:
                with contextlib.suppress(NotFound):
                    action(*args)
            except ENGINE_ERRORS as error:
                self._run.note(messages.not_cleaned_up(explain(error)))

    def start(
        self, definition: Definition, publish: bool = False, mounts: Sequence[Volume] = (), **overrides: Any
    ) -> str:
        """`publish`: steps outside any container will connect to it. `mounts` are added to its own."""
        engine = self._engine
        config = self.config(definition, publish, mounts, **overrides)
        container: str = engine.create_container_from_config(config)["Id"]
        self.at_end(_remove_container, engine, container)
        if publish and self._own.network:
            engine.connect_container_to_network(container, self._own.network)
        engine.start(container)
        return container

    def config(
        self, definition: Definition, publish: bool = False, mounts: Sequence[Volume] = (), **overrides: Any
    ) -> Any:
        engine, ports = self._engine, definition.ports if publish else ()
        bindings: dict[int | str, Any] = {}
        for port in () if self._own.network else ports:
            bindings.setdefault(port.key, []).append(("127.0.0.1", port.outer or None))
        settings = {**definition.settings, **overrides}
        has_ci = any(variable.startswith("CI=") for variable in settings["environment"])
        settings["environment"] = [
            *settings["environment"],
            "GITHUB_ACTIONS=true",
            *["CI=true"] * (not has_ci),
        ]
        settings["ports"] = [*settings.get("ports", ()), *((port.inner, port.protocol) for port in ports)]
        taken = {volume.target for volume in definition.volumes}  # A job may mount the socket itself.
        added = [volume for volume in mounts if volume.target not in taken]
        binds = [self._bind(volume) for volume in (*definition.volumes, *added)]
        config = engine.create_container_config(
            self._images[definition.image],
            **settings,
            detach=True,
            labels=self._labels,
            host_config=engine.create_host_config(
                **definition.host, network_mode=self.network, binds=binds, port_bindings=bindings or None
            ),
        )
        config["NetworkingConfig"] = {"EndpointsConfig": {self.network: {"Aliases": definition.aliases}}}
        if definition.health:  # Set here, because the SDK's `Healthcheck` drops `StartInterval`.
            config["Healthcheck"] = _every_second(definition.health) if ports else definition.health
        return config

    def _bind(self, volume: Volume) -> str:
        source = volume.source
        if not source.startswith("/"):  # A named volume would carry data from one commit to the next.
            source = f"{self.network}-{source or secrets.token_hex(4)}"
            if source not in self._volumes:  # Removed after the last container that shares it.
                self._engine.create_volume(source, labels=self._labels)
                self._volumes.add(source)
                self.at_end(self._engine.remove_volume, source)
        return f"{source}:{volume.target}{':ro' if volume.read_only else ''}"

    def await_health(self, definition: Definition, container: str) -> dict[str, Any]:
        deadline = time.monotonic() + HEALTH_SECONDS
        while True:
            details: dict[str, Any] = self._engine.inspect_container(container)
            running, health = (
                details["State"]["Running"],
                (details["State"].get("Health") or {}).get("Status"),
            )
            if running and health not in ("starting", "unhealthy"):
                return details
            if not running or health == "unhealthy" or time.monotonic() > deadline:
                log = decode(self._engine.logs(container, tail=20)).strip()
                self._run.note(log)
                raise reasons.not_healthy(definition.name, definition.image, running, log)
            pause(self._run)

    def open_ports(self, definition: Definition, details: Mapping[str, Any]) -> dict[str, str]:
        """Its ports on our localhost, by the port inside."""
        network = details["NetworkSettings"]
        return {str(port.inner): str(self._open(definition.name, port, network)) for port in definition.ports}

    def _open(self, name: str, port: Port, network: Mapping[str, Any]) -> int:
        if self._own.network is None:
            outer = port.outer or int(network["Ports"][port.key][0]["HostPort"])
            if port.protocol == "tcp":  # The runner publishes on IPv6 too, which not every engine can.
                self.at_end(Forwarder(outer, ("127.0.0.1", outer), ipv4=False).close)
            return outer
        if port.protocol != "tcp":
            raise errors.udp_port(name)
        try:
            forwarder = Forwarder(
                port.outer, (network["Networks"][self._own.network]["IPAddress"], port.inner)
            )
        except OSError as error:
            raise reasons.port_not_free(name, port.outer, error) from None
        self.at_end(forwarder.close)
        return forwarder.port


def _every_second(check: Mapping[str, Any]) -> Mapping[str, Any]:
    """Ask every second, and allow as long as before: the usual 10 s to the first answer adds up."""
    if check.get("Test", ["NONE"])[0] == "NONE":
        return check
    allowed = check.get("StartPeriod", 0) + (check.get("Interval") or 30 * _SECOND) * (
        check.get("Retries") or 3
    )
    return {**check, "StartPeriod": allowed, "Interval": _SECOND, "StartInterval": _SECOND}


def _remove_container(engine: Engine, container: str) -> None:
    engine.remove_container(container, force=True, v=True)  # `v` takes only its anonymous volumes.


def remove_leftovers(engine: Engine) -> None:
    """What a killed search on this machine left behind may still hold a port."""
    labelled: dict[str, Any] = {"label": LABEL}
    for remove, things in (
        (partial(_remove_container, engine), engine.containers(all=True, filters=labelled)),
        (engine.remove_network, engine.networks(filters=labelled)),
        (engine.remove_volume, engine.volumes(filters=labelled)["Volumes"]),
    ):
        for thing in filter(_is_leftover, things or ()):
            with contextlib.suppress(*ENGINE_ERRORS):
                remove(thing.get("Id") or thing["Name"])


def _is_leftover(thing: Mapping[str, Any]) -> bool:
    machine, _, pid = thing["Labels"][LABEL].rpartition("/")
    # The label is not enough: a container inherits it from an image that was committed from one of ours.
    name = thing.get("Name") or thing.get("HostConfig", {}).get("NetworkMode", "")
    # Containers on the host's network share its name, but cannot see each other's processes.
    visible = thing["Labels"].get(NAMESPACE_LABEL, _pid_namespace()) == _pid_namespace()
    ours = name.startswith(_PREFIX) and machine == socket.gethostname() and visible
    return bool(ours and pid.isdecimal() and not psutil.pid_exists(int(pid)))


def _pid_namespace() -> str:
    return os.readlink("/proc/self/ns/pid") if os.path.exists("/proc/self/ns/pid") else ""
