"""`uses: OWNER/REPO/PATH@REF`, and the files that it stands for."""

import os
import posixpath
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from firstbad.report.errors.other_actions import ActionFault, FetchProblem, NotFetched

_NAME = re.compile(r"(\w[\w.-]*/[\w.-]+)((?:/[^@\\]*)?)@(\w[\w./+@-]*)", re.ASCII)
_MAX_LINKS = 8


class RemoteName(NamedTuple):
    repository: str
    path: str  # Empty for the top of the repository.
    ref: str

    @classmethod
    def of(cls, uses: str) -> "RemoteName":
        found = _NAME.fullmatch(uses)
        if not found or ".." in uses.split("@")[0].split("/") or found[1].endswith("/."):
            raise ActionFault.BAD_NAME.error(uses=uses)
        return cls(found[1], posixpath.normpath(f"/{found[2].strip('/')}")[1:], found[3])

    def beside(self, local: str) -> str:
        """The `uses` of what this repository's own files call `./PATH` or `$/PATH`."""
        return f"{posixpath.normpath(f'{self.repository}/{local[2:]}')}@{self.ref}"


@dataclass(frozen=True, eq=False)
class RemoteFiles:
    """One commit of another repository. It is held in memory, where tested code cannot change it."""

    url: str
    commit: str
    files: Mapping[str, tuple[int, bytes]] = field(repr=False)  # Mode and content. A link's mode is 0.

    def read(self, path: str) -> bytes | None:
        for _ in range(_MAX_LINKS):
            parts = posixpath.normpath(path).split("/")
            starts = ("/".join(parts[: end + 1]) for end in range(len(parts)))
            if (known := next((start for start in starts if start in self.files), None)) is None:
                break
            (mode, content), rest = self.files[known], parts[known.count("/") + 1 :]
            if mode:
                return None if rest else content
            path = posixpath.join(posixpath.dirname(known), os.fsdecode(content), *rest)
        return None


Fetch = Callable[[RemoteName], RemoteFiles]  # Raises `NotFetched`.


def fetch_nothing(name: RemoteName) -> RemoteFiles:
    raise NotFetched(f"{name.repository}@{name.ref}", FetchProblem.NOT_ASKED, offline=True)
