"""Narrows a stretch in which a number changed down to two neighbouring commits."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

from firstbad.model import Phase
from firstbad.search.numbers.sampler import LARGE, Sampler, Unmeasurable
from firstbad.search.numbers.statistics import typical

MAX_ROUNDS = 12  # For one turn. A wrong turn costs runs but no wrong name, as the confirmation fails.
SURE = 5.5  # The log odds at which a turn is taken.
MAX_ALONE = 4  # Runs of a commit by itself, before its ends are measured beside it.
CLEAR = 2.5  # Times the noise. A smaller change is always measured beside its ends.
FAR = 6  # Times the noise. One run tells levels apart that are this far from each other.
LEVEL_DOUBT = 0.3  # The variance of a level that earlier runs gave, as a share of one run's.


@dataclass(frozen=True)
class Stretch:
    line: tuple[str, ...]
    low: int
    high: int
    change: float  # In levels, from `low` to `high`.
    level: float | None = None  # Of `low`, as the machine runs now. None: as the ends' latest runs show it.

    @property
    def ends(self) -> tuple[str, str]:
        return self.line[self.low], self.line[self.high]


Turn = Callable[[Stretch, int], Stretch]


class Halving:
    def __init__(self, sampler: Sampler, name: str, watch: Callable[[Stretch], None]) -> None:
        self._sampler, self._name, self._watch = sampler, name, watch
        self._blind: set[str] = set()

    def narrow(self, stretch: Stretch, turn: Turn, floor: float = 0.0) -> Stretch:
        """Ends when nothing inside can be measured, or when the change has shrunk below `floor`."""
        while abs(stretch.change) >= floor:
            self._watch(stretch)
            at = self._middle(stretch)
            if at is None:
                break
            try:
                stretch = turn(stretch, at)
            except Unmeasurable as error:
                if error.sha != stretch.line[at]:
                    raise
                self._blind.add(error.sha)
        return stretch

    def toward_level(self, stretch: Stretch, at: int) -> Stretch:
        """Measure the middle alone, until it is plainly at the level of one end.

        At a distance d from halfway between the two, with variance v, the log odds are Δd / v. Each run also
        corrects the levels, which so follow a drifting machine.
        """
        sampler, name = self._sampler, self._name
        sign, change = math.copysign(1, stretch.change), abs(stretch.change)
        level = self._level_of(stretch)
        for count in range(1, MAX_ALONE + 1):
            sigma = sampler.noise(name)
            if not sigma or change < CLEAR * sigma:
                break
            runs = sampler.rounds(name, (stretch.line[at],), count, Phase.SEARCH)
            rises = [sign * (sampler.scale(name).level(value) - level) for (value,) in runs]
            rise, variance = typical(rises), sigma**2 * (1 / count + LEVEL_DOUBT)
            is_past = rise > change / 2
            half = replace(stretch, high=at) if is_past else replace(stretch, low=at)
            surprise = rise - change * is_past
            # A wild run, or a commit's first with cold caches, is worse more often than better.
            may_be_wild = count == 1 and is_past == (sign > 0) and sampler.wildest(name) > change / 3
            if may_be_wild or (count == 2 and abs(rises[0] - rises[1]) > max(change / 3, 3 * sigma)):
                continue
            if abs(surprise) <= max(2.5 * math.sqrt(variance), change / 4):
                if change * abs(rise - change / 2) >= SURE * variance:
                    return replace(half, level=level + sign * surprise * count / (count + 2))
            elif count > 1 and self._is_far(change):  # A third level, so there are several steps.
                if is_past:
                    return replace(half, change=sign * rise, level=level)
                return replace(half, change=sign * (change - rise), level=level + sign * rise)
        return self.toward_change(replace(stretch, level=None), at)

    def has_step(self, pair: tuple[str, str], size: float) -> bool:
        """Whether the second commit is worse than the first by about this much, rather than not at all."""
        sampler, name = self._sampler, self._name
        if self._is_far(size) and sampler.wildest(name) <= size / 3:
            for sha in reversed(pair):
                sampler.exact(name, sha)
            change = sampler.seen_change(name, pair).size
            if abs(change - size / 2) >= size / 4:
                return change > size / 2
        level = sampler.scale(name).level
        for count in range(1 if size >= LARGE else 2, MAX_ALONE + 1) if sampler.noise(name) else ():
            pairs = sampler.rounds(name, pair, count, Phase.SEARCH)
            tilt = typical(level(after) - level(before) for before, after in pairs) - size / 2
            # One wild run can turn a pair, but hardly all the runs of both commits.
            agrees = tilt * (sampler.seen_change(name, pair).size - size / 2) > 0
            odds = count * size * min(abs(tilt), size / 2) / (2 * sampler.noise(name) ** 2)
            if agrees and abs(tilt) >= size / 4 and odds >= SURE:
                return tilt > 0
        return sampler.change(name, pair, size / 2) >= size / 2

    def toward_change(self, stretch: Stretch, at: int) -> Stretch:
        """Measure low, middle and high together, and keep the half that holds more of the change Δ.

        The tilt, (middle - low) - (high - middle), is +Δ or -Δ for a single step, with variance 6σ². After
        n rounds with a typical tilt t, the log odds between the two are 2nΔ|t| / 6σ².
        """
        sign, change = math.copysign(1, stretch.change), abs(stretch.change)
        shas = (stretch.line[stretch.low], stretch.line[at], stretch.line[stretch.high])
        for count in range(1, MAX_ROUNDS + 1):
            rounds = self._levels(shas, count)
            left = sign * typical(middle - low for low, middle, _ in rounds)
            right = sign * typical(high - middle for _, middle, high in rounds)
            sigma = self._sampler.noise(self._name)
            doubt = 3 * sigma * math.sqrt(2 / count)
            as_expected = abs(max(left, right) - change) <= doubt and abs(min(left, right)) <= doubt
            sure = 2 * count * change * min(abs(left - right), change) >= SURE * 6 * sigma**2
            # In the first rounds, a surprise may be no more than outliers.
            if not sigma or (sure and (as_expected or count >= (3 if self._is_far(change) else 6))):
                break
        kept = sign * ((3 * change + max(left, right)) / 4 if as_expected else max(left, right, 0.0))
        return (
            replace(stretch, high=at, change=kept) if left >= right else replace(stretch, low=at, change=kept)
        )

    def toward_limit(self, limit: float) -> Turn:
        def turn(stretch: Stretch, at: int) -> Stretch:
            past = self.is_past(stretch.line[at], limit, Phase.SEARCH)
            return replace(stretch, high=at) if past else replace(stretch, low=at)

        return turn

    def is_past(self, sha: str, limit: float, phase: Phase) -> bool:
        """Sample until the commit's median is clearly on one side of the limit."""
        scale = self._sampler.scale(self._name)
        for count in range(1, MAX_ROUNDS + 4):
            if len(self._sampler.values(self._name, sha)) < count:
                self._sampler.rounds(self._name, (sha,), self._sampler.taken((sha,), phase) + 1, phase)
            values = self._sampler.values(self._name, sha)
            sigma = self._sampler.noise(self._name)
            gap = abs(scale.level(median(values)) - scale.level(limit))
            # Some runs are wild, so one alone decides only from far away.
            may_decide = len(values) > 1 or (
                self._is_far(gap) and self._sampler.wildest(self._name) < gap / 2
            )
            if not sigma or (may_decide and gap * math.sqrt(len(values)) > 3.5 * sigma):
                sides = {value > limit for value in values}
                if len(sides) == 1 or len(values) > 2:
                    break
        return scale.sign * (median(values) - limit) > 0

    def _is_far(self, change: float) -> bool:
        return change >= max(LARGE, FAR * self._sampler.noise(self._name))

    def _level_of(self, stretch: Stretch) -> float:
        if stretch.level is not None:
            return stretch.level
        low, high = (self._sampler.levels(self._name, sha) for sha in stretch.ends)
        return typical([*low[-3:], *(level - stretch.change for level in high[-3:])])

    def _levels(self, shas: tuple[str, ...], count: int) -> list[list[float]]:
        sampler, name = self._sampler, self._name
        rounds: Sequence[Sequence[float]]
        if sampler.noise(name):
            rounds = sampler.rounds(name, shas, count, Phase.SEARCH)
        else:
            rounds = [[sampler.exact(name, sha) for sha in shas]]
        return [[sampler.scale(name).level(value) for value in row] for row in rounds]

    def _middle(self, stretch: Stretch) -> int | None:
        """The middle of the widest gap. One between two untestable commits is likely more of the same."""
        inside = range(stretch.low + 1, stretch.high)
        blind = [at for at in inside if stretch.line[at] in self._blind] if self._blind else []
        gaps = [(a, b) for a, b in pairwise([stretch.low, *blind, stretch.high]) if b - a > 1]
        if not gaps:
            return None
        low, high = max(gaps, key=lambda g: (g[0] == stretch.low or g[1] == stretch.high, g[1] - g[0]))
        return (low + high) // 2
