"""What a package manager's file says of moving packages back in one changed file."""

from collections.abc import Callable, Collection, Mapping, Set
from types import MappingProxyType
from typing import NamedTuple

Texts = Mapping[str, str]  # Dependency files by their paths.
Relation = Mapping[str, Set[str]]  # Between packages, by their names.


class ChangedFile(NamedTuple):
    path: str
    parent: Texts
    culprit: Texts

    @property
    def old(self) -> str:
        return self.parent.get(self.path, "")

    @property
    def new(self) -> str:
        return self.culprit[self.path]


class Mover(NamedTuple):
    # The file with these packages moved back. It is given the others too; manifests are rewritten before locks.
    rewrite: Callable[[Set[str], Texts], str]
    followers: Collection[str] = ()  # They come and go with what needs them, or are the project's own.
    ties: Relation = MappingProxyType({})  # When a package moves back, these must too.
    needs: Relation = MappingProxyType({})  # What a package depends on, before or after.
