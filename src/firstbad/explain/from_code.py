"""The blast radius that the code shows: changed files, their importers, and their tests."""

from collections.abc import Iterator, Mapping, Sequence

from firstbad.explain.files import Role, is_code, is_test, role, stem, tested_stem
from firstbad.explain.imports import ASSETS, SUFFIXES, Imports, Reach, is_asset, spread
from firstbad.git.inspection import Tree
from firstbad.git.patches import ABSENT, SUBMODULE, Edits, FileChange
from firstbad.model import counted, short
from firstbad.result import BlastItem

UNTESTED = "no test imports it or is named after it"
# In the order of the checklist: what reaches past the code comes first.
_CONSEQUENCES = {
    Role.MIGRATION: "a database migration, which a revert does not undo where it has run",
    Role.WORKFLOW: "a workflow, so it affects every CI run",
    Role.CONFIGURATION: "configuration, which may affect any code",
    Role.SOURCE: "",
    Role.DEPENDENCY: "it decides what is installed",
    Role.TEST: "a test",
    Role.OTHER: "",
}


def changed_files(changes: Sequence[FileChange], edits: Edits, untested: set[str]) -> Iterator[BlastItem]:
    def order(change: FileChange) -> tuple[int, bool, int]:
        size = sum(
            len(edit.old) + len(edit.new) for edit in edits.get((change.old.blob, change.new.blob), ())
        )
        return list(_CONSEQUENCES).index(role(change.path)), change.path not in untested, -size

    for change in sorted(changes, key=order):
        why = UNTESTED if change.path in untested else _CONSEQUENCES[role(change.path)]
        yield BlastItem("changed", change.path, "; ".join(filter(None, (_what(change, edits), why))))


def _what(change: FileChange, edits: Edits) -> str:
    old, new = change
    if ABSENT in (old.mode, new.mode):
        return "added by the culprit" if old.mode == ABSENT else "deleted by the culprit"
    if old.mode == new.mode == SUBMODULE:
        return f"a submodule, moved from `{short(old.blob)}` to `{short(new.blob)}`"
    made = edits.get((old.blob, new.blob), ())
    lines = f"+{sum(len(edit.new) for edit in made):,} −{sum(len(edit.old) for edit in made):,} lines"
    facts = (
        f"renamed from `{old.path}`" if old.path != new.path else "",
        f"mode {old.mode} to {new.mode}" if old.mode != new.mode else "",
        "" if old.blob == new.blob else lines if made else "new contents",
    )
    return ", ".join(filter(None, facts))


def dependants(tree: Tree, changes: Sequence[FileChange]) -> tuple[list[BlastItem], set[str]]:
    """Importers and covering tests, nearest first; and the changed code that no test covers."""
    changed = [change.path for change in changes if is_code(change.path) or is_asset(change.path)]
    if not changed:
        return [], set()
    # Imports of a file that is gone must still resolve: those importers matter most.
    gone = {change.old.path: change.old.blob for change in changes if change.old.path not in tree.files}
    tree.files.update({path: blob for path, blob in gone.items() if path.endswith(SUFFIXES + ASSETS)})
    importers = Imports(tree).importers(changed)
    tests = [path for path in tree.files if path not in gone and is_test(path)]
    starts = dict.fromkeys([*(change.path for change in changes), *gone])
    # A changed test is listed for the code that it covers, if it covers any.
    reached = spread(importers, starts) | spread(importers, (path for path in starts if not is_test(path)))
    by_stem = {stem(path): path for path in changed if role(path) is Role.SOURCE}
    named = {test: by_stem[tested_stem(test)] for test in tests if tested_stem(test) in by_stem}
    why = {path: _route(reach, importers.get(path, ())) for path, reach in reached.items() if reach.distance}
    for test, path in named.items():
        if test not in reached or reached[test].origin not in (path, test):
            why[test] = f"named after `{path}`"
    items = [BlastItem("test" if is_test(path) else "importer", path, why[path]) for path in why]
    inline = [path for path in changed if path.endswith(".rs") and path in importers.get(path, ())]
    items += [BlastItem("test", path, "has tests of its own") for path in inline if not is_test(path)]
    nearness = {path: 0 if path in starts else reach.distance for path, reach in reached.items()}
    nearness |= dict.fromkeys(named, 0)
    items.sort(key=lambda item: (nearness[item.target], -len(importers.get(item.target, ()))))
    covered = _covered(importers, tests).union(named.values())
    judged = (path for path in changed if path.endswith(SUFFIXES) and role(path) is Role.SOURCE)
    return items, {path for path in judged if path not in covered and path not in gone}


def _route(reach: Reach, importers: Sequence[str]) -> str:
    through = f" through `{reach.through}`" if reach.distance > 1 else ""
    further = f", {reach.distance} imports away" if reach.distance > 2 else ""
    onward = f"; imported by {counted(len(importers), 'file')}" if len(importers) > 1 else ""
    return f"imports `{reach.origin}`{through}{further}{onward}"


def _covered(importers: Mapping[str, Sequence[str]], tests: Sequence[str]) -> set[str]:
    imports: dict[str, list[str]] = {}
    for target, paths in importers.items():
        for path in paths:
            imports.setdefault(path, []).append(target)
    with_own_tests = [path for path in imports if path.endswith(".rs") and path in imports[path]]
    return set(spread(imports, [*tests, *with_own_tests]))
