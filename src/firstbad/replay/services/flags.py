"""Turns the `docker create` flags of a workflow's `options:` into the Engine API's settings."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

_NANOSECONDS = {"ns": 1, "us": 10**3, "ms": 10**6, "s": 10**9, "m": 60 * 10**9, "h": 3600 * 10**9}
_NUMBER = r"[0-9]{1,15}(?:\.[0-9]{1,9})?"


def _duration(text: str) -> int:
    part = rf"({_NUMBER})(ns|us|ms|s|m|h)"
    if text != "0" and not re.fullmatch(f"(?:{part})+", text):
        raise ValueError(text)
    return sum(round(float(number) * _NANOSECONDS[unit]) for number, unit in re.findall(part, text))


def _size(text: str) -> int:
    if not (size := re.fullmatch(rf"({_NUMBER}) ?([kmgt]?)i?b?", text.lower())):
        raise ValueError(text)
    return round(float(size[1]) * (1 << 10 * " kmgt".index(size[2] or " ")))


def _cpus(text: str) -> int:
    return _duration(f"{text}s")  # Both are counted in billionths.


def _ulimit(text: str) -> list[dict[str, Any]]:
    name, _, limits = text.partition("=")
    soft, _, hard = limits.partition(":")
    return [{"Name": name, "Soft": int(soft), "Hard": int(hard or soft)}]


def _listed(text: str) -> list[str]:
    return [text]


def _pair(separator: str) -> Callable[[str], dict[str, str]]:
    return lambda text: dict([text.partition(separator)[::2]])


def _switch(text: str) -> bool:
    return text.lower() not in ("false", "0")


# `ports`, `volumes` and `aliases` are not the engine's: the caller takes them out again.
_FLAGS: dict[str, tuple[str, Callable[[str], Any]]] = {
    "--health-cmd": ("Healthcheck.Test", lambda text: ["CMD-SHELL", text]),
    "--no-healthcheck": ("Healthcheck.Test", lambda _: ["NONE"]),
    "--health-interval": ("Healthcheck.Interval", _duration),
    "--health-timeout": ("Healthcheck.Timeout", _duration),
    "--health-start-period": ("Healthcheck.StartPeriod", _duration),
    "--health-start-interval": ("Healthcheck.StartInterval", _duration),
    "--health-retries": ("Healthcheck.Retries", int),
    "--env": ("Env", _listed),
    "--user": ("User", str),
    "--workdir": ("WorkingDir", str),
    "--hostname": ("Hostname", str),
    "--entrypoint": ("Entrypoint", _listed),
    "--expose": ("ExposedPorts", lambda text: {text if "/" in text else f"{text}/tcp": {}}),
    "--publish": ("ports", _listed),
    "--volume": ("volumes", _listed),
    "--name": ("aliases", _listed),
    "--network-alias": ("aliases", _listed),
    "--add-host": ("HostConfig.ExtraHosts", _listed),
    "--cap-drop": ("HostConfig.CapDrop", _listed),
    "--cpus": ("HostConfig.NanoCpus", _cpus),
    "--dns": ("HostConfig.Dns", _listed),
    "--group-add": ("HostConfig.GroupAdd", _listed),
    "--init": ("HostConfig.Init", _switch),
    "--memory": ("HostConfig.Memory", _size),
    "--read-only": ("HostConfig.ReadonlyRootfs", _switch),
    "--shm-size": ("HostConfig.ShmSize", _size),
    "--sysctl": ("HostConfig.Sysctls", _pair("=")),
    "--tmpfs": ("HostConfig.Tmpfs", _pair(":")),
    "--ulimit": ("HostConfig.Ulimits", _ulimit),
    "--privileged": ("HostConfig.Privileged", _switch),
    "--cap-add": ("HostConfig.CapAdd", _listed),
    "--security-opt": ("HostConfig.SecurityOpt", _listed),
    "--ipc": ("HostConfig.IpcMode", str),
}
PRIVILEGED = ("--privileged", "--cap-add", "--security-opt", "--ipc")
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


def flags_in(words: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each flag by its long name, with its value. ValueError says what is wrong."""
    rest = iter(words)
    for word in rest:
        flag, equals, value = word.partition("=")
        flag = _SHORT.get(flag, flag)
        if flag not in _FLAGS and flag not in _IGNORED:
            raise ValueError(f"the option `{flag[:60]}`, which firstbad cannot pass on")
        if not equals and flag not in _SWITCHES and not (value := next(rest, "")):
            raise ValueError(f"the option `{flag}` with no value")
        if flag in _FLAGS:
            yield flag, value


def apply_flag(settings: dict[str, Any], flag: str, text: str) -> None:
    path, read = _FLAGS[flag]
    try:
        value = read(text)
    except ValueError:
        raise ValueError(f"the value {text[:60]!r}, which `{flag}` does not take") from None
    section, _, key = path.rpartition(".")
    target = settings.setdefault(section, {}) if section else settings
    if isinstance(value, list) and key not in ("Test", "Entrypoint"):
        value = target.get(key, []) + value
    elif isinstance(value, dict):
        value = target.get(key, {}) | value
    target[key] = value
