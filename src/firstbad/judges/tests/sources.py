"""Where a test is written: at the bad end, at another commit, or in a scratch tree."""

import os
import posixpath
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from firstbad.frameworks.ids import Case
from firstbad.git import history, searching
from firstbad.git.repo import Repo
from firstbad.judges.tests.languages import language_of

MAX_SOURCE_BYTES = 8 * 1024 * 1024
_UNPLACED = ("", "__main__")


@dataclass(frozen=True)
class Whereabouts:
    files: tuple[str, ...] = ()  # The files of this tree that may hold the test.
    written: bool = False  # One of them defines its name.
    absent: bool = False  # The bad end defines it, and this tree does not, there or anywhere it came from.


class Sources:
    """Calls git only to learn the bad end, once, and when a test is not where the bad end has it."""

    def __init__(self, repo: Repo, bad: str, runner: str) -> None:
        self.repo = repo
        self.bad = bad
        self.language = language_of(runner)
        self._files = lru_cache(4)(self._list_files)
        self._text = lru_cache(256)(self._read_blob)
        self._renames = lru_cache(16)(self._find_renames)
        self._holding = cache(self._search)
        self._in_place = cache(self._files_of_place)

    def homes(self, case: Case, sha: str) -> list[str]:
        """The files of a commit that a test's id points to."""
        if self.language.place_is_file and case.place not in _UNPLACED:
            placed = self._in_place(case.place, sha)
            if placed or not (case.name and self.language.place_may_be_a_title):
                return placed
        if not case.name:  # A Go package.
            return self._best(case.place, [path for path in self._files(sha) if path.endswith(".go")])
        found = self._holding(sha, case.name)
        if self.language.paths_are_scopes:
            found = [path for path in found if self._has_scope(case, path, self._text(sha, path))] or found
        return self._best(case.place, found) or found

    def exists(self, case: Case, sha: str) -> bool:
        for path in self.homes(case, sha):
            text = self._text(sha, path)
            if case.place not in _UNPLACED and not self.language.fit(case.place, path):
                continue
            if self._has_scope(case, path, text) and (
                not case.name or self.language.defines(text, case.name)
            ):
                return True
        return False

    def find(self, case: Case, sha: str, tree: Path) -> Whereabouts:
        homes = self.homes(case, self.bad)
        if not homes:
            return Whereabouts()
        # A generated or inherited test has no definition of its own, so go by its innermost suite.
        names = [name for name in (case.name, *reversed(case.scope)) if name]
        anchor = next((name for name in names if self._defined_at_bad(homes, name)), None)
        here = self._present(homes, anchor, tree)
        if not here:
            homes = [self._renames(sha).get(path, path) if sha != self.bad else path for path in homes]
            here = self._present(homes, anchor, tree) or self._moved(anchor, homes, sha, tree)
        files = tuple(dict.fromkeys([*here, *(path for path in homes if os.path.isfile(tree / path))]))
        return Whereabouts(files or tuple(homes), bool(here) and anchor == case.name, absent=not here)

    def survives(self, other: Case, path: str, tree: Path) -> bool:
        """Whether a test of this tree is still there, under the same id, at the bad end."""
        if path not in self._files(self.bad):
            return False
        now, later = read_source(tree / path), self._text(self.bad, path)
        names = [name for name in (*other.scope, other.name) if self.language.defines(now, name)]
        return all(self.language.defines(later, name) for name in names)

    def scope_is_written(self, case: Case, found: Whereabouts, tree: Path) -> bool:
        return any(self._has_scope(case, path, read_source(tree / path)) for path in found.files)

    def javascript_runner(self, case: Case) -> str | None:
        """Jest is the one whose tests need no import."""
        texts = [self._text(self.bad, path) for path in self.homes(case, self.bad)]
        if not texts:
            return None
        text = texts[0] if "node:test" in texts[0] else texts[0] + self._text(self.bad, "package.json")
        return next((runner for runner in ("node:test", "vitest") if runner in text), "jest")

    def _present(self, paths: list[str], anchor: str | None, tree: Path) -> list[str]:
        there = [path for path in paths if os.path.isfile(tree / path)]
        return [
            path for path in there if not anchor or self.language.defines(read_source(tree / path), anchor)
        ]

    def _moved(self, anchor: str | None, homes: list[str], sha: str, tree: Path) -> list[str]:
        """Files that define the name here, and have lost a mention of it by the bad end."""
        if not anchor:
            names = {posixpath.basename(path) for path in homes}
            gone = self._files(sha) - self._files(self.bad)
            return sorted(path for path in gone if posixpath.basename(path) in names)
        changed = searching.files_changing(self.repo, sha, self.bad, anchor, self.language.suffixes)
        return [
            path
            for path in self._present(changed, anchor, tree)
            if read_source(tree / path).count(anchor) > self._text(self.bad, path).count(anchor)
        ]

    def _defined_at_bad(self, homes: list[str], name: str) -> bool:
        return any(self.language.defines(self._text(self.bad, path), name) for path in homes)

    def _has_scope(self, case: Case, path: str, text: str) -> bool:
        folders = posixpath.splitext(path)[0].split("/") if self.language.paths_are_scopes else []
        return all(name in folders or self.language.defines(text, name) for name in case.scope)

    def _best(self, place: str, paths: list[str]) -> list[str]:
        fits = {path: self.language.fit(place, path) for path in paths}
        best = max(fits.values(), default=0)
        return sorted(path for path, fit in fits.items() if best and fit == best)

    def _files_of_place(self, place: str, sha: str) -> list[str]:
        words = [word for word in place.replace("$", ".").replace("/", ".").split(".") if word][-2:]
        near = [path for path in self._files(sha) if any(word in path for word in words)]
        return sorted(
            path for path in near if self.language.fit(place, path) and self._is_source(place, path)
        )

    def _is_source(self, place: str, path: str) -> bool:
        return path.endswith((*self.language.suffixes, posixpath.basename(place)))

    def _list_files(self, sha: str) -> frozenset[str]:
        return frozenset(history.list_files(self.repo, sha))

    def _read_blob(self, sha: str, path: str) -> str:
        return _decoded((history.read_file(self.repo, sha, path) or b"")[:MAX_SOURCE_BYTES])

    def _find_renames(self, sha: str) -> dict[str, str]:
        changes = history.changes(self.repo, sha, self.bad)
        return {change.path: change.old_path for change in changes if change.status == "R"}

    def _search(self, sha: str, name: str) -> list[str]:
        found = searching.files_holding(self.repo, sha, name, self.language.suffixes)
        return [path for path in found[:200] if self.language.defines(self._text(sha, path), name)]


def read_source(path: Path) -> str:
    try:
        if not path.is_file():
            return ""
        with path.open("rb") as stream:
            return _decoded(stream.read(MAX_SOURCE_BYTES))
    except OSError:
        return ""


def _decoded(data: bytes) -> str:
    return data.decode("utf-8-sig", errors="replace")
