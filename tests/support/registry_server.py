"""A registry on loopback for pip, uv, Poetry, npm, pnpm, Yarn, Cargo and Go. Each release only says its version."""

import base64
import hashlib
import io
import json
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

GO_PREFIX = "example.invalid/"


class RegistryServer:
    """`needs` gives each dependency's lowest version. With a `password`, every request must log in as `user`."""

    def __init__(self, password=None):
        self.pages = {}
        self._releases = {}
        pages, login = (
            self.pages,
            password and "Basic " + base64.b64encode(f"user:{password}".encode()).decode(),
        )

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                body = pages.get(self.path.partition("?")[0].rstrip("/"))
                refused = login and self.headers["Authorization"] != login
                body = None if refused else body
                self.send_response(401 if refused else 404 if body is None else 200)
                self.send_header(
                    "Content-Type", "text/html" if "/simple/" in self.path else "application/json"
                )
                self.send_header("Content-Length", str(len(body or b"")))
                self.send_header("Cache-Control", "no-store")
                self.end_headers()
                self.wfile.write(b"" if self.command == "HEAD" else body or b"")

            do_HEAD = do_GET

            def log_message(self, *args):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()

    def _listing(self, path, item):
        self._releases.setdefault(path, []).append(item)
        return self._releases[path]

    def wheel(self, name, version, needs):
        info, file = f"{name}-{version}.dist-info", f"{name}-{version}-py3-none-any.whl"
        requires = "".join(f"Requires-Dist: {needed}>={lowest}\n" for needed, lowest in needs.items())
        content = self.pages[f"/files/{file}"] = _zip(
            {
                f"{name}.py": f"VERSION = {version!r}\n",
                f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{requires}",
                f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
                f"{info}/RECORD": "",
            }
        )
        link = f'<a href="/files/{file}#sha256={hashlib.sha256(content).hexdigest()}">{file}</a>'
        self.pages[f"/simple/{name}"] = f"<!DOCTYPE html>{''.join(self._listing(name, link))}".encode()

    def npm(self, name, version, needs):
        manifest = {"name": name, "version": version}
        manifest |= (
            {"dependencies": {needed: f"^{lowest}" for needed, lowest in needs.items()}} if needs else {}
        )
        path = f"/npm/{name}/-/{name}-{version}.tgz"
        content = self.pages[path] = _tar({"package/package.json": json.dumps(manifest)})
        integrity = "sha512-" + base64.b64encode(hashlib.sha512(content).digest()).decode()
        dist = {
            "tarball": self.url + path,
            "integrity": integrity,
            "shasum": hashlib.sha1(content).hexdigest(),
        }
        versions = dict(self._listing(f"npm {name}", (version, manifest | {"dist": dist})))
        dates = dict.fromkeys(versions, "2020-01-01T00:00:00Z")
        page = {"name": name, "dist-tags": {"latest": version}, "versions": versions, "time": dates}
        self.pages[f"/npm/{name}"] = json.dumps(page).encode()

    def crate(self, name, version, needs):
        listed = "".join(f'{needed} = "{lowest}"\n' for needed, lowest in needs.items())
        manifest = f'[package]\nname = "{name}"\nversion = "{version}"\n[dependencies]\n{listed}'
        code = f'pub const VERSION: &str = "{version}";'
        content = _tar({f"{name}-{version}/Cargo.toml": manifest, f"{name}-{version}/src/lib.rs": code})
        self.pages[f"/crates/{name}/{version}/download"] = content
        self.pages["/index/config.json"] = json.dumps({"dl": f"{self.url}/crates"}).encode()
        plain = {"features": [], "optional": False, "default_features": True}
        deps = [{"name": needed, "req": lowest, **plain} for needed, lowest in needs.items()]
        row = {"name": name, "vers": version, "deps": deps, "cksum": hashlib.sha256(content).hexdigest()}
        path = f"/index/3/{name[0]}/{name}" if len(name) == 3 else f"/index/{name[:2]}/{name[2:4]}/{name}"
        self.pages[path] = "\n".join(self._listing(path, json.dumps(row | {"features": {}}))).encode()

    def go_module(self, name, version, needs):
        module, at = GO_PREFIX + name, f"/go/{GO_PREFIX}{name}/@v"
        requires = "".join(f"require {GO_PREFIX}{needed} v{lowest}\n" for needed, lowest in needs.items())
        imports = "".join(f'import _ "{GO_PREFIX}{needed}"\n' for needed in needs)
        manifest = f"module {module}\ngo 1.21\n{requires}"
        files = {"go.mod": manifest, "a.go": f'package {name}\n{imports}const Version = "{version}"\n'}
        self.pages[f"{at}/v{version}.zip"] = _zip(
            {f"{module}@v{version}/{path}": files[path] for path in files}
        )
        self.pages[f"{at}/v{version}.mod"] = manifest.encode()
        self.pages[f"{at}/v{version}.info"] = json.dumps({"Version": f"v{version}"}).encode()
        self.pages[f"{at}/list"] = "\n".join(self._listing(at, f"v{version}")).encode()


def _zip(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for path, text in files.items():
            archive.writestr(zipfile.ZipInfo(path), text)
    return buffer.getvalue()


def _tar(files):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        for path, text in files.items():
            entry = tarfile.TarInfo(path)
            entry.size = len(text.encode())
            archive.addfile(entry, io.BytesIO(text.encode()))
    return buffer.getvalue()
