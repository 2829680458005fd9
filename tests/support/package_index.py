"""A Python index and an npm registry on loopback, with dates, which real installers can use."""

import base64
import hashlib
import io
import json
import tarfile
import threading
import zipfile
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

from tests.support.history import START

DAY = 86400
# Far quicker than a real installer: it takes the newest release that is offered, and what that needs.
QUICK_INSTALLER = """\
import _socket, os, sys
def install(name, wanted):
    host, port, path = os.environ["PIP_INDEX_URL"][7:].rstrip("/").replace(":", "/").split("/", 2)
    server = _socket.socket()
    server.connect((host.encode(), int(port)))
    server.send(f"GET /{path}/{name}/ HTTP/1.0\\r\\nAccept: application/vnd.pypi.simple.v1+json\\r\\n\\r\\n".encode())
    page = b"".join(iter(lambda: server.recv(65536), b"")).partition(b"\\r\\n\\r\\n")[2]
    files = eval(page, {"true": True, "false": False})["files"]
    offered = {int(file["filename"].split("-")[1].split(".")[0]): file for file in files if not file.get("yanked")}
    for version in sorted((each for each in offered if wanted in ("", str(each))), reverse=True):
        if all(install(*each.partition("==")[::2]) for each in offered[version]["needs"]):
            os.makedirs(f"site/{name}-{version}.0.dist-info", exist_ok=True)
            needs = "".join(f"Requires-Dist: {each}\\n" for each in offered[version]["needs"])
            with open(f"site/{name}-{version}.0.dist-info/METADATA", "w") as file:
                print(f"Name: {name}\\nVersion: {version}.0\\n{needs}", file=file)
            print(f"{name}={version}", file=open("versions", "a"))
            return True
sys.exit(not all(install(*each.partition("==")[::2]) for each in sys.argv[1:]))
"""


class PackageIndex(ThreadingHTTPServer):
    """`days` count from the first commit of a `History`."""

    def __init__(self, authorization=None, dated=True):
        super().__init__(("127.0.0.1", 0), _Request)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.authorization, self.dated = authorization, dated
        self.releases, self.files = {}, {}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def publish(self, name, version, days, code="", needs=(), yanked=False):
        """`needs` are requirements for Python, or a mapping for npm."""
        time = f"{datetime.fromtimestamp(START + days * DAY, UTC):%Y-%m-%dT%H:%M:%SZ}"
        self.releases.setdefault(name.lower(), []).append((name, version, time, code, needs, yanked))

    def simple_page(self, key):
        files = []
        for name, version, time, code, needs, yanked in self.releases[key]:
            filename = f"{key}-{version}-py3-none-any.whl"
            content = self.files[filename] = _wheel(name, version, code, needs)
            file = {"filename": filename, "url": f"../../files/{filename}", "needs": needs, "yanked": yanked}
            file |= {"hashes": {"sha256": hashlib.sha256(content).hexdigest()}, "size": len(content)}
            files.append(file | ({"upload-time": time} if self.dated else {}))
        return {"meta": {"api-version": "1.1"}, "name": key, "files": files}

    def packument(self, key):
        versions, times = {}, {}
        for name, version, time, code, needs, _ in self.releases[key]:
            manifest = {"name": name, "version": version, "dependencies": dict(needs)}
            filename = f"{name.rpartition('/')[2]}-{version}.tgz"
            content = self.files.setdefault(filename, _tarball(manifest, code))
            integrity = "sha512-" + base64.b64encode(hashlib.sha512(content).digest()).decode()
            dist = {"tarball": f"{self.url}/npm/{name}/-/{filename}", "integrity": integrity}
            versions[version], times[version] = manifest | {"dist": dist}, time
        page = {"name": key, "versions": versions, "dist-tags": {"latest": version}}
        return page | ({"time": times} if self.dated else {})


class _Request(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_GET(self):
        index, (_, top, rest) = self.server, unquote(self.path).split("/", 2)
        status, kind, body, name = 200, "application/json", b"", rest.rstrip("/")
        if index.authorization not in (None, self.headers.get("Authorization")):
            status = 401
        elif content := index.files.get(name.rpartition("/")[2]):
            kind, body = "application/octet-stream", content
        elif top not in ("simple", "npm") or name not in index.releases:
            status = 404
        elif top == "simple":
            kind, body = "application/vnd.pypi.simple.v1+json", json.dumps(index.simple_page(name)).encode()
        else:
            body = json.dumps(index.packument(name)).encode()
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET


def _wheel(name, version, code, needs):
    info = f"{name.lower()}-{version}.dist-info"
    requires = "".join(f"Requires-Dist: {each}\n" for each in needs)
    files = {
        f"{name.lower()}.py": code,
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{requires}",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in (*files, f"{info}/RECORD"))
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, text in files.items():
            archive.writestr(zipfile.ZipInfo(path), text)
    return buffer.getvalue()


def _tarball(manifest, code):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for path, text in (("package.json", json.dumps(manifest)), ("index.js", code)):
            entry = tarfile.TarInfo(f"package/{path}")
            entry.size = len(text.encode())
            archive.addfile(entry, io.BytesIO(text.encode()))
    return buffer.getvalue()
