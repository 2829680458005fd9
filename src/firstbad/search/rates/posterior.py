"""Where on a line did an intermittent failure begin? Both failure rates are unknown.

Commits are numbered 0 (good) to n (bad). Hypothesis k, for k in 1..n, says that commits before k fail at
a rate p and the others at a higher rate q. One more hypothesis, "no culprit", gives all commits one rate.
With f failures and s passes before k, and F and S from k on, the likelihood is

    L(k, p, q) = p^f (1-p)^s q^F (1-q)^S

and the posterior is that times the prior, with the rates summed over a grid. The counts only change at
commits that have run, so all k between two of those form one *stretch* and share a likelihood. A step
therefore costs stretches × grid, whatever n is.

The next run is the one whose outcome Y says most about the culprit K:

    I(Y; K) = H(Σ_k P(k) r_k) - Σ_k P(k) H(r_k)

where H is the binary entropy, and r_k, the chance that the run fails under k, is E[q | k] when the commit
is k or later and E[p | k] otherwise.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from firstbad.result import Tally

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

NO_CULPRIT = 0.2  # Its prior.
LEAST_ODDS_RATIO = 3  # A smaller rise of the failure rate counts as none.
NEVER = 1e-4  # Stands for a rate of 0, so that one freak run cannot rule a commit out for good.
FAMILIAR = 1.03  # A commit that has run is installed already, so it wins a close call.
NEARLY_AS_GOOD = 0.7
QUANTILES = np.linspace(0.02, 0.98, 33)
NOTHING = Tally(0, 0)


def _grid() -> tuple[Floats, Floats, Floats, Floats, Floats]:
    """Pairs of rates with their log prior, then single rates with theirs."""
    inner = 1 / (1 + np.exp(-np.linspace(-4.8, 3.6, 22)))  # From 0.8% to 97%, evenly in log odds.
    rates = np.concatenate(([NEVER], inner, [1 - NEVER]))

    def prior(alpha: float, beta: float, never: float, always: float) -> Floats:
        """A beta distribution, whose density in log odds is r^α (1-r)^β, and a share for each extreme."""
        weight = inner**alpha * (1 - inner) ** beta
        return np.concatenate(([never], (1 - never - always) * weight / weight.sum(), [always]))

    # A test that was kept used to fail seldom or never. After the change, any rate is as likely as another.
    before, after = prior(0.5, 4.5, never=0.3, always=0), prior(1, 1, never=0, always=0.25)
    odds = rates / (1 - rates)
    joint = np.outer(before, after) * (odds[None, :] >= LEAST_ODDS_RATIO * odds[:, None])
    rows, columns = np.nonzero(joint)
    pair_prior = np.log(joint[rows, columns] / joint.sum() * (1 - NO_CULPRIT))
    single = prior(0.5, 0.5, never=0.1, always=0.1)
    return rates[rows], rates[columns], pair_prior, rates, np.log(single * NO_CULPRIT)


_P, _Q, _PAIR_PRIOR, _R, _SINGLE_PRIOR = _grid()
_PAIR_LOGS = np.log([_P, 1 - _P, _Q, 1 - _Q])
_SINGLE_LOGS = np.log([_R, 1 - _R])


@dataclass(frozen=True)
class LineCounts:
    last: int  # n, the bad end.
    tallies: Mapping[int, Tally]
    untestable: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Suspects:
    """The culprit is after `low` and no later than `high`, and nothing between them can be tested."""

    low: int
    high: int
    chance: float


class Posterior:
    def __init__(self, counts: LineCounts) -> None:
        self.counts = counts
        marks = sorted({0, counts.last, *counts.tallies})
        self._marks: Ints = np.array(marks)  # Stretch i is the hypotheses marks[i] < k <= marks[i + 1].
        runs = np.array([_pair(counts.tallies.get(mark, NOTHING)) for mark in marks], dtype=float)
        total = runs.sum(axis=0)
        before = runs.cumsum(axis=0)[:-1]
        pairs = np.hstack((before, total - before)) @ _PAIR_LOGS + _PAIR_PRIOR
        singles = total @ _SINGLE_LOGS + _SINGLE_PRIOR
        top = max(pairs.max(), singles.max())
        # The floor keeps a hopeless stretch from dividing by zero, and the arithmetic from slow underflow.
        pairs, singles = np.exp(np.maximum(pairs - top, -200)), np.exp(np.maximum(singles - top, -200))
        each = pairs.sum(axis=1)
        mass = each * np.diff(self._marks) / counts.last
        whole = mass.sum() + singles.sum()
        self._mass: Floats = mass / whole
        self._p: Floats = pairs @ _P / each
        self._q: Floats = pairs @ _Q / each
        self._rate = float(singles @ _R / singles.sum())
        self.no_culprit = float(singles.sum() / whole)

    def likeliest(self) -> Suspects:
        each = self._mass / np.diff(self._marks)
        stretch = int(each.argmax())
        high = int(self._marks[stretch + 1])
        best = Suspects(high - 1, high, float(each[stretch]))
        if not self.counts.untestable:
            return best
        blind = np.array(sorted(self.counts.untestable))
        lows = blind[np.diff(blind, prepend=-2) > 1] - 1
        highs = blind[np.diff(blind, append=blind[-1] + 2) > 1] + 1
        chances = self._up_to(highs, self._mass) - self._up_to(lows, self._mass)
        pick = int(chances.argmax())
        if chances[pick] < best.chance:
            return best
        return Suspects(int(lows[pick]), int(highs[pick]), float(chances[pick]))

    def span(self, share: float) -> tuple[int, int]:
        """`low` and `high` that hold this share of the chance, given that there is a culprit."""
        low, high = self._quantiles(np.array([(1 - share) / 2, (1 + share) / 2]))
        return min(int(low), self.counts.last - 1), max(int(np.ceil(high)), int(low) + 1)

    def best_probes(self, width: int) -> list[int]:
        """Runs made together cannot learn from each other, so they spread over the nearly as good."""
        near = self._quantiles(QUANTILES).astype(np.int64)
        choices = [self._marks, near, near + 1]
        blind = np.array(sorted(self.counts.untestable), dtype=np.int64)
        if blind.size:
            known = np.union1d(self._marks, blind)
            choices += [(known[:-1] + known[1:]) // 2]
        at = np.setdiff1d(np.concatenate(choices).clip(0, self.counts.last), blind)
        gain = self._gain(at)
        gain[np.isin(at, self._marks)] *= FAMILIAR
        if blind.size:  # Untestable commits come in stretches, so their neighbours are a poor bet.
            gain *= np.interp(at, known, np.where(np.isin(known, blind), 0.02, 1.0))
        near_best = at[gain >= NEARLY_AS_GOOD * gain.max()] if gain.max() > 0 else at
        others = near_best[(np.arange(width - 1) * 2 + 1) * len(near_best) // max(2 * width - 2, 1)]
        return [int(at[gain.argmax()]), *map(int, others)]

    def _gain(self, at: Ints) -> Floats:
        def expected(before: Floats, after: Floats, without: float) -> Floats:
            switched = self._up_to(at, self._mass * (after - before))
            return switched + float(self._mass @ before) + self.no_culprit * without

        fails = expected(self._p, self._q, self._rate)
        doubt = expected(_entropy(self._p), _entropy(self._q), float(_entropy(np.array([self._rate]))[0]))
        return _entropy(fails) - doubt

    def _up_to(self, at: Ints, per_stretch: Floats) -> Floats:
        """The sum over hypotheses k <= at, which grows evenly inside a stretch."""
        return np.interp(at, self._marks, np.concatenate(([0.0], per_stretch.cumsum())))

    def _quantiles(self, shares: Floats) -> Floats:
        rising = np.concatenate(([0.0], self._mass.cumsum()))
        places: Floats = np.interp(shares * rising[-1], rising, self._marks)
        return places


def _pair(tally: Tally) -> tuple[int, int]:
    return tally.failures, tally.runs - tally.failures


def _entropy(rate: Floats) -> Floats:
    bits: Floats = -rate * np.log2(rate) - (1 - rate) * np.log2(1 - rate)
    return bits
