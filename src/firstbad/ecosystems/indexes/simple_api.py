"""A project's page of Python's simple API, in JSON (PEP 691 and 700) or in HTML (PEP 503)."""

import contextlib
import html
import json
import re
from collections.abc import Callable, Collection
from html.parser import HTMLParser
from typing import Any
from urllib.parse import unquote, urldefrag, urljoin

from firstbad.ecosystems.indexes.page import Link, PackagePage, time_or_none
from firstbad.ecosystems.indexes.upstream import Upstream

JSON = "application/vnd.pypi.simple.v1+json"
_ARCHIVE = re.compile(r"(?i)\.(tar\.(gz|bz2|xz)|tgz|zip|tar)$")

File = dict[str, Any]


class SimplePage(PackagePage):
    offers_prereleases = True

    def __init__(
        self, upstream: Upstream, name: str, dates: Callable[[str], float | None] | None = None
    ) -> None:
        body, address = upstream.read(f"{name}/", f"{JSON}, text/html;q=0.1")
        files = json.loads(body)["files"] if body.lstrip().startswith(b"{") else _Anchors.files_in(body)
        if files and not dates and not any(file.get("upload-time") for file in files):
            _add_upload_times(upstream, name, files)
        self._name = name
        self._files: dict[str, list[File]] = {}
        for file in files:
            if version := _version_of(name, file["filename"]):
                file["url"] = urldefrag(urljoin(address, file["url"])).url
                self._files.setdefault(version, []).append(file)
        times = {
            version: min(filter(None, (time_or_none(file.get("upload-time")) for file in own)), default=None)
            for version, own in self._files.items()
        }
        yanked = {version for version, own in self._files.items() if all(file.get("yanked") for file in own)}
        super().__init__({version: dates(version) for version in times} if dates else times, yanked)

    def render(self, hidden: Collection[str], accept: str, link: Link) -> tuple[str, bytes]:
        versions = [version for version in self._files if version not in hidden]
        files = [
            {"hashes": {}, **file, "url": link(file["url"], version)}
            for version in versions
            for file in self._files[version]
        ]
        if JSON in accept:
            page = {"meta": {"api-version": "1.1"}, "name": self._name, "versions": versions, "files": files}
            return JSON, json.dumps(page).encode()
        anchors = "\n".join(map(_anchor, files))
        return "text/html", f"<!DOCTYPE html>\n<html><body>\n{anchors}\n</body></html>".encode()


def _version_of(name: str, filename: str) -> str:
    if filename.endswith((".whl", ".egg")):
        return [*filename[:-4].split("-"), ""][1]
    stem = _ARCHIVE.sub("", filename)
    found = re.fullmatch("(?i)" + "[-_.]+".join(map(re.escape, name.split("-"))) + "-(.+)", stem)
    return found[1] if found and stem != filename else ""


def _add_upload_times(upstream: Upstream, name: str, files: list[File]) -> None:
    """Some mirrors have them only in PyPI's older JSON API."""
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        body, _ = upstream.read(urljoin(upstream.url, f"../pypi/{name}/json"), "application/json")
        times = {
            file["filename"]: file.get("upload_time_iso_8601") or f"{file['upload_time']}Z"
            for release in json.loads(body)["releases"].values()
            for file in release
        }
        for file in files:
            if file["filename"] in times:
                file["upload-time"] = times[file["filename"]]


def _anchor(file: File) -> str:
    digest = next((f"#{kind}={value}" for kind, value in file["hashes"].items() if kind == "sha256"), "")
    attributes = {"href": file["url"] + digest}
    attributes |= {f"data-{key}": file[key] for key in ("requires-python", "upload-time") if file.get(key)}
    attributes |= {"data-yanked": ""} if file.get("yanked") else {}
    written = " ".join(f'{key}="{html.escape(str(value))}"' for key, value in attributes.items())
    return f"<a {written}>{html.escape(file['filename'])}</a><br>"


class _Anchors(HTMLParser):
    files: list[File]

    @classmethod
    def files_in(cls, body: bytes) -> list[File]:
        parser = cls()
        parser.files = []
        parser.feed(body.decode(errors="replace"))
        return parser.files

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        if tag == "a" and (href := given.get("href")):
            url, fragment = urldefrag(href)
            kind, _, digest = fragment.partition("=")
            file: File = {"filename": unquote(url.partition("?")[0].rpartition("/")[2]), "url": url}
            file |= {"hashes": {kind: digest} if digest else {}, "yanked": "data-yanked" in given}
            for key in ("requires-python", "upload-time"):
                file |= {key: given[f"data-{key}"]} if given.get(f"data-{key}") else {}
            self.files.append(file)
