"""Finds few parts of a change that still fail. Every set that it keeps was seen to fail.

The parts are put in a line, each after those that it needs, and the line is bisected like a history. The last
part of the shortest failing stretch is kept, and so on until the kept ones fail alone. This is the binary
reduction of Kalhauge and Palsberg. Where many parts only run together, it works from the other side: it takes
the likeliest back out, and keeps the least difference between a set that passes and one that fails.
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
MANY = 40  # Of more parts than this, a short list is out of reach where sets keep breaking.
# Sets that do not run, since runs last ruled out a quarter of the parts.
SKIPS_BEFORE_FILES = 3  # After so many, whole files are tried.
SKIPS_ONCE_LOCATED = 6  # Bisecting among many ends, once one place in the line has made the difference.


class Needs(NamedTuple):
    """Guesses at which parts cannot run without which."""

    by_name: Pairs = ()
    same_statement: Pairs = ()
    same_file: Pairs = ()


class _GaveUp(Exception):
    pass


class Reduction:
    """`trial` answers FAIL for the same failure, PASS, or SKIP for a set that is broken in some other way.

    Parts are numbered from the likeliest. `best` is good to use after an exception too. A set may pass merely
    because it lacks one of the `tests`, which narrows nothing down.
    """

    def __init__(
        self,
        count: int,
        trial: Callable[[Parts], Outcome],
        needs: Needs | None = None,
        likely: Iterable[int] = (),
        tests: Iterable[int] = (),
    ) -> None:
        self.best = frozenset(range(count))
        self.finished = False
        halvings = math.ceil(math.log2(count))
        self.most_trials = 12 + 8 * halvings
        self.most_skips = 2 * halvings + 4  # Enough to find two parts that need each other unforeseen.
        self._trial, self._needs, self._likely = trial, needs or Needs(), frozenset(likely)
        self._tests = frozenset(tests)
        self._seen = {frozenset[int](): Outcome.PASS, self.best: Outcome.FAIL}
        self._difference = self.best  # The least between a set that passes and a larger one that fails.
        self._progress, self._skips, self._located = (count, count), 0, False

    @property
    def proved(self) -> Parts:
        """The parts of `best` that were seen to turn a pass into the failure, with nothing else changed."""
        passing = [parts for parts, outcome in self._seen.items() if outcome is Outcome.PASS]
        return frozenset(
            part for part in self.best if any(self._seen.get(it | {part}) is Outcome.FAIL for it in passing)
        )

    @property
    def decisive(self) -> Parts:
        """The fewest parts of `best` that together were seen to turn a pass into the failure."""
        return self._difference if self._difference <= self.best else self.best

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
                self._take_out_likeliest()
                return
            while any(self._fails(smaller) for smaller in self._smaller()):
                pass
            self.finished = True

    def _bisect(self, pairs: Pairs, most_skips: int = 0) -> bool:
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
                out_of_trials = len(self._seen) + LIKELIEST >= self.most_trials
                is_enough = self._located and size > MANY
                in_vain = self._skips >= (
                    most_skips or (SKIPS_ONCE_LOCATED if is_enough else self.most_skips)
                )
                if out_of_trials or in_vain or len(self._seen) - since >= patience:
                    return False
                middle = (low + high) // 2
                tried = kept.union(*line[:middle])
                low, high = (low, middle) if self._fails(tried) else (middle, high)
            self._located |= self._difference <= line[low] < self.best
            kept |= _with_needs(line[low], needs)
            line = [parts for parts in line[:low] if not parts <= kept]
        self._fails(kept)
        return True

    def _take_out_likeliest(self) -> None:
        """Each alone. Failing that, with the rest of its function, and then of its file."""
        if not self._difference <= self.best:
            self._fails(self.best - self._difference)
        for pairs, most in (((), LIKELIEST), (self._needs.same_statement, FEW), (self._needs.same_file, FEW)):
            ties, among = _within(frozenset().union(*self._seen), pairs), self.decisive
            pieces = dict.fromkeys(_with_needs([part], ties) & among for part in sorted(among))
            for piece in list(pieces)[:most]:
                if len(piece) < len(self.decisive):
                    self._fails(self.best - piece)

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
            self._learn(parts, self._trial(parts))
        if self._seen[parts] is Outcome.FAIL and len(parts) <= len(self.best):
            self.best = parts
        return self._seen[parts] is Outcome.FAIL

    def _learn(self, parts: Parts, outcome: Outcome) -> None:
        self._seen[parts] = outcome
        if outcome is Outcome.SKIP:
            self._skips += 1
            return
        for other, its_outcome in self._seen.items():
            passing, failing = (parts, other) if outcome is Outcome.PASS else (other, parts)
            differ = its_outcome not in (outcome, Outcome.SKIP) and passing < failing
            if differ and self._tests.isdisjoint(failing - passing):
                self._difference = min(failing - passing, self._difference, key=len)
        sizes = len(parts if outcome is Outcome.FAIL else self.best), len(self._difference)
        if any(4 * now <= 3 * then for now, then in zip(sizes, self._progress, strict=True)):
            self._progress, self._skips = (min(sizes[0], len(self.best)), sizes[1]), 0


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
