"""The Docker SDK's client, with the few calls in which its own behaviour does not serve."""

import os
import socket
import struct
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import requests
import urllib3
from docker import APIClient, ContextAPI
from docker.errors import (
    APIError,
    DockerException,
    NotFound,
    StreamParseError,
    create_api_error_from_http_exception,
)
from docker.types import CancellableStream
from docker.utils import tar
from docker.utils.json_stream import json_stream

from firstbad.report.messages import containers as messages
from firstbad.stopping import check_stop
from firstbad.text import decode

# The SDK wraps only the engine's refusals. A lost connection comes as its HTTP libraries raise it.
ENGINE_ERRORS = (DockerException, StreamParseError, requests.RequestException, urllib3.exceptions.HTTPError)
DEFAULT_HOST = "unix:///var/run/docker.sock"
_CONNECT_SECONDS, _CALL_SECONDS, _SILENT_PULL_SECONDS = 10, 120, 600
_FRAME_HEADER = struct.Struct(">BxxxI")


class Engine(APIClient):
    def image_id(self, name: str, login: Mapping[str, str]) -> str:
        """Pull the image unless the engine has it. Even an empty `login` keeps the user's own logins out."""
        try:
            return str(self.inspect_image(name)["Id"])
        except NotFound:
            pass
        for event in self.pull(name, auth_config=dict(login), stream=True, decode=True):
            check_stop()
            if error := event.get("errorDetail", {}).get("message") or event.get("error"):
                raise DockerException(error)
        return str(self.inspect_image(name)["Id"])

    def post(self, url: Any, *args: Any, **options: Any) -> requests.Response:
        if url.endswith("/images/create"):  # The SDK would wait for ever on a pull that has stalled.
            options["timeout"] = _SILENT_PULL_SECONDS
        return super().post(url, *args, **options)

    def exec_output(self, exec_id: str) -> "CancellableStream[bytes]":
        """Start it. `exec_start` reads past the HTTP buffer, and loses output that came with the headers."""
        response = self.post(
            f"{self.base_url}/v{self.api_version}/exec/{exec_id}/start", json={}, stream=True
        )
        if not response.ok:
            create_api_error_from_http_exception(requests.HTTPError(response=response))

        def frames() -> Iterator[bytes]:
            while len(header := response.raw.read(_FRAME_HEADER.size)) == _FRAME_HEADER.size:
                yield response.raw.read(_FRAME_HEADER.unpack(header)[1])

        return CancellableStream(frames(), response)

    def build_output(
        self, dockerfile: Path, name: str, failed: Callable[[str], None]
    ) -> "CancellableStream[bytes]":
        """Start it. The SDK's `build` would send the engine all of the user's logins."""
        ignore = dockerfile.with_name(".dockerignore")
        lines = (
            decode(ignore.read_bytes()).splitlines() if ignore.is_file() and not ignore.is_symlink() else []
        )
        exclude = [line.strip() for line in lines if line.strip() and not line.startswith("#")]
        context: Any = tar(dockerfile.parent, exclude, (dockerfile.name, None))
        with context:
            response = self.post(
                f"{self.base_url}/v{self.api_version}/build",
                data=context,
                params={"t": name, "dockerfile": dockerfile.name, "forcerm": True},
                headers={"Content-Type": "application/x-tar"},
                stream=True,
                timeout=None,
            )
        if not response.ok:
            create_api_error_from_http_exception(requests.HTTPError(response=response))

        def text() -> Iterator[bytes]:
            events: Iterator[Any] = json_stream(response.iter_content(None))
            for event in events:
                if error := event.get("errorDetail", {}).get("message") or event.get("error"):
                    failed(error)
                yield (error or event.get("stream", "")).encode(errors="replace")

        return CancellableStream(text(), response)


def connect() -> Engine:
    """A remote engine is of no use: jobs expect our folders, and ports on localhost."""
    host = engine_host()
    if not host.startswith("unix://") or not hasattr(socket, "AF_UNIX"):
        raise DockerException(messages.remote_engine(host))
    try:
        engine = Engine(host, timeout=_CONNECT_SECONDS)
    except Exception as error:  # A damaged config.json raises errors of many kinds.
        raise DockerException(f"{host}: {explain(error)}") from None
    engine.timeout = _CALL_SECONDS
    return engine


def engine_host() -> str:
    """Where the `docker` command would look: DOCKER_HOST, its current context, or the usual socket."""
    try:
        return os.environ.get("DOCKER_HOST") or str(ContextAPI.kwargs_from_context()["base_url"])
    except Exception:  # The SDK raises a bare one for a damaged context.
        return DEFAULT_HOST


def explain(error: BaseException) -> str:
    """What the engine or the system said, without the layers around it."""
    if isinstance(error, APIError):
        return str(error.explanation or error)[:300]
    inner = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    return explain(inner) if inner else str(getattr(error, "strerror", None) or error)
