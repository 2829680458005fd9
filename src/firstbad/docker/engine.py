"""The few calls of the Engine API that a job's containers need."""

import base64
import contextlib
import http.client
import json
import socket
import struct
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import quote, urlencode

from firstbad.docker.connection import Connection, EngineError

Json = dict[str, Any]
TIMEOUT = 120.0
_FRAME = struct.Struct(">BxxxI")


class Reply:
    """A response whose body is still arriving."""

    def __init__(self, connection: Connection, response: http.client.HTTPResponse) -> None:
        self._connection = connection
        self.response = response

    def frames(self) -> Iterator[bytes]:
        """Both output streams of a process, in order."""
        while len(header := self.response.read(_FRAME.size)) == _FRAME.size:
            yield self.response.read(_FRAME.unpack(header)[1])

    def hang_up(self) -> None:
        """End `frames`, from another thread."""
        with contextlib.suppress(OSError):
            self._connection.socket.shutdown(socket.SHUT_RDWR)


class Engine:
    """Raises `EngineError` when the engine refuses or cannot be reached. Safe to share between threads."""

    def __init__(self, host: str) -> None:
        self._host = host
        self._root = ""
        with self._open("GET", "/_ping", timeout=10) as reply:
            version = reply.response.getheader("Api-Version")
        self._root = f"/v{version}" if version else ""

    def image_id(self, name: str, login: Mapping[str, str]) -> str:
        """Pull the image unless the engine has it."""
        path = f"/images/{quote(name, safe='/:@')}/json"
        if not (image := self._call_unless_gone("GET", path)):
            self._pull(name, login)
            image = self._call("GET", path)
        return str(image["Id"])

    def _pull(self, name: str, login: Mapping[str, str]) -> None:
        # Without a tag, the engine would pull every tag.
        query = {"fromImage": name} | ({} if ":" in name.rpartition("/")[2] else {"tag": "latest"})
        auth = base64.urlsafe_b64encode(json.dumps(dict(login)).encode()).decode()
        headers = {"X-Registry-Auth": auth} if login else {}
        with self._open("POST", "/images/create", query, headers=headers, timeout=600) as reply:
            for line in filter(bytes.strip, reply.response):
                event = json.loads(line)
                if error := event.get("errorDetail", {}).get("message") or event.get("error"):
                    raise EngineError(error, reply.response.status)

    def create_network(self, name: str, labels: Mapping[str, str]) -> None:
        self._call("POST", "/networks/create", body={"Name": name, "Labels": dict(labels)})

    def connect(self, network: str, container: str) -> None:
        self._call("POST", f"/networks/{quote(network)}/connect", body={"Container": container})

    def remove_network(self, network: str) -> None:
        self._call_unless_gone("DELETE", f"/networks/{quote(network)}")

    def create_volume(self, name: str, labels: Mapping[str, str]) -> None:
        self._call("POST", "/volumes/create", body={"Name": name, "Labels": dict(labels)})

    def remove_volume(self, name: str) -> None:
        self._call_unless_gone("DELETE", f"/volumes/{quote(name)}")

    def create(self, settings: Json) -> str:
        return str(self._call("POST", "/containers/create", body=settings)["Id"])

    def start(self, container: str) -> None:
        self._call("POST", f"/containers/{container}/start")

    def inspect(self, container: str) -> Json | None:
        found: Json | None = self._call_unless_gone("GET", f"/containers/{container}/json")
        return found

    def log_tail(self, container: str) -> str:
        query = {"stdout": "true", "stderr": "true", "tail": "20"}
        with self._open("GET", f"/containers/{container}/logs", query) as reply:
            return b"".join(reply.frames()).decode(errors="replace")

    def remove(self, container: str) -> None:
        self._call_unless_gone("DELETE", f"/containers/{container}", {"force": "true", "v": "true"})

    def labelled(self, label: str) -> tuple[list[Json], list[Json], list[Json]]:
        """The containers, networks and volumes that carry this label."""
        query = {"filters": json.dumps({"label": [label]})}
        return (
            self._call("GET", "/containers/json", {**query, "all": "true"}) or [],
            self._call("GET", "/networks", query) or [],
            self._call("GET", "/volumes", query).get("Volumes") or [],
        )

    def create_exec(
        self, container: str, argv: Sequence[str], cwd: str, env: Mapping[str, str], user: str = ""
    ) -> str:
        body = {
            "AttachStdout": True,
            "AttachStderr": True,
            "Cmd": list(argv),
            "WorkingDir": cwd,
            "Env": [f"{name}={value}" for name, value in env.items()],
            "User": user,
        }
        return str(self._call("POST", f"/containers/{container}/exec", body=body)["Id"])

    def start_exec(self, exec_id: str) -> contextlib.AbstractContextManager[Reply]:
        return self._open(
            "POST", f"/exec/{exec_id}/start", body={"Detach": False, "Tty": False}, timeout=None
        )

    def exit_code(self, exec_id: str) -> int | None:
        """None while it runs."""
        state = self._call("GET", f"/exec/{exec_id}/json")
        code: int | None = None if state["Running"] else state["ExitCode"]
        return code

    def _call_unless_gone(self, method: str, path: str, query: Mapping[str, str] | None = None) -> Any:
        try:
            return self._call(method, path, query)
        except EngineError as error:
            if error.status != http.HTTPStatus.NOT_FOUND:
                raise
            return None

    def _call(self, method: str, path: str, query: Mapping[str, str] | None = None, body: Any = None) -> Any:
        with self._open(method, path, query, body) as reply:
            return json.loads(reply.response.read() or "null")

    @contextlib.contextmanager
    def _open(
        self,
        method: str,
        path: str,
        query: Mapping[str, str] | None = None,
        body: Any = None,
        headers: Mapping[str, str] | None = None,
        timeout: float | None = TIMEOUT,
    ) -> Iterator[Reply]:
        connection = Connection(self._host, timeout)
        target = self._root + path + (f"?{urlencode(query)}" if query else "")
        data = None if body is None else json.dumps(body)
        try:
            connection.request(method, target, data, {"Content-Type": "application/json", **(headers or {})})
            with connection.getresponse() as response:
                if response.status >= http.HTTPStatus.BAD_REQUEST:
                    raise EngineError(_complaint(response.read()), response.status)
                yield Reply(connection, response)
        except (OSError, http.client.HTTPException, json.JSONDecodeError) as error:
            raise EngineError(f"{self._host}: {getattr(error, 'strerror', None) or error}") from None
        finally:
            connection.release()


def _complaint(body: bytes) -> str:
    try:
        return str(json.loads(body)["message"])
    except (ValueError, LookupError, TypeError):
        return body.decode(errors="replace").strip()[:300]
