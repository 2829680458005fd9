"""A stand-in for GitHub on the loopback interface: the REST API, job logs and git over HTTP.

Use it as a context manager, or run `python -m tests.support.github_server SCENARIO.json [--port N]`.
"""

import argparse
import base64
import json
import os
import re
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from tests.support import github_openapi
from tests.support.github_state import Refusal, State


class StandIn(State):
    def __init__(self, scenario=None, port=0):
        scenario = scenario or {}
        self._server = ThreadingHTTPServer(("127.0.0.1", port), _Handler)
        self._server.hub = self
        super().__init__(f"http://127.0.0.1:{self._server.server_port}", scenario)
        self.git, self.token = scenario.get("git"), scenario.get("token")
        self.private = scenario.get("private", False)
        self.checks_description = github_openapi.described()
        self.requests, self.violations, self.faults = [], [], []
        self.left_out = []  # Fields that no answer has.
        self.bodies = []  # Every body that was posted or edited, in order.
        self.downloads = []  # The Authorization header of each log download.
        self._lock = threading.Lock()
        for fault in scenario.get("faults", ()):
            self.fail(**fault)

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def fail(self, match, status, times=None, after=False, headers=None, message=""):
        """Answer `METHOD /path` with an error; with `after`, once the request has had its effect."""
        usual = "Resource not accessible by integration" if status == 403 else "Injected fault"
        reply = (status, {"message": message or usual}, headers or {})
        self.faults.append({"match": match, "times": times, "after": after, "reply": reply})

    def state(self):
        return {
            "issues": [issue for number, issue in self.issues.items() if number not in self.pulls],
            "pulls": [self.issues[number] | pull for number, pull in self.pulls.items()],
            "comments": list(self.comments.values()),
            **{name: getattr(self, name) for name in ("reactions", "requests", "violations")},
        }

    def api(self, method, path, query, sent, authorization):
        with self._lock:
            self.requests.append(f"{method} {path}")
            path = path.removeprefix("/api/v3")
            fault = self._take_fault(f"{method} {path}")
            if fault and not fault["after"]:
                return fault["reply"]
            try:
                if self.token and authorization.split(" ")[-1] != self.token:
                    raise Refusal(401, "Bad credentials")
                status, answer, headers = self.answer(method, path, query, sent)
            except Refusal as refusal:
                status, answer, headers = refusal.status, {"message": refusal.message}, {}
            if sent and "body" in sent:
                self.bodies.append(sent["body"])
            if self.checks_description:
                self.violations += github_openapi.violations(method, path, query, sent, status, answer)
            return fault["reply"] if fault else (status, _without(self.left_out, answer), headers)

    def _take_fault(self, request):
        for fault in self.faults:
            if fault["times"] != 0 and re.search(fault["match"], request):
                fault["times"] = fault["times"] and fault["times"] - 1
                return fault
        return None


def _without(fields, answer):
    if not fields or not isinstance(answer, dict | list):
        return answer
    if isinstance(answer, list):
        return [_without(fields, item) for item in answer]
    return {key: _without(fields, value) for key, value in answer.items() if key not in fields}


class _Handler(BaseHTTPRequestHandler):
    def _handle(self):
        hub, url = self.server.hub, urlsplit(self.path)
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        authorization = self.headers.get("Authorization", "")
        # With `-actions`, the same commits stand for another repository of the same owner.
        if git := re.fullmatch(rf"/{hub.name}(?:\.git|-actions)?(/info/refs|/git-upload-pack)", url.path):
            self._serve_git(hub, git[1], url.query, data, authorization)
        elif url.path.startswith("/_log/"):
            hub.downloads.append(authorization)
            self._send(200, hub.log(int(url.path.split("/")[2])).encode(), {"Content-Type": "text/plain"})
        elif url.path.startswith("/_event/"):
            kind, number, *rest = url.path.split("/")[2:]
            self._send_json(200, getattr(hub, f"{kind}_event")(int(number), *rest), {})
        elif url.path == "/_state":
            self._send_json(200, hub.state(), {})
        else:
            query, sent = dict(parse_qsl(url.query)), json.loads(data) if data else None
            self._send_json(*hub.api(self.command, url.path, query, sent, authorization))

    do_GET = do_POST = do_PATCH = do_DELETE = _handle

    def _serve_git(self, hub, path, query, data, authorization):
        password = base64.b64decode(authorization.split(" ")[-1]).decode().partition(":")[2]
        if not hub.git or (hub.private and password != hub.token):
            self._send(404, b"Repository not found.", {})
            return
        env = {
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROJECT_ROOT": str(hub.git),
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            "PATH": os.environ["PATH"],
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "REQUEST_METHOD": self.command,
        }
        git = ["git", "-c", "safe.directory=*", "-c", "uploadpack.allowAnySHA1InWant=true", "http-backend"]
        reply = subprocess.run(git, input=data, env=env, capture_output=True, check=False).stdout
        head, _, body = reply.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        self._send(int(headers.pop("Status", "200")[:3]), body, headers)

    def _send_json(self, status, answer, headers):
        body = b"" if answer is None else json.dumps(answer).encode()
        self._send(status, body, {"Content-Type": "application/json; charset=utf-8", **headers})

    def _send(self, status, body, headers):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenario", type=Path)
    parser.add_argument("--port", type=int, default=0)
    args = parser.parse_args()
    with StandIn(json.loads(args.scenario.read_bytes()), args.port) as hub:
        print(hub.url, flush=True)
        threading.Event().wait()


if __name__ == "__main__":
    main()
