"""Finds the packages at fault by moving sets of them back. It knows them only as numbers."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from firstbad.model import Outcome

Packages = frozenset[int]
NONE = Packages()
MOST_SKIPS = 12  # In a row. Five packages that cannot be moved apart take about as many to show it.
MOST_GUESSES = 8
MOST_TOGETHER = 4


class PackageRunsSpent(Exception):
    """`left` holds the fault, if it is known at all."""

    def __init__(self, left: Packages = NONE) -> None:
        self.left = left


class Attempt(NamedTuple):
    outcome: Outcome
    clashing: Packages = NONE  # Those that a failed install complained of. They only steer.


class PackageFlip(NamedTuple):
    """Two sets of packages moved back, with which the check was seen to fail and to pass."""

    failing: Packages
    passing: Packages

    @property
    def packages(self) -> Packages:
        return self.passing - self.failing


class PackageSearch:
    """`attempt` runs the check with some packages moved back. With none, it is known to fail.

    When a package moves back, its `ties` must too. Its `dependents` may have to.
    """

    def __init__(
        self, ties: Sequence[Packages], dependents: Sequence[Packages], attempt: Callable[[Packages], Attempt]
    ) -> None:
        self.all = Packages(range(len(ties)))
        self._ties, self._dependents, self.attempt = ties, dependents, attempt
        self._order = _dependents_first([one | other for one, other in zip(ties, dependents, strict=True)])
        self._seen = {NONE: Outcome.FAIL}
        self._clashes: list[Packages] = []
        self._most_runs = 20 + 6 * math.ceil(math.log2(len(ties)))

    def outcome(self, back: Packages) -> Outcome:
        if back not in self._seen:
            if len(self._seen) > self._most_runs:
                raise PackageRunsSpent
            self._seen[back], clashing = self.attempt(back)
            if clashing & back and clashing - back:
                self._clashes.append(clashing)
        return self._seen[back]

    def cure(self, passing: Packages) -> list[PackageFlip]:
        """A flip for each package that must move back. There are several when each breaks the check alone."""
        flips, cure = [], NONE
        while self.outcome(cure) is not Outcome.PASS:
            flips.append(flip := self._narrow(PackageFlip(cure, passing)))
            passing, wanted = flip.passing, cure | flip.packages
            # The fewer that are moved back beside it, the more the proof says.
            tries = (
                _reached(wanted, self._ties),
                self._with_clashing(wanted, passing),
                self._with_clashing(_reached(wanted, self._dependents) & passing, passing),
            )
            cure = next((back for back in tries if self.outcome(back) is not Outcome.SKIP), passing)
        cure = self._fewer_beside(NONE.union(*(flip.packages for flip in flips)), cure)
        needed = []
        for flip in flips:
            without = cure - flip.packages
            outcome = self.outcome(without) if _reached(without, self._ties) == without else Outcome.SKIP
            if outcome is Outcome.PASS:
                return self.cure(without)
            needed.append(PackageFlip(without, cure) if outcome is Outcome.FAIL else flip)
        return sorted(needed, key=lambda flip: min(flip.packages))

    def _fewer_beside(self, guilty: Packages, cure: Packages) -> Packages:
        """Halves the packages that were moved back only so that the guilty ones would install."""
        while len(others := sorted(cure - _reached(guilty, self._ties))) > 1:
            halves = (others[: len(others) // 2], others[len(others) // 2 :])
            fewer = (back for half in halves if (back := _reached(guilty.union(half), self._ties)) < cure)
            if not (passing := next((back for back in fewer if self.outcome(back) is Outcome.PASS), NONE)):
                break
            cure = passing
        return cure

    def partners(self, flip: PackageFlip) -> list[PackageFlip]:
        """Packages without whose new release this one does no harm."""
        found = [flip]
        try:
            while len(found) < MOST_TOGETHER:
                named = NONE.union(*(each.packages for each in found))
                needs = {it for it in self.all if _reached({it}, self._dependents) & named}
                tries = (self._without(named, self.all), self._without(named | needs, self.all))
                rest = next((back for back in tries if self.outcome(back) is not Outcome.SKIP), NONE)
                if self.outcome(rest) is Outcome.FAIL or len(flips := self.cure(rest)) > 1:
                    break
                found += flips
        except PackageRunsSpent:
            pass  # What was found stands by itself.
        return found[1:]

    def any_passing(self, first: Iterable[Packages]) -> Packages:
        """For a culprit whose other changes need some of its new packages. Empty if none is found."""
        singles = [_reached({it}, self._ties) for it in self._order]
        halves = (
            []
            if len(singles) <= MOST_GUESSES
            else [*self._between(PackageFlip(NONE, self.all), halves_only=True)]
        )
        tries = [back for it in first for back in (it, self._without(it, self.all))]
        unseen = [back for back in dict.fromkeys([*tries, *halves, *singles]) if back not in self._seen]
        return next(
            (back for back in unseen[: len(tries) + MOST_GUESSES] if self.outcome(back) is Outcome.PASS), NONE
        )

    def _narrow(self, flip: PackageFlip) -> PackageFlip:
        while True:
            runs_before = len(self._seen)
            for back in self._between(flip):
                if len(self._seen) - runs_before >= MOST_SKIPS:
                    raise PackageRunsSpent(flip.packages)
                outcome = self.outcome(back)
                if outcome is not Outcome.SKIP:
                    flip = (
                        PackageFlip(back, flip.passing)
                        if outcome is Outcome.FAIL
                        else PackageFlip(flip.failing, back)
                    )
                    break
            else:
                return flip

    def _between(self, flip: PackageFlip, halves_only: bool = False) -> Iterator[Packages]:
        """The most telling first. Each skip may show a clash, which the next ones then avoid."""
        failing, passing = flip
        left = [it for it in self._order if it in flip.packages]
        middle = len(left) // 2
        cuts = [failing.union(left[:middle]), failing.union(left[middle:])]
        if not halves_only:
            cuts += (failing.union(left[:size]) for size in _spread(len(left)))
            cuts += (back for it in left for back in (failing | {it}, self._without({it}, passing)))

        def tries() -> Iterator[Packages]:
            for cut in cuts:
                for _ in range(3):
                    yield self._with_clashing(cut, passing)
                    split = (clash for clash in self._clashes if clash - cut)
                    yield failing | self._without(NONE.union(*split), cut)
            yield from (_reached(cut, self._ties) for cut in cuts)

        return (back for back in tries() if failing < back < passing)

    def _with_clashing(self, back: Packages, within: Packages) -> Packages:
        back = _reached(back, self._ties)
        while more := NONE.union(*(clash for clash in self._clashes if clash & back)) & within - back:
            back = _reached(back | more, self._ties)
        return back

    def _without(self, forward: Iterable[int], back: Packages) -> Packages:
        """The most of `back` that can be moved back while these stay new."""
        back = back.difference(forward)
        while held := {it for it in back if not self._ties[it] <= back}:
            back -= held
        return back


def _reached(start: Iterable[int], relation: Sequence[Packages]) -> Packages:
    found = set(start)
    waiting = list(found)
    for package in waiting:
        waiting += relation[package] - found
        found |= relation[package]
    return Packages(found)


def _dependents_first(dependents: Sequence[Packages]) -> list[int]:
    """An old release mostly accepts new dependencies, so the packages up to any place can move back together."""
    order, entered = [], set()
    stack = [(package, False) for package in reversed(range(len(dependents)))]
    while stack:
        package, is_ready = stack.pop()
        if is_ready:
            order.append(package)
        elif package not in entered:
            entered.add(package)
            stack += [
                (package, True),
                *((other, False) for other in sorted(dependents[package], reverse=True)),
            ]
    return order


def _spread(count: int) -> Iterator[int]:
    """1 to count - 1: the middle, then the quarters, and so on."""
    spans = [(0, count)]
    for low, high in spans:
        if high - low > 1:
            yield (middle := (low + high) // 2)
            spans += [(low, middle), (middle, high)]
