"""The filtering index: one server for a search, with a view for each moment that is installed.

Its addresses hold a random word, since it adds the user's credentials to what it asks of their index.
"""

import contextlib
import hashlib
import os
import re
import shutil
import socket
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from http.client import HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self
from urllib.error import HTTPError
from urllib.parse import unquote, urlsplit

from firstbad.ecosystems.indexes.packument import Packument
from firstbad.ecosystems.indexes.page import PackagePage
from firstbad.ecosystems.indexes.simple_api import SimplePage
from firstbad.ecosystems.indexes.upstream import Upstream
from firstbad.packages import NPM, PYPI, AsOf, normalized

HOST = "127.0.0.1"
_NAME = re.compile(r"(@[\w.~-]+/)?\w[\w.~-]*")
_UPSTREAM_FAULTS = (OSError, HTTPException, ValueError, LookupError, TypeError, AttributeError, EOFError)


@dataclass(frozen=True)
class _LinkedFile:
    upstream: Upstream
    url: str
    name: str = ""
    version: str = ""


class IndexView:
    """The user's indexes as of one moment, and what installers took from them."""

    def __init__(self, index: "FilteringIndex", as_of: AsOf, number: int) -> None:
        self.index, self.as_of, self._number = index, as_of, number
        self.asked: dict[tuple[str, str], list[PackagePage]] = {}  # By registry and name.
        self.refused: dict[str, int] = {}  # An HTTP status by the index's host, or 0 for no answer.
        self.downloaded: dict[str, str] = {}  # The last version of each Python package.

    def address_of(self, upstream: Upstream) -> str:
        return f"{self.index.address}{self._number}/{self.index.number_of(upstream)}/"


class FilteringIndex(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self) -> None:
        super().__init__((HOST, 0), _IndexRequest)
        self.secret = os.urandom(12).hex()
        self.address = f"http://{HOST}:{self.server_port}/{self.secret}/"
        self.views: list[IndexView] = []
        self.upstreams: list[Upstream] = []
        self.files: dict[str, _LinkedFile] = {}
        self.in_use: list[IndexView] = []
        self._pages: dict[tuple[Upstream, str], PackagePage] = {}
        self._lock = threading.Lock()

    def server_bind(self) -> None:
        """Without the look-up of our own name, which can take seconds."""
        self.socket.bind(self.server_address)
        self.server_port = self.socket.getsockname()[1]

    def handle_error(self, request: object, client_address: object) -> None:
        """An installer that hangs up is no fault of ours."""

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.1,), daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self.shutdown()
        self.server_close()

    @contextlib.contextmanager
    def view(self, as_of: AsOf) -> Iterator[IndexView]:
        """The same moment has the same addresses, so an install can be used again."""
        with self._lock:
            view = next((each for each in self.views if each.as_of == as_of), None)
            if view is None:
                self.views.append(view := IndexView(self, as_of, len(self.views)))
        self.in_use.append(view)
        try:
            yield view
        finally:
            self.in_use.remove(view)

    def number_of(self, upstream: Upstream) -> int:
        with self._lock:
            if upstream not in self.upstreams:
                self.upstreams.append(upstream)
            return self.upstreams.index(upstream)

    def page(self, upstream: Upstream, name: str) -> PackagePage:
        """Read once, so that a release in the middle of a search changes nothing."""
        if (upstream, name) not in self._pages:
            self._pages.setdefault((upstream, name), self._read(upstream, name))
        return self._pages[upstream, name]

    def _read(self, upstream: Upstream, name: str) -> PackagePage:
        def published(version: str) -> float | None:
            with contextlib.suppress(*_UPSTREAM_FAULTS):
                return self.page(upstream.dated_by, name).published(version) if upstream.dated_by else None
            return None

        if upstream.registry == NPM:
            return Packument(upstream, name)
        return SimplePage(upstream, name, published if upstream.dated_by else None)

    def link(self, upstream: Upstream, name: str, url: str, version: str) -> str:
        """A Python download passes through here, as nothing else shows what a build environment got."""
        if upstream.dated_by or (upstream.registry == NPM and not upstream.authorizes(url)):
            return url
        digest = hashlib.sha256(url.encode(errors="replace")).hexdigest()[:20]
        self.files[digest] = _LinkedFile(upstream, url, name, version)
        return f"{self.address}files/{digest}/{urlsplit(url).path.rpartition('/')[2]}"


class _IndexRequest(BaseHTTPRequestHandler):
    server: FilteringIndex
    protocol_version = "HTTP/1.1"

    def setup(self) -> None:
        super().setup()
        self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)

    def log_message(self, format: str, *args: object) -> None:
        pass

    def do_GET(self) -> None:
        try:
            self._answer(urlsplit(self.path).path)
        except HTTPError as error:
            error.close()
            # After a 401 pip would ask for a password, and nobody is there.
            self._send(403 if error.code == 401 else error.code)
        except _UPSTREAM_FAULTS:
            self.close_connection = True
            self._send(502)

    do_HEAD = do_GET

    def _answer(self, path: str) -> None:
        index = self.server
        _, secret, first, second, rest = [*path.split("/", 4), "", "", ""][:5]
        if secret != index.secret:
            # Older npm keeps only the host of its registry for a lock file's tarballs.
            registries = [each.url for each in index.upstreams if each.registry == NPM]
            if registries and path.endswith(".tgz"):
                return self._send(302, Location=registries[0] + path[1:])
            return self._send(404)
        if first == "files":
            return self._send_linked(index.files[second], rest.endswith(".metadata"))
        view, upstream = index.views[int(first)], index.upstreams[int(second)]
        name = normalized(upstream.registry, unquote(rest).rstrip("/"))
        if not _NAME.fullmatch(name):
            if upstream.registry == NPM and ".." not in name.split("/"):  # A tarball, or one version.
                return self._send_file(upstream, upstream.url + rest)
            return self._send(404)
        try:
            page = index.page(upstream, name)
        except _UPSTREAM_FAULTS as error:
            if (status := getattr(error, "code", 0)) != 404:
                view.refused[urlsplit(upstream.url).netloc] = status
            raise
        if page not in (pages := view.asked.setdefault((upstream.registry, name), [])):
            pages.append(page)
        key, link = f"{upstream.registry}:{name}", partial(index.link, upstream, name)
        hidden = page.later_than(view.as_of.limit(key)) | page.from_version(dict(view.as_of.below).get(key))
        kind, body = page.render(hidden, self.headers.get("Accept", ""), link)
        return self._send(200, body, **{"Content-Type": kind})

    def _send_linked(self, file: _LinkedFile, only_metadata: bool) -> None:
        is_whole = self.command == "GET" and not only_metadata and "Range" not in self.headers
        if is_whole and file.upstream.registry == PYPI and file.name:
            for view in list(self.server.in_use):
                view.downloaded[file.name] = file.version
        self._send_file(file.upstream, file.url + (".metadata" if only_metadata else ""))

    def _send_file(self, upstream: Upstream, url: str) -> None:
        if not upstream.authorizes(url) and upstream.tls.verify:
            return self._send(302, Location=url)
        with upstream.open(url) as response:
            self.send_response(200)
            for header in ("Content-Type", "Content-Length"):
                if header in response.headers:
                    self.send_header(header, response.headers[header])
            self.send_header("Connection", "close")
            self.end_headers()
            if self.command == "GET":
                shutil.copyfileobj(response, self.wfile)
        return None

    def _send(self, status: int, body: bytes = b"", **headers: str) -> None:
        self.send_response(status)
        for name, value in {**headers, "Cache-Control": "no-store", "Content-Length": len(body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)
