"""Plan lines, notes and log lines about a job's containers. An empty `name` is the job's own container."""

from collections.abc import Sequence


def title(name: str) -> str:
    return f"service `{name}`" if name else "job container"


def plan_line(name: str, image: str, ports: Sequence[int]) -> str:
    at = ", at " + ", ".join(f"localhost:{port}" for port in ports) if ports else ""
    return f"{title(name)} ({image}), fresh for each run{at}"


def not_recreated(name: str) -> str:
    return f"The {title(name)} was not recreated: `reset` restored the running one before each run."


def remote_engine(host: str) -> str:
    return f"{host} is not a Unix socket on this machine"


def fetching(image: str) -> str:
    return f"Fetching the image {image}"


def is_up(name: str) -> str:
    return f"The {title(name)} is up."


def not_cleaned_up(why: str) -> str:
    return f"The Docker engine did not clean up: {why}"
