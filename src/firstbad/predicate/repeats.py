"""How often the predicate runs the check at one commit."""

import math
from dataclasses import dataclass
from itertools import accumulate

from firstbad.result import Odds

MAX_RUNS = 500
RISK = 0.005


@dataclass(frozen=True)
class Repeats:
    runs: int = 1  # For a number, the runs that the median is taken of.
    allowed_failures: int = 0


def repeats_for(odds: Odds) -> Repeats:
    """The fewest runs, and the failures allowed in them, that tell the culprit's rate from its parent's."""
    before = odds.parent.failures / odds.parent.runs
    after = odds.culprit.failures / (odds.culprit.runs + 2)  # Shrunk, as it is known from few runs.
    after = max(after, (before + odds.culprit.failures / odds.culprit.runs) / 2)
    runs = 1
    while True:
        at_most = zip(_at_most(runs, before), _at_most(runs, after), strict=True)
        risk, allowed = min((max(1 - good, bad), count) for count, (good, bad) in enumerate(at_most))
        if risk <= RISK or runs == MAX_RUNS:
            return Repeats(runs, allowed)
        runs = min(math.ceil(runs * 1.15), MAX_RUNS)


def _at_most(runs: int, rate: float) -> list[float]:
    """The binomial distribution's running sum."""
    return list(accumulate(math.comb(runs, n) * rate**n * (1 - rate) ** (runs - n) for n in range(runs + 1)))
