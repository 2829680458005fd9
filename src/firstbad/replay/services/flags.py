"""Turns the `docker create` flags of a workflow's `options:` into arguments for the Docker SDK."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from firstbad.report.errors.containers import DefinitionFault, bad_definition

_NANOSECONDS = {"ns": 1, "us": 10**3, "ms": 10**6, "s": 10**9, "m": 60 * 10**9, "h": 3600 * 10**9}


def _duration(text: str) -> int:
    part = r"([0-9]{1,15}(?:\.[0-9]{1,9})?)(ns|us|ms|s|m|h)"
    if text != "0" and not re.fullmatch(f"(?:{part})+", text):
        raise ValueError(text)
    return sum(round(float(number) * _NANOSECONDS[unit]) for number, unit in re.findall(part, text))


def _size(text: str) -> int:
    """The SDK's `parse_bytes` knows neither `GiB` nor terabytes."""
    if not (size := re.fullmatch(r"([0-9]{1,15}(?:\.[0-9]{1,9})?) ?([kmgt]?)i?b?", text.lower())):
        raise ValueError(text)
    return round(float(size[1]) * (1 << 10 * " kmgt".index(size[2] or " ")))


def _ulimit(text: str) -> list[dict[str, Any]]:
    name, _, limits = text.partition("=")
    soft, _, hard = limits.partition(":")
    return [{"name": name, "soft": int(soft), "hard": int(hard or soft)}]


def _listed(text: str) -> list[str]:
    return [text]


def _boolean(text: str) -> bool:
    return text.lower() not in ("false", "0")


# `container` and `host` name the SDK's arguments, `health` the Engine API's fields, and `job` the workflow's
# own keys. A repeated flag adds to a list or a dict, and replaces anything else.
_FLAGS: dict[str, tuple[str, str, Callable[[str], Any]]] = {
    "--health-cmd": ("health", "Test", lambda text: ("CMD-SHELL", text)),
    "--no-healthcheck": ("health", "Test", lambda _: ("NONE",)),
    "--health-interval": ("health", "Interval", _duration),
    "--health-timeout": ("health", "Timeout", _duration),
    "--health-start-period": ("health", "StartPeriod", _duration),
    "--health-start-interval": ("health", "StartInterval", _duration),
    "--health-retries": ("health", "Retries", int),
    "--user": ("container", "user", str),
    "--workdir": ("container", "working_dir", str),
    "--hostname": ("container", "hostname", str),
    "--entrypoint": ("container", "entrypoint", lambda text: (text,)),
    "--expose": ("container", "ports", lambda text: [tuple(text.split("/", 1))]),
    "--env": ("job", "env", _listed),
    "--publish": ("job", "ports", _listed),
    "--volume": ("job", "volumes", _listed),
    "--name": ("job", "aliases", _listed),
    "--network-alias": ("job", "aliases", _listed),
    "--add-host": ("host", "extra_hosts", _listed),
    "--cap-drop": ("host", "cap_drop", _listed),
    "--cpus": ("host", "nano_cpus", lambda text: _duration(f"{text}s")),  # Both count in billionths.
    "--dns": ("host", "dns", _listed),
    "--group-add": ("host", "group_add", _listed),
    "--init": ("host", "init", _boolean),
    "--memory": ("host", "mem_limit", _size),
    "--read-only": ("host", "read_only", _boolean),
    "--shm-size": ("host", "shm_size", _size),
    "--sysctl": ("host", "sysctls", lambda text: dict([text.partition("=")[::2]])),
    "--tmpfs": ("host", "tmpfs", _listed),
    "--ulimit": ("host", "ulimits", _ulimit),
    "--privileged": ("host", "privileged", _boolean),
    "--cap-add": ("host", "cap_add", _listed),
    "--security-opt": ("host", "security_opt", _listed),
    "--ipc": ("host", "ipc_mode", str),
}
_PRIVILEGED = ("--privileged", "--cap-add", "--security-opt", "--ipc")
_SHORT = {
    "-e": "--env",
    "-h": "--hostname",
    "-m": "--memory",
    "-p": "--publish",
    "-u": "--user",
    "-v": "--volume",
    "-w": "--workdir",
}
_IGNORED_SWITCHES = ("--rm", "--tty", "--interactive", "-t", "-i", "-it")
_SWITCHES = ("--no-healthcheck", "--init", "--read-only", "--privileged", *_IGNORED_SWITCHES)
_IGNORED = ("--label", "--restart", "--log-driver", "--log-opt", "--pull", *_IGNORED_SWITCHES)


def read_flags(name: str, words: Sequence[str]) -> tuple[dict[str, dict[str, Any]], list[str]]:
    """The values by section and key, and the flags that reach the host. `name` is the service's."""
    sections: dict[str, dict[str, Any]] = defaultdict(dict)
    flags = list(_with_values(name, words))
    for flag, text in flags:
        section, key, read = _FLAGS[flag]
        try:
            value = read(text)
        except ValueError:
            raise bad_definition(name, DefinitionFault.VALUE, text, flag) from None
        if isinstance(value, list):
            value = sections[section].get(key, []) + value
        elif isinstance(value, dict):
            value = sections[section].get(key, {}) | value
        sections[section][key] = value
    return sections, [flag for flag, _ in flags if flag in _PRIVILEGED]


def _with_values(name: str, words: Sequence[str]) -> Iterator[tuple[str, str]]:
    rest = iter(words)
    for word in rest:
        flag, equals, value = word.partition("=")
        flag = _SHORT.get(flag, flag)
        if flag not in _FLAGS and flag not in _IGNORED:
            raise bad_definition(name, DefinitionFault.UNKNOWN_FLAG, flag)
        if not equals and flag not in _SWITCHES and not (value := next(rest, "")):
            raise bad_definition(name, DefinitionFault.NO_VALUE, flag)
        if flag in _FLAGS:
            yield flag, value
