"""Finds few parts of a change that still fail. Every set that it keeps was seen to fail.

The parts are put in a line, each after those that it needs, and the line is bisected like a history. The last
part of the shortest failing stretch is kept, and so on until the kept ones fail alone. This is the binary
reduction of Kalhauge and Palsberg.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import combinations
from typing import NamedTuple

from firstbad.model import Outcome

Parts = frozenset[int]
Pairs = Sequence[tuple[int, int]]  # The first of each needs the second.

FEW = 3  # So few parts are simply taken out one by one.
MOST_TAKEN_OUT = 20  # Of more parts than this, only the likeliest are.
LIKELIEST = 6
SKIPS_BEFORE_FILES = 3  # After so many sets that do not run, whole files are tried.
MOST_SKIPS = 24  # After so many, bisecting ends.


class Needs(NamedTuple):
    """Guesses at which parts cannot run without which."""

    by_name: Pairs = ()
    same_statement: Pairs = ()
    same_file: Pairs = ()


class _GaveUp(Exception):
    pass


class Reduction:
    """`trial` answers FAIL for the same failure, PASS, or SKIP for a set that is broken in some other way.

    Parts are numbered from the likeliest. `best` is good to use after an exception too.
    """

    def __init__(
        self,
        count: int,
        trial: Callable[[Parts], Outcome],
        needs: Needs | None = None,
        likely: Iterable[int] = (),
    ) -> None:
        self.best = frozenset(range(count))
        self.finished = False
        self.most_trials = 12 + 8 * math.ceil(math.log2(count))
        self._trial, self._needs, self._likely = trial, needs or Needs(), frozenset(likely)
        self._seen = {frozenset[int](): Outcome.PASS, self.best: Outcome.FAIL}

    @property
    def proved(self) -> Parts:
        """The parts of `best` that were seen to turn a pass into the failure, with nothing else changed."""
        passing = [parts for parts, outcome in self._seen.items() if outcome is Outcome.PASS]
        return frozenset(
            part for part in self.best if any(self._seen.get(it | {part}) is Outcome.FAIL for it in passing)
        )

    def run(self) -> None:
        by_name, same_statement, same_file = self._needs
        in_statements = (*by_name, *same_statement)
        with suppress(_GaveUp):
            guess = _with_needs(self._likely, _within(self.best, in_statements))
            if len(self.best) > FEW and 2 * len(guess) <= len(self.best):
                self._fails(guess)
            if not self._bisect(in_statements, SKIPS_BEFORE_FILES):
                self._bisect((*by_name, *same_file))
                self._bisect(in_statements)
            for needs in (by_name, ()):
                self._bisect(needs)
            if len(self.best) > MOST_TAKEN_OUT:
                for part in sorted(self.best)[:LIKELIEST]:
                    self._fails(self.best - {part})
                return
            while any(self._fails(smaller) for smaller in self._smaller()):
                pass
            self.finished = True

    def _bisect(self, pairs: Pairs, most_skips: int = MOST_SKIPS) -> bool:
        """False when it led nowhere. It leaves some trials for taking the likeliest parts out."""
        if len(self.best) <= FEW or self.proved == self.best:
            return True
        needs = _within(self.best, pairs)
        line, kept = _in_line(self.best, needs), frozenset[int]()
        patience = 2 * math.ceil(math.log2(len(self.best))) + 2
        size, since = len(self.best), len(self._seen)
        while line and not self._fails(kept):
            low, high = 0, len(line)
            while high - low > 1:
                if len(self.best) < size:
                    size, since = len(self.best), len(self._seen)
                skips = sum(outcome is Outcome.SKIP for outcome in self._seen.values())
                out_of_trials = len(self._seen) + LIKELIEST >= self.most_trials
                if out_of_trials or skips >= most_skips or len(self._seen) - since >= patience:
                    return False
                middle = (low + high) // 2
                tried = kept.union(*line[:middle])
                low, high = (low, middle) if self._fails(tried) else (middle, high)
            kept |= _with_needs(line[low], needs)
            line = [parts for parts in line[:low] if not parts <= kept]
        self._fails(kept)
        return True

    def _smaller(self) -> Iterable[Parts]:
        """Harmless parts that need each other, such as a new name and its uses, can only leave together."""
        best = self.best
        # A part that was needed in a larger set most likely still is, so those go last.
        needed = self._needed()
        yield from (best - {part} for part in sorted(best, key=lambda part: (part in needed, part)))
        bound = [part for part in sorted(best) if self._seen[best - {part}] is Outcome.SKIP]
        for size in (len(bound), *range(2, len(bound) if len(bound) <= FEW + 1 else 0)):
            yield from (best.difference(group) for group in combinations(bound, size) if group)

    def _needed(self) -> set[int]:
        failing = [parts for parts, outcome in self._seen.items() if outcome is Outcome.FAIL]
        return {part for part in self.best for it in failing if part in it and it - {part} in self._seen}

    def _fails(self, parts: Parts) -> bool:
        if parts not in self._seen:
            if len(self._seen) - 2 >= self.most_trials:
                raise _GaveUp
            self._seen[parts] = self._trial(parts)
        if self._seen[parts] is Outcome.FAIL and len(parts) <= len(self.best):
            self.best = parts
        return self._seen[parts] is Outcome.FAIL


def _within(parts: Parts, pairs: Pairs) -> dict[int, set[int]]:
    needs: dict[int, set[int]] = {part: set() for part in parts}
    for part, needed in pairs:
        if part in parts and needed in parts:
            needs[part].add(needed)
    return needs


def _with_needs(parts: Iterable[int], needs: dict[int, set[int]]) -> Parts:
    found = frontier = set(parts)
    while frontier := {needed for part in frontier for needed in needs[part]} - found:
        found |= frontier
    return frozenset(found)


def _in_line(parts: Parts, needs: dict[int, set[int]]) -> list[Parts]:
    """The likeliest first, but each after what it needs. Parts that need each other share a place."""
    whole = {part: _with_needs([part], needs) for part in parts}
    places: dict[Parts, set[int]] = {}
    placed: set[int] = set()
    for likeliest in sorted(parts):
        for part in sorted(whole[likeliest] - placed, key=lambda part: (len(whole[part]), part)):
            places.setdefault(whole[part], set()).add(part)
            placed.add(part)
    return [frozenset(place) for place in places.values()]
