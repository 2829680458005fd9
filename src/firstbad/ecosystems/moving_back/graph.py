"""Lock files in which a package may have several versions: JavaScript's and Cargo's."""

from collections.abc import Callable, Iterator, Mapping, Set
from typing import NamedTuple

from firstbad.ecosystems.moving_back import semver
from firstbad.ecosystems.moving_back.interface import Mover


class Requirement(NamedTuple):
    target: str  # The key of an entry in the same lock.
    range: str = ""  # Empty where the lock does not record it.
    descriptor: str = ""  # Yarn's: all requirements that share one get the same entry.
    is_peer: bool = False


class LockEntry(NamedTuple):
    name: str
    version: str
    requires: Mapping[str, Requirement]  # By name, with a space and more where a name comes twice.
    is_local: bool = False  # The project itself, or a member of its workspace.
    variant: str = ""  # Entries stand in for each other only when this is equal.


class EntryId(NamedTuple):
    is_old: bool
    key: str


Lock = Mapping[str, LockEntry]
Resolved = dict[str, tuple[EntryId, Requirement]]


class LockPair:
    """A parent's lock and its child's, from which locks with some packages moved back are made."""

    def __init__(self, old: Lock, new: Lock) -> None:
        self._locks = {True: old, False: new}
        self._named: dict[tuple[bool, str], list[str]] = {}
        self._described: dict[tuple[bool, str], Requirement] = {}
        for at, entry in self._entries():
            self._named.setdefault((at.is_old, entry.name), []).append(at.key)
            self._described |= {
                (at.is_old, it.descriptor): it for it in entry.requires.values() if it.descriptor
            }

    def __getitem__(self, at: EntryId) -> LockEntry:
        return self._locks[at.is_old][at.key]

    def _entries(self) -> Iterator[tuple[EntryId, LockEntry]]:
        for is_old, lock in self._locks.items():
            yield from ((EntryId(is_old, key), entry) for key, entry in lock.items())

    def mover(self, rewrite: Callable[[Set[str]], str]) -> Mover:
        needs: dict[str, set[str]] = {}
        ties: dict[str, set[str]] = {}
        direct, local = set[str](), set[str]()
        for at, entry in self._entries():
            names = {alias: self._locks[at.is_old][it.target].name for alias, it in entry.requires.items()}
            if entry.is_local:
                local.add(entry.name)
                direct.update(names.values())
                continue
            needs.setdefault(entry.name, set()).update(names.values())
            for alias, wanted in entry.requires.items():
                if self._in_other_lock(at, alias, wanted):
                    continue
                if not at.is_old:
                    ties.setdefault(names[alias], set()).add(entry.name)
                elif wanted.is_peer:  # Any other old version can be installed beside the new one.
                    ties.setdefault(entry.name, set()).add(names[alias])
        one_sided = {name for is_old, name in self._named if (not is_old, name) not in self._named}
        return Mover(lambda back, _: rewrite(back), local | (one_sided - direct), ties, needs)

    def walk(self, back: Set[str]) -> dict[EntryId, Resolved]:
        """The entries of the mixed lock, nearest to the project first, with what each requirement gets."""
        found: dict[EntryId, Resolved] = {}
        waiting = [at for at, entry in self._entries() if entry.is_local and not at.is_old]
        for at in waiting:
            if at not in found:
                found[at] = self._resolve(at, back)
                waiting += (target for target, _ in found[at].values())
        return found

    def _resolve(self, at: EntryId, back: Set[str]) -> Resolved:
        entry, before = self[at], self._locks[True].get(at.key)
        requires = {alias: (at, wanted) for alias, wanted in entry.requires.items()}
        if entry.is_local and before:  # As its manifest will have them.
            old = EntryId(True, at.key)
            requires = {alias: it for alias, it in requires.items() if alias.partition(" ")[0] not in back}
            requires |= {
                alias: (old, it) for alias, it in before.requires.items() if alias.partition(" ")[0] in back
            }
        return {
            alias: self._choose(owner, alias, wanted, back) for alias, (owner, wanted) in requires.items()
        }

    def _choose(
        self, at: EntryId, alias: str, wanted: Requirement, back: Set[str]
    ) -> tuple[EntryId, Requirement]:
        own = EntryId(at.is_old, wanted.target)
        if self[own].is_local and own.key in self._locks[False]:
            return EntryId(False, own.key), wanted
        as_in_manifest = self[at].is_local and at.key in self._locks[True]
        if (self[own].name in back) == at.is_old or as_in_manifest:
            return own, wanted
        other = self._in_other_lock(at, alias, wanted)
        return (EntryId(not at.is_old, other.target), other) if other else (own, wanted)

    def _in_other_lock(self, at: EntryId, alias: str, wanted: Requirement) -> Requirement | None:
        """What serves this requirement there, if anything does."""
        side, owner, target = not at.is_old, self[at], self._locks[at.is_old][wanted.target]
        lock = self._locks[side]
        if described := self._described.get((side, wanted.descriptor)):
            return described
        twins = sorted(self._named.get((side, owner.name), ()), key=lambda key: key != at.key)
        for twin in (lock[key] for key in twins):
            if twin.version == owner.version and alias in twin.requires and not owner.is_local:
                return twin.requires[alias]

        def serves(entry: LockEntry) -> bool:
            fits = semver.satisfies(entry.version, wanted.range) if wanted.range else None
            fits = semver.compatible(entry.version, target.version) if fits is None else fits
            return entry.variant == target.variant and (fits or entry.version == target.version)

        keys = [key for key in self._named.get((side, target.name), ()) if serves(lock[key])]
        keys.sort(key=lambda key: (lock[key].version == target.version, semver.numbers(lock[key].version)))
        return wanted._replace(target=keys[-1]) if keys else None
