"""Estimates from few measurements, some of which are wild.

Two commits are measured in pairs, back to back, and only the difference within each pair is used: the
machine's speed at that moment cancels. The differences are summed up by their 20% trimmed mean. With g
values cut from each side of n, and s the standard deviation after winsorising (pulling those values in
to the nearest kept one), Tukey and McLaughlin's standard error is

    s √(n (n - 1) / (h (h - 1))) / √n,  with h = n - 2g kept values and h - 1 degrees of freedom.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from scipy.special import stdtrit


@dataclass(frozen=True)
class Scale:
    """Maps a number to a level, where more is worse and a difference of 0.01 is about 1%."""

    sign: int
    unit: float | None  # None: logarithms. Otherwise numbers reach zero, and are divided by this.

    @classmethod
    def fitting(cls, good: Sequence[float], bad: Sequence[float], higher_is_better: bool) -> "Scale":
        sign = -1 if higher_is_better else 1
        if min(*good, *bad) > 0:
            return cls(sign, None)
        return cls(sign, max(map(abs, good)) or max(map(abs, bad)) or 1.0)

    def level(self, value: float) -> float:
        if self.unit is None:
            return self.sign * math.log(max(value, 1e-100))
        return self.sign * max(-1e100, min(value / self.unit, 1e100))

    def fraction(self, difference: float) -> float:
        """A difference of levels, as the change of the number itself."""
        signed = self.sign * difference
        return math.expm1(min(signed, 200)) if self.unit is None else signed


@dataclass(frozen=True)
class Shift:
    size: float
    error: float
    freedom: int

    @classmethod
    def of(cls, differences: Sequence[float], sigma: float = 0.0, trust: int = 0) -> "Shift":
        """`sigma` is one run's noise as learned so far, and is worth `trust` degrees of freedom.

        It is pooled with the differences' own spread, and keeps a few that agree by luck from looking exact.
        """
        ordered, count = sorted(differences), len(differences)
        cut = count // 5
        kept = ordered[cut : count - cut]
        pulled_in = [kept[0]] * cut + kept + [kept[-1]] * cut
        centre = fmean(pulled_in)
        squares = sum((value - centre) ** 2 for value in pulled_in)
        freedom = max(len(kept) - 1, 1)
        learned = 2.3 * sigma**2 / count  # A difference has 2σ², and trimming costs 15% more.
        variance = (squares / len(kept) + trust * learned) / (freedom + trust)
        return cls(fmean(kept), math.sqrt(max(variance, learned / 2)), freedom + trust)

    @classmethod
    def between(cls, before: Sequence[float], after: Sequence[float], sigma: float, trust: int) -> "Shift":
        """Student's two-sample estimate. It has more degrees of freedom, and drift or a wild run widens it."""
        sides = [(side, fmean(side)) for side in (before, after)]
        squares = sum((value - mean) ** 2 for side, mean in sides for value in side)
        freedom = max(len(before) + len(after) - 2, 1) + trust
        variance = max((squares + trust * sigma**2) / freedom, sigma**2 / 2)
        error = math.sqrt(variance * (1 / len(before) + 1 / len(after)))
        return cls(fmean(after) - fmean(before), error, freedom)

    def margin(self, risk: float) -> float:
        """The truth is further than this from `size`, on one given side, with chance `risk`."""
        return -float(stdtrit(self.freedom, risk)) * self.error if self.error else 0.0


def typical(values: Iterable[float]) -> float:
    """A mean that ignores one wild value in three."""
    ordered = sorted(values)
    cut = len(ordered) // 3
    return fmean(ordered[cut : len(ordered) - cut])


def noise(series: Iterable[Sequence[float]]) -> float:
    """One run's standard deviation, from the gaps between a commit's successive runs, which ignore drift.

    The mean gap between two normal values is 2σ/√π. The widest third of the gaps is pulled in, against
    outliers, which loses about 22% of that.
    """
    gaps = sorted(abs(later - earlier) for levels in series for earlier, later in pairwise(levels))
    if not gaps:
        return 0.0
    widest = gaps[len(gaps) * 2 // 3] or gaps[-1]
    return fmean(min(gap, widest) for gap in gaps) * math.sqrt(math.pi) / 2 / 0.78
