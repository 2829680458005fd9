"""Narrows a stretch in which a number changed down to two neighbouring commits."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

from firstbad.model import Phase
from firstbad.search.numbers.sampler import Sampler, Unmeasurable
from firstbad.search.numbers.statistics import typical

MAX_ROUNDS = 12  # For one turn. A wrong turn costs runs but no wrong name, as the confirmation fails.
SURE = 5.5  # The log odds at which a turn is taken.


@dataclass(frozen=True)
class Stretch:
    line: tuple[str, ...]
    low: int
    high: int
    change: float  # In levels, from `low` to `high`.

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
            if not sigma or (sure and (as_expected or count >= 6)):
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
            # Noise that is wild is slow more often than fast, so one run alone decides only without noise.
            if not sigma or (len(values) > 1 and gap * math.sqrt(len(values)) > 3.5 * sigma):
                sides = {value > limit for value in values}
                if len(sides) == 1 or len(values) > 2:
                    break
        return scale.sign * (median(values) - limit) > 0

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
