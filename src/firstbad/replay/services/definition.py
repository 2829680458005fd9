"""One container as a workflow defines it."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from firstbad.errors import Unsupported
from firstbad.replay.services.flags import PRIVILEGED, apply_flag, flags_in

MAX_PORTS = 100
_PORT = re.compile(
    r"(?:(?:[0-9]+(?:\.[0-9]+){3}:)?(?:([0-9]{1,5})(?:-[0-9]{1,5})?)?:)?"
    r"([0-9]{1,5})(?:-([0-9]{1,5}))?(?:/(tcp|udp))?"
)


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
    settings: Mapping[str, Any] = field(default_factory=dict)  # In the Engine API's terms.
    ports: tuple[Port, ...] = ()
    volumes: tuple[Volume, ...] = ()
    aliases: tuple[str, ...] = ()
    login: Mapping[str, str] = field(default_factory=dict)
    privileges: tuple[str, ...] = ()  # What it asks for that reaches the host.

    @property
    def title(self) -> str:
        return _title(self.name)


def _title(name: str) -> str:
    return f"service `{name}`" if name else "job container"


def read_definition(name: str, value: object) -> Definition | None:
    """None when the image is empty, which is how a matrix leg goes without."""
    given = value if isinstance(value, Mapping) else {"image": value}
    image = _text(given.get("image")).strip().removeprefix("docker://")
    try:
        return _read(name, image, given) if image else None
    except ValueError as problem:
        raise Unsupported(
            f"The {_title(name)} has {problem}.",
            "Start it yourself, and give the test as `command` and its clean-up as `reset`.",
        ) from None


def _read(name: str, image: str, given: Mapping[str, Any]) -> Definition:
    if not re.fullmatch(r"\w[\w./:@-]{0,500}", image, re.ASCII) or ".." in image:
        raise ValueError(f"the image {image[:60]!r}, which is not an image's name")
    settings: dict[str, Any] = {
        "Env": [f"{key}={_text(text)}" for key, text in _part(given, "env", Mapping, {}).items()],
        "ports": [_text(port) for port in _part(given, "ports", list | tuple, ())],
        "volumes": [_text(volume) for volume in _part(given, "volumes", list | tuple, ())],
    }
    flags = list(flags_in(_words(given, "options")))
    for flag, text in flags:
        apply_flag(settings, flag, text)
    if entrypoint := _text(given.get("entrypoint")):
        settings["Entrypoint"] = [entrypoint]
    if command := _words(given, "command"):
        settings["Cmd"] = command
    ports = tuple(port for text in settings.pop("ports") if text for port in _ports(text))
    volumes = tuple(_volume(text) for text in settings.pop("volumes") if text)
    aliases = tuple(filter(None, (name, *settings.pop("aliases", ()))))
    credentials = _part(given, "credentials", Mapping, {})
    login = {key: _text(credentials.get(key)) for key in ("username", "password")}
    privileges = [flag for flag, _ in flags if flag in PRIVILEGED]
    privileges += [volume.source for volume in volumes if volume.source.startswith("/")]
    login = login if all(login.values()) else {}
    return Definition(name, image, settings, ports, volumes, aliases, login, tuple(privileges))


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def _part(given: Mapping[str, Any], key: str, kind: Any, default: Any) -> Any:
    value = given.get(key) or default
    if not isinstance(value, kind):
        raise ValueError(f"`{key}` that is not a {'mapping' if kind is Mapping else 'list'}")
    return value


def _words(given: Mapping[str, Any], key: str) -> list[str]:
    try:
        return shlex.split(_text(given.get(key)))
    except ValueError:
        raise ValueError(f"an unclosed quote in `{key}`") from None


def _ports(text: str) -> list[Port]:
    found = _PORT.fullmatch(text.strip())
    if not found:
        raise ValueError(f"the port {text[:60]!r}, which is not `PORT` or `HOST_PORT:PORT`")
    outer, first = int(found[1] or 0), int(found[2])
    count = int(found[3] or first) - first + 1
    if not first or not 0 < count <= MAX_PORTS or max(outer, first) + count > 2**16:
        raise ValueError(f"the ports {text!r}, which are out of range or over the limit of {MAX_PORTS}")
    return [Port(first + n, outer and outer + n, found[4] or "tcp") for n in range(count)]


def _volume(text: str) -> Volume:
    parts = text.strip().split(":")
    source, target, *modes = parts if len(parts) > 1 else ("", *parts)
    if not target.startswith("/") or not re.fullmatch(r"/.*|\w[\w.-]*|", source):
        raise ValueError(f"the volume {text[:60]!r}, which is not `NAME:/PATH` or `/PATH:/PATH`")
    return Volume(source, target, "ro" in ",".join(modes).split(","))
