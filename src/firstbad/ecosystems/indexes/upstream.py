"""Requests to the index that the user's settings name."""

import base64
import contextlib
import gzip
import ssl
import urllib.request
from dataclasses import dataclass, field
from functools import cache
from http.client import HTTPResponse
from pathlib import Path
from urllib.parse import urlsplit

MAX_PAGE_BYTES = 256 << 20
TIMEOUT_SECONDS = 60


@dataclass(frozen=True)
class Tls:
    authorities: str = ""  # A file of certificates, trusted besides the system's.
    client_certificate: str = ""
    verify: bool = True  # False only where the user's own settings say so.


@dataclass(frozen=True)
class Upstream:
    registry: str
    url: str  # It ends with a slash, and holds no credentials.
    authorization: str = field(default="", repr=False)
    tls: Tls = Tls()
    dated_by: "Upstream | None" = None  # Set for an index in a folder, which has no dates of its own.

    def authorizes(self, url: str) -> bool:
        """Credentials go to the index's own host, and to no other."""
        return bool(self.authorization) and urlsplit(url)[:2] == urlsplit(self.url)[:2]

    def open(self, url: str, accept: str = "*/*", encoding: str = "identity") -> HTTPResponse:
        if urlsplit(url).scheme not in ("http", "https"):
            raise ValueError(url)
        headers = {"Accept": accept, "Accept-Encoding": encoding, "User-Agent": "firstbad"}
        request = urllib.request.Request(url, headers=headers)
        if self.authorizes(url):
            request.add_unredirected_header("Authorization", self.authorization)
        handlers = [urllib.request.HTTPSHandler(context=_context(self.tls)), _SameHostRedirects(self)]
        if urlsplit(url).hostname in ("127.0.0.1", "localhost", "::1"):  # No proxy can reach these.
            handlers.append(urllib.request.ProxyHandler({}))
        response: HTTPResponse = urllib.request.build_opener(*handlers).open(request, timeout=TIMEOUT_SECONDS)
        return response

    def read(self, path: str, accept: str) -> tuple[bytes, str]:
        """The page, and its address after any redirect."""
        if self.dated_by:
            page = Path(urllib.request.url2pathname(urlsplit(self.url + path).path), "index.html")
            return page.read_bytes() if page.is_file() else b"", self.url + path
        with self.open(path if "://" in path else self.url + path, accept, "gzip") as response:
            packed = response.headers.get("Content-Encoding") == "gzip"
            body = (gzip.GzipFile(fileobj=response) if packed else response).read(MAX_PAGE_BYTES + 1)
            if len(body) > MAX_PAGE_BYTES:
                raise ValueError(path)
            return body, response.url


class _SameHostRedirects(urllib.request.HTTPRedirectHandler):
    def __init__(self, upstream: Upstream) -> None:
        self._upstream = upstream

    def redirect_request(self, *arguments, **named):  # type: ignore[no-untyped-def]
        request = super().redirect_request(*arguments, **named)
        if request and self._upstream.authorizes(request.full_url):
            request.add_unredirected_header("Authorization", self._upstream.authorization)
        return request


def basic(user: str, password: str) -> str:
    return "Basic " + base64.b64encode(f"{user}:{password}".encode(errors="replace")).decode()


@cache
def _context(tls: Tls) -> ssl.SSLContext:
    context = ssl.create_default_context()
    if not context.get_ca_certs():  # Python on macOS comes with none.
        with contextlib.suppress(ImportError):
            import certifi

            context.load_verify_locations(certifi.where())
    with contextlib.suppress(OSError):
        if tls.authorities:
            context.load_verify_locations(tls.authorities)
    if tls.client_certificate:
        context.load_cert_chain(tls.client_certificate)
    if not tls.verify:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context
