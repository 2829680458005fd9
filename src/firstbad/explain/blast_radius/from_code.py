"""The blast radius that the code shows: changed files, their importers, and their tests."""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import filterfalse

from firstbad.explain.blast_radius.ranking import Affected
from firstbad.explain.files import FileRole, is_code, is_test, role, stem, tested_stem
from firstbad.explain.imports import ASSETS, SUFFIXES, Imports, is_asset, reachable
from firstbad.git.inspection import Tree
from firstbad.git.patches import ABSENT, SUBMODULE, Edits, FileChange
from firstbad.report.messages import blast_radius as reasons
from firstbad.report.messages.blast_radius import Concern

# In the order of the checklist: what reaches past the code comes first.
_CONCERNS = {
    FileRole.MIGRATION: Concern.MIGRATION,
    FileRole.WORKFLOW: Concern.WORKFLOW,
    FileRole.CONFIGURATION: Concern.CONFIGURATION,
    FileRole.SOURCE: None,
    FileRole.DEPENDENCY: Concern.DEPENDENCY,
    FileRole.TEST: Concern.TEST,
    FileRole.OTHER: None,
}


def changed_files(changes: Sequence[FileChange], edits: Edits, untested: set[str]) -> Iterator[Affected]:
    def line_counts(change: FileChange) -> tuple[int, int]:
        made = edits.get((change.old.blob, change.new.blob), ())
        return sum(len(edit.new) for edit in made), sum(len(edit.old) for edit in made)

    def order(change: FileChange) -> tuple[int, bool, int]:
        return (
            list(_CONCERNS).index(role(change.path)),
            change.path not in untested,
            -sum(line_counts(change)),
        )

    for change in sorted(changes, key=order):
        old, new = change
        if ABSENT in (old.mode, new.mode):
            how = reasons.ADDED if old.mode == ABSENT else reasons.DELETED
        elif old.mode == new.mode == SUBMODULE:
            how = reasons.submodule_moved(old.blob, new.blob)
        else:
            lines = None if old.blob == new.blob else line_counts(change)
            how = reasons.edited((old.path, new.path), (old.mode, new.mode), lines)
        concern = Concern.UNTESTED if change.path in untested else _CONCERNS[role(change.path)]
        outlasts_a_revert = concern is Concern.MIGRATION
        yield Affected("changed", change.path, reasons.changed(how, concern), checklist=outlasts_a_revert)


class Dependants:
    """The files that import the changed code, and the tests that cover it."""

    def __init__(self, tree: Tree, changes: Sequence[FileChange]) -> None:
        self._changes = changes
        self._code = _importable(changes)
        files = tree.files if self._code else {}  # Listing a large tree takes time.
        self._tests = list(filter(is_test, files))
        self._gone = {old.path: old.blob for old, _ in changes if old.path not in files}
        # Imports of a file that is gone must still resolve: those importers matter most.
        files.update({path: blob for path, blob in self._gone.items() if path.endswith(SUFFIXES + ASSETS)})
        self._importers = Imports(tree).importers(self._code) if self._code else {}

    def items(self, at_fault: Collection[str], failure: str, with_importers: bool) -> list[Affected]:
        """Those of the files at fault first, each with a reason that names such a file.

        The checklist gets the failing test, or else the nearest one, and perhaps the direct importers.
        """
        changed = {change.path for change in self._changes}
        leading = self._of([change for change in self._changes if change.path in at_fault])
        leading = [item for item in leading if item.kind == "test" or item.target not in changed]
        failing = [Affected("test", path, reasons.FAILING_TEST) for path in self._tests_in(failure)]
        direct = {path for target in at_fault for path in self._importers.get(target, ())}
        close = {*changed, *direct, *self._tests_named_after(list(at_fault))}
        tests = (item for item in leading if item.kind == "test" and item.target in close)
        nearest = failing or sorted(tests, key=lambda item: item.target not in changed)
        wanted = [
            *nearest[:1],
            *(it for it in leading if with_importers and it.kind == "importer" and it.target in direct),
        ]
        found: dict[tuple[str, str], Affected] = {}
        for item in (
            *(it._replace(checklist=True) for it in wanted),
            *failing,
            *leading,
            *self._of(self._changes),
        ):
            found.setdefault((item.kind, item.target), item)
        return list(found.values())

    def _tests_in(self, failure: str) -> list[str]:
        """The test files that it names: by path, as a Python module, or by a file name that only one has."""
        words = re.findall(r"[\w./@+-]+", failure)
        by_name: dict[str, list[str]] = {}
        for path in self._tests:
            for name in {path, posixpath.basename(path), path.removesuffix(".py").replace("/", ".")}:
                by_name.setdefault(name, []).append(path)
        names = (word.removeprefix("./").rsplit(".", cut)[0] for word in words for cut in range(3))
        return list(dict.fromkeys(by_name[name][0] for name in names if len(by_name.get(name, ())) == 1))

    def untested(self) -> set[str]:
        imports: dict[str, list[str]] = {}
        for target, paths in self._importers.items():
            for path in paths:
                imports.setdefault(path, []).append(target)
        covered = reachable(imports, [*self._tests, *filter(self._has_own_tests, imports)])
        source = {path for path in self._code if path.endswith(SUFFIXES) and role(path) is FileRole.SOURCE}
        return source.difference(covered, self._tests_named_after(self._code).values(), self._gone)

    def _of(self, changes: Sequence[FileChange]) -> list[Affected]:
        """Nearest first."""
        importers, code = self._importers, _importable(changes)
        gone = (old.path for old, _ in changes if old.path in self._gone)
        starts = dict.fromkeys([*(change.path for change in changes), *gone])
        # A changed test is listed for the code that it covers, if it covers any.
        reached = reachable(importers, starts) | reachable(importers, filterfalse(is_test, starts))
        named = self._tests_named_after(code)
        why = {
            path: (reasons.imports(origin, through, distance, len(importers.get(path, ()))), origin)
            for path, (distance, through, origin) in reached.items()
            if distance
        }
        for test, path in named.items():
            if test not in reached or reached[test].origin not in (path, test):
                why[test] = reasons.named_after(path), path
        items = [Affected("test" if is_test(path) else "importer", path, *why[path]) for path in why]
        with_own_tests = (path for path in code if self._has_own_tests(path) and not is_test(path))
        items += (Affected("test", path, reasons.OWN_TESTS) for path in with_own_tests)
        distances = {path: chain.distance for path, chain in reached.items()}
        distances |= dict.fromkeys([*starts, *named], 0)
        return sorted(
            items,
            key=lambda it: (distances[it.target], it.target not in named, -len(importers.get(it.target, ()))),
        )

    def _tests_named_after(self, code: Sequence[str]) -> dict[str, str]:
        by_stem = {stem(path): path for path in code if role(path) is FileRole.SOURCE}
        return {test: by_stem[tested_stem(test)] for test in self._tests if tested_stem(test) in by_stem}

    def _has_own_tests(self, path: str) -> bool:
        return path.endswith(".rs") and path in self._importers.get(path, ())


def _importable(changes: Sequence[FileChange]) -> list[str]:
    return [change.path for change in changes if is_code(change.path) or is_asset(change.path)]
