"""A culprit's change to dependency files, split into packages, any set of which can be moved back."""

import posixpath
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from firstbad.ecosystems.dependency_files import is_dependency_file, is_lock_file, kind_of, versions
from firstbad.ecosystems.moving_back.interface import ChangedFile, Mover, Relation
from firstbad.ecosystems.parsing import text_of
from firstbad.explain.bumps.listing import LARGEST_FILE, MOST_FILES
from firstbad.explain.bumps.search import NONE, Packages
from firstbad.explain.files import folders, is_vendored
from firstbad.git import history, patches
from firstbad.git.inspection import read_blobs
from firstbad.git.patches import FileChange
from firstbad.git.repo import Repo
from firstbad.report.messages import bumps as messages
from firstbad.result import Bump

MOST_MANIFESTS = 5000


class _SplitFile(NamedTuple):
    change: FileChange
    mover: Mover
    packages: dict[str, int]  # Those of its names that can be moved, with their numbers.


class PackageCommits:
    """A package is one move from a version to another, in however many files. `moves` has them by number."""

    def __init__(self, store: Repo, parent: str, culprit: str, bumps: Sequence[Bump]) -> None:
        self._store, self._parent, self._culprit = store, parent, culprit
        changes = patches.file_changes(store, parent, culprit)
        changed = [it for it in changes if is_dependency_file(it.path) and it.new.is_file][:MOST_FILES]
        self._old, self._new = self._texts(parent, changed), self._texts(culprit, changed)
        self._old |= {it.path: self._old[it.old.path] for it in changed if it.old.path in self._old}
        movers = dict(self._movers(sorted(changed, key=lambda it: is_lock_file(it.path))))
        self.changes_more = len(movers) < len(changes)

        paths = {change.path for change in movers}
        numbers: dict[tuple[str, str | None, str | None], int] = {}
        self.moves: list[Bump] = []
        by_scope: dict[str, dict[str, int]] = {}
        scopes = {path: _scope(path, changed) for path in {*paths, *(bump.path for bump in bumps)}}
        locked = {(scopes[bump.path], bump.package) for bump in bumps if is_lock_file(bump.path)}
        for bump in bumps:
            is_repeated = (scopes[bump.path], bump.package) in locked and not is_lock_file(bump.path)
            if bump.path not in paths or is_repeated or _follows(bump, movers):
                continue
            in_scope = by_scope.setdefault(scopes[bump.path], {})
            if bump.package not in in_scope:
                in_scope[bump.package] = numbers.setdefault(move_of(bump), len(self.moves))
                self.moves += [bump] * (len(numbers) - len(self.moves))
        self._files = [
            _SplitFile(change, mover, by_scope.get(scopes[change.path], {}))
            for change, mover in movers.items()
        ]
        self._relate()

    def _texts(self, sha: str, changed: Sequence[FileChange]) -> dict[str, str]:
        """The changed files, and the manifests that a lock file may go by."""
        paths = [entry.path for change in changed for entry in change]
        if any(map(is_lock_file, paths)):
            listed = (path for path in history.list_files(self._store, sha) if not is_vendored(path))
            paths += [it for it in listed if is_dependency_file(it) and not is_lock_file(it)][:MOST_MANIFESTS]
        blobs = read_blobs(self._store, (f"{sha}:{path}" for path in paths if "\n" not in path), LARGEST_FILE)
        return {name.partition(":")[2]: text_of(content) for name, content in blobs}

    def _movers(self, changed: Iterable[FileChange]) -> Iterator[tuple[FileChange, Mover]]:
        for change in changed:
            kind = kind_of(change.path)
            has_both = change.path in self._new and (change.path in self._old or (kind and kind.is_list))
            if kind and kind.move_back and has_both:
                try:
                    yield change, kind.move_back(ChangedFile(change.path, self._old, self._new))
                except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                    continue  # Not as its package manager writes it. Its packages stay in the list, not proved.

    def _relate(self) -> None:
        self.ties, self.dependents = [NONE] * len(self.moves), [NONE] * len(self.moves)
        for _, mover, packages in self._files:
            for name, number in packages.items():
                self.ties[number] |= _nearest(name, mover.ties, packages) - {number}
                for needed in _nearest(name, mover.needs, packages) - {number}:
                    self.dependents[needed] |= {number}

    def texts(self, back: Packages) -> dict[str, str]:
        """The changed dependency files, with these packages moved back."""
        texts = dict(self._new)
        for change, mover, packages in self._files:
            if names := {name for name, number in packages.items() if number in back}:
                texts[change.path] = mover.rewrite(names, texts)
        return {file.change.path: texts[file.change.path] for file in self._files}

    def commit(self, back: Packages, with_other_changes: bool = True) -> str:
        """The culprit or its parent itself, where it has the very same files."""
        texts, entries = self.texts(back), []
        for (old, new), _, _ in self._files:
            known = {self._old.get(new.path): old.blob, self._new[new.path]: new.blob}
            blob = known.get(texts[new.path]) or patches.write_blob(self._store, texts[new.path].encode())
            entries.append(new._replace(blob=blob))
        onto = self._culprit if with_other_changes else self._parent
        made = patches.commit_with(self._store, onto, entries, messages.SUBJECT)
        same = {history.tree_of(self._store, sha): sha for sha in (self._parent, self._culprit)}
        return same.get(history.tree_of(self._store, made), made)

    def versions(self, back: Packages) -> dict[str, dict[str, set[str]]]:
        """By file, then by package."""
        return {path: versions(path, text.encode()) or {} for path, text in self.texts(back).items()}


def move_of(bump: Bump) -> tuple[str, str | None, str | None]:
    return bump.package, bump.before, bump.after


def _scope(path: str, changed: Sequence[FileChange]) -> str:
    """The folder of the lock file that a manifest belongs to, as in a workspace."""
    locked = {posixpath.dirname(change.path) for change in changed if is_lock_file(change.path)}
    kind = kind_of(path)
    above = (folder for folder in folders(path) if folder in locked and not (kind and kind.is_list))
    return next(above, posixpath.dirname(path))


def _follows(bump: Bump, movers: dict[FileChange, Mover]) -> bool:
    return any(
        change.path == bump.path and bump.package in mover.followers for change, mover in movers.items()
    )


def _nearest(name: str, relation: Relation, packages: dict[str, int]) -> Packages:
    """The packages that `name` leads to, directly or by way of those that do not move by themselves."""
    seen, waiting = {name}, [name]
    for each in waiting:
        fresh = set(relation.get(each, ())) - seen
        seen |= fresh
        waiting += fresh - packages.keys()
    return Packages(packages[each] for each in seen if each in packages)
