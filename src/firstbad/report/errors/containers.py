"""Why a job's `container:` or `services:` cannot be provided at any commit."""

from enum import Enum
from pathlib import Path

from firstbad.errors import Unsupported
from firstbad.report.messages.containers import title

_RESET = "give `reset` a command that empties it before each run"


class DefinitionFault(Enum):
    IMAGE = "the image {0!r}, which is not an image's name"
    NOT_MAPPING = "`{0}` that is not a mapping"
    NOT_LIST = "`{0}` that is not a list"
    QUOTE = "an unclosed quote in `{0}`"
    PORT = "the port {0!r}, which is not `PORT` or `HOST_PORT:PORT`"
    PORT_RANGE = "the ports {0!r}, which are out of range or over the limit of {1}"
    VOLUME = "the volume {0!r}, which is not `NAME:/PATH` or `/PATH:/PATH`"
    UNKNOWN_FLAG = "the option `{0}`, which firstbad cannot pass on"
    NO_VALUE = "the option `{0}` with no value"
    VALUE = "the value {0!r}, which `{1}` does not take"


def bad_definition(name: str, fault: DefinitionFault, text: str, detail: object = None) -> Unsupported:
    return Unsupported(
        f"The {title(name)} has {fault.value.format(text[:60], detail)}.",
        "Start it yourself, and give the test as `command` and its clean-up as `reset`.",
    )


def services_not_a_mapping() -> Unsupported:
    return Unsupported("The job's `services` is not a mapping of names to containers.", "Correct it.")


def reaches_the_host(name: str, privilege: str, in_container_action: bool) -> Unsupported:
    cause = f"The {title(name)} asks for `{privilege}`, which reaches the host."
    if in_container_action:
        return Unsupported(cause, "Use the host action, whose steps have that reach anyway.")
    return Unsupported(cause, "Pass `--allow-sudo` to let it.")


def pull_failed(name: str, image: str, why: str) -> Unsupported:
    return Unsupported(
        f"The image `{image}` of the {title(name)} could not be pulled: {why}.",
        "Pull it first, or pass the secrets of its `credentials` in `env`.",
    )


def port_taken(name: str, port: int) -> Unsupported:
    return Unsupported(
        f"The {title(name)} needs localhost:{port}, where something is running already.",
        f"Stop it or bisect in a job without `services`; or, to use it, {_RESET}.",
    )


def no_engine_for_job(image: str, why: str) -> Unsupported:
    return Unsupported(
        f"The job runs in the container `{image}`, and no Docker engine answers ({why}).",
        "Start Docker, or give the test itself as `command`, with `setup` for what it needs.",
    )


def no_engine_for_service(name: str, image: str, why: str, closed_port: int | None) -> Unsupported:
    start = f"start it at localhost:{closed_port} and " if closed_port else ""
    return Unsupported(
        f"The {title(name)} ({image}) cannot be recreated for each run: no Docker engine answers ({why}).",
        f"Start Docker; or {start}{_RESET}.",
    )


def udp_port(name: str) -> Unsupported:
    return Unsupported(
        f"The {title(name)} has a UDP port, which cannot be reached from firstbad's container.",
        "Use the host action.",
    )


def cannot_mount(path: Path) -> Unsupported:
    return Unsupported(
        f"The job's containers cannot mount {path}, which exists only inside firstbad's own container.",
        "Set TMPDIR to a folder on a volume, or use the host action.",
    )
