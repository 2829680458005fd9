"""Finds few parts of a change that still fail, by halving. Every set that it keeps was seen to fail."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations

from firstbad.model import Outcome

Parts = frozenset[int]


class _OutOfTrials(Exception):
    pass


class Reduction:
    """`trial` answers FAIL for the same failure, PASS, or SKIP for a set that is broken in some other way.

    One part at fault among h takes at most 2 log2 h trials. `best` is good to use after an exception too.
    """

    def __init__(self, count: int, trial: Callable[[Parts], Outcome]) -> None:
        self.best = frozenset(range(count))
        self.finished = False
        self.most_trials = 12 + 8 * math.ceil(math.log2(count))
        self._trial = trial
        self._seen = {frozenset[int](): Outcome.PASS, self.best: Outcome.FAIL}

    def run(self) -> None:
        try:
            self._halve(frozenset(), sorted(self.best))
            while any(self._fails(smaller) for smaller in self._smaller()):
                pass
        except _OutOfTrials:
            return
        self.finished = True

    def _halve(self, kept: Parts, parts: Sequence[int]) -> Parts:
        """Those of `parts` that are needed, given that they fail together with `kept`."""
        if len(parts) == 1:
            return frozenset(parts)
        first, second = parts[: len(parts) // 2], parts[len(parts) // 2 :]
        for half in (first, second):
            if self._fails(kept.union(half)):
                return self._halve(kept, half)
        needed = self._halve(kept.union(second), first)
        return needed | self._halve(kept | needed, second)

    def _smaller(self) -> Iterable[Parts]:
        """Harmless parts that need each other, such as a new name and its uses, can only leave together."""
        best = self.best
        yield from (best - {part} for part in sorted(best))
        bound = [part for part in sorted(best) if self._seen[best - {part}] is Outcome.SKIP]
        for size in (len(bound), *range(2, len(bound))):
            yield from (best.difference(group) for group in combinations(bound, size) if group)

    def _fails(self, parts: Parts) -> bool:
        if parts not in self._seen:
            if len(self._seen) - 2 >= self.most_trials:
                raise _OutOfTrials
            self._seen[parts] = self._trial(parts)
        if self._seen[parts] is Outcome.FAIL and len(parts) <= len(self.best):
            self.best = parts
        return self._seen[parts] is Outcome.FAIL
