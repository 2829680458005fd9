"""A stand-in for the Docker engine, on a socket of its own. Its containers are local processes.

With FIRSTBAD_ENGINE_SPEC naming the Engine API's swagger.yaml, every request is checked against that too.
"""

import contextlib
import functools
import http.server
import io
import json
import os
import re
import secrets
import socketserver
import struct
import subprocess
import tarfile
import tempfile
import threading
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

import yaml

from tests.support.postgres import free_port

IMAGE_PATH = "/from-the-image:/usr/bin:/bin"
_SDK_EXTRAS = {"trunc_cmd", "Container"}  # The SDK always sends these, and the engine ignores them.


class Refusal(Exception):
    pass


class StandInEngine:
    """`registry` maps an image's name to a function from address and port to a process, or to None."""

    def __init__(self, folder):
        self.folder, self.built, self.builds = Path(folder), {}, []
        self.registry, self.containers, self.networks, self.volumes, self.execs = {}, {}, {}, {}, {}
        self.pulls, self.created, self.faults = [], [], []
        self.health = "healthy"
        self.output_with_headers = False

    def routes(self):
        return {
            "GET /images/(.+)/json": self.inspect_image,
            "POST /build": self.build,
            "DELETE /images/(.+)": lambda name, **_: [{"Untagged": name}] * bool(self.built.pop(name)),
            "POST /containers/(.+)/wait": self.wait,
            "POST /images/create": self.pull,
            "POST /(networks|volumes)/create": self.create_named,
            "DELETE /(networks|volumes)/(.+)": self.remove_named,
            "GET /networks": lambda query, **_: _filtered(self.networks.values(), query),
            "GET /volumes": lambda query, **_: {"Volumes": _filtered(self.volumes.values(), query) or None},
            "POST /networks/(.+)/connect": self.connect,
            "GET /containers/json": lambda query, **_: _filtered(
                ({"Id": k, **c["Config"]} for k, c in self.containers.items()), query
            ),
            "POST /containers/create": self.create,
            "POST /containers/(.+)/start": self.start,
            "GET /containers/(.+)/json": self.inspect,
            "GET /containers/(.+)/logs": self.logs,
            "DELETE /containers/(.+)": self.remove,
            "POST /containers/(.+)/exec": self.create_exec,
            "POST /exec/(.+)/start": self.start_exec,
            "GET /exec/(.+)/json": self.inspect_exec,
            "GET /version": lambda **_: {"ApiVersion": "1.44"},
        }

    def inspect_image(self, name, **_):
        if name not in self.registry or name not in [pulled for pulled, _ in self.pulls]:
            raise Refusal(404, f"No such image: {name}")
        return {"Id": f"sha256:{name}"}

    def pull(self, query, headers, **_):
        assert query.get("tag"), "this would pull every tag"
        name = f"{query['fromImage']}:{query['tag']}".removesuffix(":latest")
        self.pulls.append((name, headers.get("X-Registry-Auth")))
        last = (
            {"status": "Done"} if name in self.registry else {"errorDetail": {"message": "manifest unknown"}}
        )
        return iter([b'{"status": "Pulling"}\r\n', json.dumps(last).encode()])

    def build(self, query, headers, body):
        """Knows `COPY NAME /PATH`, `RUN` and `ENTRYPOINT [...]`."""
        self.builds.append(headers.get("X-Registry-Config"))
        context = Path(tempfile.mkdtemp(dir=self.folder))
        with tarfile.open(fileobj=io.BytesIO(body)) as tar:
            for member in filter(tarfile.TarInfo.isfile, tar):
                (context / member.name).parent.mkdir(parents=True, exist_ok=True)
                (context / member.name).write_bytes(tar.extractfile(member).read())
                (context / member.name).chmod(member.mode)
        image = {"files": {}, "entrypoint": []}
        for word, rest in re.findall(r"(?m)^(\w+) (.*)", (context / query["dockerfile"]).read_text()):
            if word == "COPY":
                image["files"][rest.split()[1]] = str(context / rest.split()[0])
            elif word == "ENTRYPOINT":
                image["entrypoint"] = json.loads(rest)
            elif word == "RUN" and subprocess.run(rest, shell=True, cwd=context, check=False).returncode:
                return iter([json.dumps({"errorDetail": {"message": f"{rest} failed"}}).encode()])
        self.built[query["t"]] = image
        return iter([b'{"stream": "Successfully built\\n"}\r\n'])

    def run_to_end(self, config):
        """A container with a working directory is an action's. Its paths become those that are mounted."""
        image = self.built.get(config["Image"], {"files": {}, "entrypoint": []})
        places = image["files"] | dict(bind.split(":")[1::-1] for bind in config["HostConfig"]["Binds"])

        def outside(text):
            place = next((place for place in places if f"{text}/".startswith(f"{place}/")), None)
            return places[place] + text.removeprefix(place) if place else text

        argv = [*(config.get("Entrypoint") or image["entrypoint"]), *(config.get("Cmd") or ())]
        env = {name: outside(text) for name, text in (pair.split("=", 1) for pair in config["Env"])}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.run(
            map(outside, argv), cwd=outside(config["WorkingDir"]), env=env, check=False, **pipes
        )

    def logs(self, name, **_):
        ended = self.containers[name].get("ended")
        return iter([_frame(ended.stdout if ended else b"starting\nno password given\n")])

    def wait(self, name, **_):
        return {"StatusCode": self.containers[name]["ended"].returncode}

    def create_named(self, kind, body, **_):
        getattr(self, kind)[body["Name"]] = body
        return {}

    def remove_named(self, kind, name, **_):
        if any(name in json.dumps(container["Config"]) for container in self.containers.values()):
            raise Refusal(409, f"{name} is in use")
        del getattr(self, kind)[name]

    def connect(self, network, body, **_):
        self.containers[body["Container"]]["NetworkSettings"]["Networks"][network] = {
            "IPAddress": "127.0.0.2"
        }

    def create(self, body, **_):
        assert body["HostConfig"]["NetworkMode"] in self.networks
        self.created.append(body)
        name = secrets.token_hex(32)
        config = {"Tty": False, **body, "Env": [f"PATH={IMAGE_PATH}", *body["Env"]]}
        self.containers[name] = {
            "Config": config,
            "NetworkSettings": {"Ports": {}, "Networks": {}},
            "pids": [],
        }
        return {"Id": name}

    def start(self, name, **_):
        container = self.containers[name]
        config, network = container["Config"], container["NetworkSettings"]
        if config.get("WorkingDir") == "/github/workspace":
            container["ended"] = self.run_to_end(config)
            return
        listens = [("127.0.0.2", int(key.split("/")[0])) for key in config.get("ExposedPorts") or ()]
        for key, bindings in config["HostConfig"].get("PortBindings", {}).items():
            listens = [(bindings[0]["HostIp"], int(bindings[0]["HostPort"] or free_port()))]
            network["Ports"][key] = [{"HostIp": listens[0][0], "HostPort": str(listens[0][1])}]
        if (program := self.registry[config["Image"].removeprefix("sha256:")]) and listens:
            container["pids"].append(program(*listens[0]))
        container["answers"] = iter(["starting", "starting"])

    def inspect(self, name, **_):
        container = self.containers[name]
        state = {"Running": self.health != "exited"}
        if "Healthcheck" in container["Config"]:
            state["Health"] = {"Status": next(container["answers"], self.health)}
        return {"State": state, **{k: v for k, v in container.items() if k[0].isupper()}}

    def remove(self, name, **_):
        for process in self.containers.pop(name)["pids"]:
            process.terminate()
            process.wait()

    def create_exec(self, name, body, **_):
        exec_id = secrets.token_hex(8)
        self.execs[exec_id] = {"container": self.containers[name], **body}
        return {"Id": exec_id}

    def start_exec(self, exec_id, **_):
        asked = self.execs[exec_id]
        env = dict(
            pair.split("=", 1) for pair in [*asked["container"]["Config"]["Env"], *asked.get("Env", ())]
        )
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(asked["Cmd"], cwd=asked["WorkingDir"], env=env, **pipes) as process:
            asked["process"] = process
            asked["container"]["pids"].append(process)
            yield from map(_frame, iter(process.stdout.read1, b""))

    def inspect_exec(self, exec_id, **_):
        code = self.execs[exec_id]["process"].poll()
        return {"Running": code is None, "ExitCode": code}

    def answer(self, method, target, headers, body):
        url = urlsplit(target)
        path, query = unquote(re.sub(r"^/v1\.44", "", url.path)), dict(parse_qsl(url.query))
        assert path == "/version" or url.path.startswith("/v1.44/")
        if spec := os.environ.get("FIRSTBAD_ENGINE_SPEC"):
            check_request(_load(spec), method, path, query, body)
        for pattern, route in self.routes().items():
            if match := re.fullmatch(pattern, f"{method} {path}"):
                try:
                    return route(*match.groups(), query=query, headers=headers, body=body)
                except KeyError as missing:
                    raise Refusal(404, f"No such object: {missing}") from None
        raise AssertionError(f"no route for {method} {path}")


