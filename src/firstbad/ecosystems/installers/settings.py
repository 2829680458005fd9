"""What an installer would find if one process started it: variables, files, and the script's own words."""

import contextlib
import netrc
import os
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from firstbad.ecosystems.indexes.server import IndexView
from firstbad.ecosystems.indexes.upstream import Tls, Upstream, basic
from firstbad.ecosystems.parsing import text_of

MAX_FILE_BYTES = 32 << 20
ADDRESS = r"(?:https?://|\$\{?\w)[^\s\0\"';&|)]*"  # In shell text, where it may start with a variable.
_VARIABLE = re.compile(r"\$\{(\w+)(?::?-([^}]*)|(\?))?\}|\$(\w+)")
_ASSIGNMENT = re.compile(r"""(?:^|[\s\0;&(])(\w+)=(?:"([^"\n]*)"|'([^'\n]*)'|([^\s\0;&|)]*))""")


@dataclass(frozen=True)
class InstallerSettings:
    view: IndexView
    given: Mapping[str, str]  # The process's variables.
    cwd: Path
    tree: Path
    paths: Sequence[str]  # The commit's files.
    script: str
    private: Path  # A folder for this install alone.
    cache: Path  # One for the whole search.
    may_edit: bool = True  # False in the user's own checkout.
    user: int | None = None  # Tested code runs as this id, so only what that id may read counts.
    written: list[Path] = field(default_factory=list)

    @cached_property
    def env(self) -> dict[str, str]:
        """With the variables that the script sets itself."""
        env = {"PWD": str(self.cwd), **self.given}
        for name, *values in _ASSIGNMENT.findall(self.script):
            env[name] = expanded("".join(values), env)
        return env

    def variable(self, name: str) -> str:
        """In whichever letter case it is set."""
        spelled = (value for key, value in self.env.items() if key.lower() == name.lower())
        return self.env.get(name) or next(filter(None, spelled), "")

    @property
    def home(self) -> Path:
        return Path(self.env.get("HOME") or self.env.get("USERPROFILE") or Path.home())

    @property
    def config_home(self) -> Path:
        return Path(self.env.get("XDG_CONFIG_HOME") or self.env.get("APPDATA") or self.home / ".config")

    @cached_property
    def folders(self) -> list[Path]:
        """Where a project's settings are looked for, the nearest first."""
        entered = [
            self.cwd / name for name in re.findall(r"\b(?:cd|--prefix|--cwd)[ =]+([\w./-]+)", self.script)
        ]
        above = (folder for folder in (self.cwd, *self.cwd.parents) if folder.is_relative_to(self.tree))
        return list(dict.fromkeys((*entered[:1], *above, self.tree)))

    def files(self, pattern: str) -> Iterator[Path]:
        return (self.tree / path for path in self.paths if re.search(pattern, path, re.IGNORECASE))

    def read(self, path: str | Path) -> str:
        """Empty when it is missing or cannot be read."""
        with contextlib.suppress(OSError, ValueError):
            file = self.cwd / re.sub(r"^~(?=/)", lambda _: str(self.home), str(path))
            about = file.stat()
            allowed = self.user in (None, about.st_uid) or about.st_mode & 0o004
            if allowed and file.is_file() and about.st_size <= MAX_FILE_BYTES:
                return text_of(file.read_bytes())
        return ""

    def toml(self, path: str | Path) -> dict[str, Any]:
        try:
            return tomllib.loads(self.read(path))
        except (ValueError, RecursionError):
            return {}

    def edit(self, path: Path, change: Callable[[str], str], top: Path | None = None) -> None:
        """Only a file in the scratch tree, or in `top`, and never one that a link leads to."""
        top = top or self.tree
        if self.may_edit and path.resolve() == top.resolve() / path.relative_to(top):
            text = self.read(path)
            if text and (changed := change(text)) != text:
                path.write_bytes(changed.encode(errors="surrogateescape"))

    def write(self, name: str, text: str) -> str:
        """A new private file, which may hold credentials."""
        path = self.private / f"{name}-{os.urandom(4).hex()}"
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(text.encode(errors="surrogateescape"))
        self.written.append(path)
        return str(path)

    def route(self, registry: str, address: str, authorization: str = "", tls: Tls | None = None) -> str:
        """The filtering index's address for this one. A folder, or what is not known yet, stays as it is."""
        url = expanded(address, self.env)
        if url.startswith(self.view.index.address):
            return url
        upstream = self.upstream(registry, url, authorization, tls)
        return self.view.address_of(upstream) if upstream else address

    def upstream(self, registry: str, url: str, authorization: str, tls: Tls | None) -> Upstream | None:
        try:
            parts = urlsplit(url)
        except ValueError:
            return None
        if parts.scheme not in ("http", "https") or not parts.hostname or "${" in url or "{env:" in url:
            return None
        if parts.password is not None or (parts.username and not authorization):
            authorization = basic(unquote(parts.username or ""), unquote(parts.password or ""))
        plain = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}/"
        return Upstream(registry, plain, authorization or self._from_netrc(parts.hostname), tls or Tls())

    def _from_netrc(self, host: str) -> str:
        path = self.cwd / (self.env.get("NETRC") or self.home / ".netrc")
        with contextlib.suppress(OSError, ValueError, netrc.NetrcParseError):
            if self.read(path) and (found := netrc.netrc(path).authenticators(host)):
                return basic(found[0], found[2] or "")
        return ""


def expanded(text: str, env: Mapping[str, str]) -> str:
    """A variable that is not set stays as it is written."""

    def value(found: re.Match[str]) -> str:
        default = found[2] if found[2] is not None else "" if found[3] else found[0]
        return env.get(found[1] or found[4]) or default

    return _VARIABLE.sub(value, text)


def variable_part(name: str) -> str:
    """An index's name, as the variables for its credentials spell it."""
    return re.sub(r"\W", "_", name).upper()
