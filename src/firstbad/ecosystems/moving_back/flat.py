"""Lock files of Python's kind, where an environment holds one version of a package."""

from collections.abc import Collection, Mapping, Set
from typing import Any, NamedTuple

from firstbad.ecosystems.moving_back.interface import Relation


class FlatLock(NamedTuple):
    versions: Mapping[str, Any]  # Whatever tells whether a package has moved.
    needs: Relation


class FlatPair:
    def __init__(self, old: FlatLock, new: FlatLock, direct: Collection[str]) -> None:
        self._old, self._new = old, new
        self._names = names = sorted({*old.versions, *new.versions})
        self.needs = {name: {*old.needs.get(name, ()), *new.needs.get(name, ())} for name in names}
        changed = {name for name in names if old.versions.get(name) != new.versions.get(name)}
        of_changed = {needed for name in changed for needed in self.needs[name]}
        of_others = {needed for name in names if name not in changed for needed in self.needs[name]}
        self.followers = ((old.versions.keys() ^ new.versions.keys()) & of_changed) - of_others - {*direct}

    def taken_from_old(self, back: Set[str]) -> dict[str, bool]:
        """Every package of the mixed lock, and whether its entry is the parent's."""
        chosen: dict[str, bool] = {}
        waiting = [
            name
            for name in self._names
            if name not in self.followers and name in (self._old if name in back else self._new).versions
        ]
        for name in waiting:
            if name not in chosen and name in self.needs:
                chosen[name] = name in self._old.versions and (name in back or name not in self._new.versions)
                waiting += (self._old if chosen[name] else self._new).needs.get(name, ())
        return dict(sorted(chosen.items()))