def _filtered(things, query):
    labels = json.loads(query.get("filters", "{}")).get("label", ())
    return [thing for thing in things if all(label in thing.get("Labels", {}) for label in labels)]


def _frame(data):
    return struct.pack(">BxxxI", 1, len(data)) + data


@functools.cache
def _load(path):
    with open(path, encoding="utf-8") as file:
        return yaml.load(file, getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def check_request(spec, method, path, query, body):
    """Stricter than JSON Schema: the engine silently ignores a misspelt field, and we must not."""
    operations = [
        item[method.lower()]
        for template, item in sorted(spec["paths"].items(), key=lambda pair: pair[0].count("{"))
        if method.lower() in item and re.fullmatch(re.sub(r"\{\w+\}", ".+", template), path)
    ]
    assert operations, f"{method} {path} is not in the API"
    parameters = operations[0].get("parameters", [])
    assert set(query) - _SDK_EXTRAS <= {
        parameter["name"] for parameter in parameters if parameter["in"] == "query"
    }
    if isinstance(body, dict):
        _check_value(spec, next(p["schema"] for p in parameters if p["in"] == "body"), body, path)


def _flattened(spec, schema):
    if "$ref" in schema:
        return _flattened(spec, spec["definitions"][schema["$ref"].rpartition("/")[2]])
    parts = [_flattened(spec, part) for part in schema.get("allOf", ())]
    properties = {
        name: inner for part in (schema, *parts) for name, inner in part.get("properties", {}).items()
    }
    return {"type": "object", **schema, "properties": properties}


def _check_value(spec, schema, value, where):
    schema = _flattened(spec, schema)
    kinds = {"object": dict, "array": list, "string": str, "integer": int, "boolean": bool}
    assert type(value) is kinds[schema["type"]], f"{where} is not of type {schema['type']}"
    if isinstance(value, dict):
        assert set(schema.get("required", ())) <= set(value), f"{where} lacks a field"
        for name, inner in value.items():
            if inner is None or name in _SDK_EXTRAS:
                continue
            described = schema["properties"].get(name, schema.get("additionalProperties"))
            assert described, f"{where}.{name} is not in the API"
            _check_value(spec, described, inner, f"{where}.{name}")
    for item in value if isinstance(value, list) else ():
        _check_value(spec, schema["items"], item, f"{where}[]")


class _Handler(http.server.BaseHTTPRequestHandler):
    def handle_call(self):
        engine = self.server.engine
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = body if "/build" in self.path else json.loads(body or "null")
        try:
            status, reply = 200, engine.answer(self.command, self.path, self.headers, body)
        except Refusal as refusal:
            status, reply = refusal.args[0], {"message": refusal.args[1]}
        except AssertionError as fault:
            engine.faults.append(fault)
            status, reply = 400, {"message": str(fault)}
        head = f"HTTP/1.1 {204 if reply is None else status} \r\nConnection: close\r\n".encode()
        if not hasattr(reply, "__next__"):
            reply = [] if reply is None else [json.dumps(reply).encode()]
        elif "/images/create" in self.path or "/build" in self.path:
            head += b"Transfer-Encoding: chunked\r\n"
            reply = [b"%x\r\n%s\r\n" % (len(chunk), chunk) for chunk in (*reply, b"")]
        with contextlib.suppress(BrokenPipeError):
            # A busy client finds the first output already waiting behind the headers.
            early = b"".join(reply) if engine.output_with_headers else b""
            self.wfile.write(head + b"\r\n" + early)
            self.wfile.writelines(() if early else reply)

    do_GET = do_POST = do_DELETE = handle_call


@contextlib.contextmanager
def running_engine(monkeypatch):
    """Points DOCKER_HOST at the stand-in. A socket's path must be short, so it is not under tmp_path."""
    with (
        tempfile.TemporaryDirectory(dir="/tmp") as folder,
        socketserver.ThreadingUnixStreamServer(f"{folder}/engine", _Handler) as server,
    ):
        server.engine, server.daemon_threads = StandInEngine(folder), True
        monkeypatch.setenv("DOCKER_HOST", f"unix://{folder}/engine")
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server.engine
        finally:
            server.shutdown()
    assert server.engine.faults == []
