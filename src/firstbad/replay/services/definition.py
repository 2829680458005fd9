"""One container as a workflow defines it."""

import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from firstbad.replay.services.flags import read_flags
from firstbad.report.errors.containers import DefinitionFault, bad_definition

MAX_PORTS = 100


@dataclass(frozen=True)
class Port:
    inner: int
    outer: int  # 0 when any free port will do.
    protocol: str = "tcp"

    @property
    def key(self) -> str:
        return f"{self.inner}/{self.protocol}"


@dataclass(frozen=True)
class Volume:
    source: str  # A name, an absolute path on the host, or empty.
    target: str
    read_only: bool = False


@dataclass(frozen=True)
class Definition:
    name: str  # Empty for the job's own container.
    image: str
    settings: Mapping[str, Any]  # For the SDK's `ContainerConfig`.
    host: Mapping[str, Any]  # For its `HostConfig`.
    health: Mapping[str, Any]
    ports: list[Port]
    volumes: list[Volume]
    aliases: list[str]
    login: Mapping[str, str]
    privileges: list[str]  # What it asks for that reaches the host.

    @property
    def fixed_ports(self) -> list[int]:
        return [port.outer for port in self.ports if port.outer]

    @property
    def declared_ports(self) -> dict[str, str]:
        """`job.services.ID.ports`, for when we publish none."""
        return {str(port.inner): str(port.outer or port.inner) for port in self.ports}


@dataclass(frozen=True)
class ActionContainer:
    """One start of a Docker action."""

    image: str  # Empty when it is built.
    dockerfile: Path | None
    entrypoint: str
    arguments: Sequence[str]
    env: Mapping[str, str]
    working_directory: str
    folders: Mapping[str, Path]  # Ours, by their places in the container.
    network: str | None  # That of the job's other containers.


def read_definition(name: str, value: object) -> Definition | None:
    """None when the image is empty, which is how a matrix leg goes without."""
    given = value if isinstance(value, Mapping) else {"image": value}
    image = _text(given.get("image")).strip().removeprefix("docker://")
    if not image:
        return None
    if not re.fullmatch(r"\w[\w./:@-]{0,500}", image, re.ASCII) or ".." in image:
        raise bad_definition(name, DefinitionFault.IMAGE, image)

    def mapping(key: str) -> dict[str, str]:
        if not isinstance(found := given.get(key) or {}, Mapping):
            raise bad_definition(name, DefinitionFault.NOT_MAPPING, key)
        return {inner: _text(text) for inner, text in found.items()}

    def listed(key: str) -> list[str]:
        if not isinstance(found := given.get(key) or [], list | tuple):
            raise bad_definition(name, DefinitionFault.NOT_LIST, key)
        return [text for text in map(_text, (*found, *flags["job"].get(key, ()))) if text]

    def words(key: str) -> list[str]:
        try:
            return shlex.split(_text(given.get(key)))
        except ValueError:
            raise bad_definition(name, DefinitionFault.QUOTE, key) from None

    flags, privileges = read_flags(name, words("options"))
    env = [*(f"{key}={text}" for key, text in mapping("env").items()), *flags["job"].get("env", ())]
    settings = flags["container"] | {"environment": env, "command": words("command") or None}
    if entrypoint := _text(given.get("entrypoint")):
        settings["entrypoint"] = [entrypoint]
    ports = [port for text in listed("ports") for port in _ports(name, text)]
    volumes = [_volume(name, text) for text in listed("volumes")]
    aliases = list(filter(None, (name, *flags["job"].get("aliases", ()))))
    login = {key: mapping("credentials").get(key, "") for key in ("username", "password")}
    login = login if all(login.values()) else {}
    privileges += [volume.source for volume in volumes if volume.source.startswith("/")]
    return Definition(
        name, image, settings, flags["host"], flags["health"], ports, volumes, aliases, login, privileges
    )


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def _ports(name: str, text: str) -> list[Port]:
    from docker.utils.ports import PORT_SPEC  # Not `split_port`, which lists a range of any size.

    if len(text) > 100 or not (found := PORT_SPEC.fullmatch(text.strip())):
        raise bad_definition(name, DefinitionFault.PORT, text)
    outer, first = int(found["ext"] or 0), int(found["int"])
    count = int(found["int_end"] or first) - first + 1
    if not first or not 0 < count <= MAX_PORTS or max(outer, first) + count > 2**16:
        raise bad_definition(name, DefinitionFault.PORT_RANGE, text, MAX_PORTS)
    return [Port(first + n, outer and outer + n, (found["proto"] or "/tcp")[1:]) for n in range(count)]


def _volume(name: str, text: str) -> Volume:
    """The SDK's `parse_mount_string` takes any mode but `rw`, such as `z`, for read-only."""
    parts = text.strip().split(":")
    source, target, *modes = parts if len(parts) > 1 else ("", *parts)
    if not target.startswith("/") or not re.fullmatch(r"/.*|\w[\w.-]*|", source):
        raise bad_definition(name, DefinitionFault.VOLUME, text)
    return Volume(source, target, "ro" in ",".join(modes).split(","))
