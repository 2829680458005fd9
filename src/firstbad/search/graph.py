"""The commits between good and bad. A parent that is no key is an ancestor of good."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise


class Graph:
    def __init__(self, parents: Mapping[str, tuple[str, ...]]) -> None:
        self.parents = parents

    @classmethod
    def of_line(cls, line: Sequence[str]) -> "Graph":
        return cls({child: (parent,) for parent, child in pairwise(line)})

    def reaches(self, good: str) -> bool:
        """Whether good is an ancestor of the range."""
        return any(good in parents for parents in reversed(list(self.parents.values())))

    def line(self, good: str, bad: str) -> tuple[str, ...]:
        """A path from good to bad that leaves the first parents only where it must."""
        path = [bad]
        while parents := self.parents.get(path[-1]):
            path.append(parents[0])
        return tuple(reversed(path)) if path[-1] == good else self._through_merges(good, bad)

    def _through_merges(self, good: str, bad: str) -> tuple[str, ...]:
        child_of: dict[str, str] = {}
        waiting = [(bad, "")]
        while good not in child_of:
            if not waiting:
                raise ValueError(good, bad)
            sha, child = waiting.pop()
            if sha not in child_of:
                child_of[sha] = child
                waiting.extend((parent, sha) for parent in reversed(self.parents.get(sha, ())))
        path = [good]
        while path[-1] != bad:
            path.append(child_of[path[-1]])
        return tuple(path)

    def side(self, main_parent: str, side_parent: str) -> tuple[str, ...]:
        """The line of a merged branch, from the commit that it grew from. Empty when it has its own root."""
        shared = self.ancestors([main_parent])
        path = [side_parent]
        while path[-1] in self.parents and path[-1] not in shared:
            if not self.parents[path[-1]]:
                return ()
            path.append(self.parents[path[-1]][0])
        return tuple(reversed(path))

    def ancestors(self, tips: Iterable[str]) -> set[str]:
        """The commits of the range that these have, themselves included."""
        found: set[str] = set()
        waiting = list(tips)
        while waiting:
            sha = waiting.pop()
            if sha in self.parents and sha not in found:
                found.add(sha)
                waiting.extend(self.parents[sha])
        return found

    def between(self, passing: Iterable[str], failing: str) -> tuple[str, ...]:
        """What the failing commit has and no passing one does, parents before children."""
        done = self.ancestors(passing)
        order = []
        waiting = [(failing, False)]
        while waiting:
            sha, expanded = waiting.pop()
            if expanded:
                order.append(sha)
            elif sha in self.parents and sha not in done:
                done.add(sha)
                waiting.append((sha, True))
                waiting.extend((parent, False) for parent in reversed(self.parents[sha]))
        return tuple(order)
