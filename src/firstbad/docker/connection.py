"""Finds the local Docker engine, and connects to it."""

import hashlib
import http.client
import json
import os
import socket
from pathlib import Path
from typing import Any

DEFAULT_HOST = "unix:///var/run/docker.sock"


class EngineError(Exception):
    """`status` is the engine's HTTP status, or 0 when it could not be reached."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


def engine_host() -> str:
    """Where the `docker` command would look: DOCKER_HOST, its current context, or the usual socket."""
    if host := os.environ.get("DOCKER_HOST"):
        return host
    folder = Path(os.environ.get("DOCKER_CONFIG") or Path.home() / ".docker")
    try:
        name = os.environ.get("DOCKER_CONTEXT") or _json(folder / "config.json")["currentContext"]
        digest = hashlib.sha256(name.encode()).hexdigest()
        return str(_json(folder / "contexts/meta" / digest / "meta.json")["Endpoints"]["docker"]["Host"])
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return DEFAULT_HOST


def _json(path: Path) -> Any:
    return json.loads(path.read_bytes())


class Connection(http.client.HTTPConnection):
    """A remote engine is of no use: jobs expect our folders, and ports on localhost."""

    def __init__(self, host: str, timeout: float | None) -> None:
        if not host.startswith("unix://") or not hasattr(socket, "AF_UNIX"):
            raise EngineError(f"{host} is not a Unix socket on this machine")
        super().__init__("docker")
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(timeout)
        self._path = host.removeprefix("unix://")

    def connect(self) -> None:
        self.socket.connect(self._path)
        self.sock = self.socket

    def close(self) -> None:
        """http.client calls this as soon as a streamed reply begins, but we may yet need to hang up."""

    def release(self) -> None:
        self.socket.close()
