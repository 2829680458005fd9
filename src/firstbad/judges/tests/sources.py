"""Where a test is written: at the bad end, at another commit, or in a scratch tree."""

import os
import posixpath
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from firstbad.frameworks.common.ids import Case
from firstbad.frameworks.common.layout import SourceLayout
from firstbad.git import history, searching
from firstbad.git.repo import Repo
from firstbad.text import decode

MAX_SOURCE_BYTES = 8 * 1024 * 1024
_UNPLACED = ("", "__main__")


@dataclass(frozen=True)
class TestLocation:
    files: tuple[str, ...] = ()  # The files of this tree that may hold the test.
    written: bool = False  # One of them defines its name.
    absent: bool = False  # The bad end defines it, and this tree does not, there or anywhere it came from.


class Sources:
    """Calls git only to learn the bad end, once, and when a test is not where the bad end has it."""

    def __init__(self, repo: Repo, bad: str, layout: SourceLayout) -> None:
        self.repo = repo
        self.bad = bad
        self.layout = layout
        self._files = lru_cache(4)(self._list_files)
        self._text = lru_cache(256)(self._read_blob)
        self._renames = lru_cache(16)(self._find_renames)
        self._holding = cache(self._search)
        self.is_constant = cache(self._written_at_bad)
        self._in_place = cache(self._files_of_place)

    def files_of(self, case: Case, sha: str) -> list[str]:
        """The files of a commit that a test's id points to."""
        if self.layout.place_is_file and case.place not in _UNPLACED:
            placed = self._in_place(case.place, sha)
            if placed or not (case.name and self.layout.place_may_be_a_title):
                return placed
        unplaced = case.place in _UNPLACED
        if not case.name and not unplaced:  # A whole package.
            return self._best(case.place, [path for path in self._files(sha) if self._in_language(path)])
        names = _names(case) if unplaced else [case.name]
        found: list[str] = next(filter(None, (self._holding(sha, name) for name in names)), [])
        if self.layout.paths_are_scopes or unplaced:
            found = [path for path in found if self._has_scope(case, path, self._text(sha, path))] or found
        return self._best(case.place, found) or found

    def exists(self, case: Case, sha: str) -> bool:
        for path in self.files_of(case, sha):
            text = self._text(sha, path)
            if case.place not in _UNPLACED and not self.layout.fit(case.place, path):
                continue
            if self._has_scope(case, path, text) and (not case.name or self.layout.defines(text, case.name)):
                return True
        return False

    def find(self, case: Case, sha: str, tree: Path) -> TestLocation:
        expected = self.files_of(case, self.bad)
        if not expected:
            return TestLocation()
        name = next((name for name in _names(case) if self._defined_at_bad(expected, name)), None)
        here = self._present(expected, name, tree)
        if not here:
            expected = [self._renames(sha).get(path, path) if sha != self.bad else path for path in expected]
            here = self._present(expected, name, tree) or self._moved(name, expected, sha, tree)
        files = tuple(dict.fromkeys([*here, *(path for path in expected if os.path.isfile(tree / path))]))
        return TestLocation(files or tuple(expected), bool(here) and name == case.name, absent=not here)

    def lasts_to_bad(self, other: Case, path: str, tree: Path) -> bool:
        """Whether a test of this tree is still there, under the same id, at the bad end."""
        if path not in self._files(self.bad):
            return False
        now, later = read_source(tree / path), self._text(self.bad, path)
        names = [name for name in (*other.scope, other.name) if self.layout.defines(now, name)]
        return all(self.layout.defines(later, name) for name in names)

    def scope_is_written(self, case: Case, found: TestLocation, tree: Path) -> bool:
        return any(self._has_scope(case, path, read_source(tree / path)) for path in found.files)

    def text_at_bad(self, place: str) -> str:
        paths = self._best(place, self._in_place(place, self.bad))
        return self._text(self.bad, paths[0]) if paths else ""

    def _present(self, paths: list[str], name: str | None, tree: Path) -> list[str]:
        there = [path for path in paths if os.path.isfile(tree / path)]
        return [path for path in there if not name or self.layout.defines(read_source(tree / path), name)]

    def _moved(self, name: str | None, expected: list[str], sha: str, tree: Path) -> list[str]:
        """Files that define the name here, and have lost a mention of it by the bad end."""
        if not name:
            names = {posixpath.basename(path) for path in expected}
            gone = self._files(sha) - self._files(self.bad)
            return sorted(path for path in gone if posixpath.basename(path) in names)
        changed = searching.files_changing(self.repo, sha, self.bad, name, self.layout.suffixes)
        return [
            path
            for path in self._present(changed, name, tree)
            if read_source(tree / path).count(name) > self._text(self.bad, path).count(name)
        ]

    def _defined_at_bad(self, expected: list[str], name: str) -> bool:
        return any(self.layout.defines(self._text(self.bad, path), name) for path in expected)

    def _has_scope(self, case: Case, path: str, text: str) -> bool:
        folders = posixpath.splitext(path)[0].split("/") if self.layout.paths_are_scopes else []
        return all(name in folders or self.layout.defines(text, name) for name in case.scope)

    def _best(self, place: str, paths: list[str]) -> list[str]:
        fits = {path: self.layout.fit(place, path) for path in paths}
        best = max(fits.values(), default=0)
        return sorted(path for path, fit in fits.items() if best and fit == best)

    def _files_of_place(self, place: str, sha: str) -> list[str]:
        words = [word for word in place.replace("$", ".").replace("/", ".").split(".") if word][-2:]
        near = [path for path in self._files(sha) if any(word in path for word in words)]
        kinds = (*self.layout.suffixes, posixpath.basename(place))
        return sorted(path for path in near if self.layout.fit(place, path) and path.endswith(kinds))

    def _in_language(self, path: str) -> bool:
        return any(path.endswith(suffix[suffix.rfind(".") :]) for suffix in self.layout.suffixes)

    def _written_at_bad(self, value: str) -> bool:
        return bool(searching.files_holding(self.repo, self.bad, value, ("",)))

    def _list_files(self, sha: str) -> frozenset[str]:
        return frozenset(history.list_files(self.repo, sha))

    def _read_blob(self, sha: str, path: str) -> str:
        return decode((history.read_file(self.repo, sha, path) or b"")[:MAX_SOURCE_BYTES])

    def _find_renames(self, sha: str) -> dict[str, str]:
        changes = history.changes(self.repo, sha, self.bad)
        return {change.path: change.old_path for change in changes if change.status == "R"}

    def _search(self, sha: str, name: str) -> list[str]:
        found = searching.files_holding(self.repo, sha, name, self.layout.suffixes)
        return [path for path in found[:200] if self.layout.defines(self._text(sha, path), name)]


def _names(case: Case) -> list[str]:
    """Innermost first: a generated or inherited test has no definition of its own, but its suite has."""
    return [name for name in (case.name, *reversed(case.scope)) if name]


def read_source(path: Path) -> str:
    try:
        if not path.is_file():
            return ""
        with path.open("rb") as stream:
            return decode(stream.read(MAX_SOURCE_BYTES))
    except OSError:
        return ""
