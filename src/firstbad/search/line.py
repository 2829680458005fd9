"""Bisection of one line of commits whose first passes and whose last fails."""

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from firstbad.model import Outcome

GUESS_ALLOWANCE = 2  # The runs that a wrong guess may cost.

Outcomes = Mapping[str, Outcome]


@dataclass(frozen=True)
class Probe:
    """Test these next, oldest first. The check flips between `line[low]` and `line[high]`."""

    shas: tuple[str, ...]
    line: tuple[str, ...]
    low: int
    high: int
    decisive: bool = False  # No confirmation will look at this verdict again, so it must be fresh.


@dataclass(frozen=True)
class Flip:
    passing: str
    failing: str
    candidates: tuple[str, ...] = ()  # Only when untestable commits hide which of them is the culprit.
    merge: str | None = None  # The outermost merge that was entered on the way,
    branch: tuple[str, ...] = ()  # and the line that it brought in.
    together: bool = False  # The failing commit is a merge whose parents all pass.


class Line:
    """`weights[i]` is how likely `shas[i]` is to be the culprit; only their ratios matter."""

    def __init__(self, shas: Sequence[str], weights: Sequence[float] | None = None) -> None:
        self.shas = tuple(shas)
        self._position = {sha: index for index, sha in enumerate(self.shas)}
        self._mass = list(accumulate(weights)) if weights else None

    def bounds(self, outcomes: Outcomes) -> tuple[int, int]:
        """The last pass and the first failure after it. An earlier failure was mended since."""
        known = self._inner(outcomes)
        low = max((index for index, outcome in known.items() if outcome is Outcome.PASS), default=0)
        failures = (index for index, outcome in known.items() if outcome is Outcome.FAIL and index > low)
        return low, min(failures, default=len(self.shas) - 1)

    def choose(self, outcomes: Outcomes, width: int = 1) -> tuple[str, ...]:
        """Up to `width` commits to test next; none when nothing between the bounds is left to test."""
        low, high = self.bounds(outcomes)
        known = self._inner(outcomes)
        skipped = sorted(index for index in known if low < index < high)
        if skipped:
            picks = _around(low, high, skipped, width)
        elif width == 1:
            picks = [self._guess(low, high, runs_made=len(known))] if high - low > 1 else []
        else:
            guesses = [] if known else self._favourite(low, high)[: width - 1]
            picks = [*guesses, *_evenly(low, high, width - len(guesses))]
        return tuple(self.shas[index] for index in sorted(set(picks)))

    def _inner(self, outcomes: Outcomes) -> dict[int, Outcome]:
        placed = ((self._position.get(sha, 0), outcome) for sha, outcome in outcomes.items())
        return {index: outcome for index, outcome in placed if 0 < index < len(self.shas) - 1}

    def _guess(self, low: int, high: int, runs_made: int) -> int:
        """Halve the weight, but leave no side too long to finish within the allowance."""
        middle = (low + high) // 2
        mass = self._mass
        runs_left = runs_needed(len(self.shas) - 1) + GUESS_ALLOWANCE - runs_made - 1
        if mass is None or runs_left < 0 or high - low > 2 ** (runs_left + 1):
            return middle
        half = (mass[low] + mass[high]) / 2
        above = bisect_left(mass, half, low + 1, high)
        best = min((above - 1, above), key=lambda index: abs(mass[index] - half))
        longest = 1 << runs_left
        return min(max(best, low + 1, high - longest), high - 1, low + longest)

    def _favourite(self, low: int, high: int) -> list[int]:
        """A commit that holds much of the weight, and its parent."""
        mass = self._mass
        if mass is None:
            return []
        likeliest = max(range(low + 1, high + 1), key=lambda index: mass[index] - mass[index - 1])
        if mass[likeliest] - mass[likeliest - 1] < (mass[high] - mass[low]) / 2:
            return []
        return [index for index in (likeliest, likeliest - 1) if low < index < high]


def runs_needed(suspects: int, width: int = 1) -> int:
    """Rounds of `width` runs that narrow this many suspects to one."""
    rounds = 0
    while suspects > 1:
        suspects = math.ceil(suspects / (width + 1))
        rounds += 1
    return rounds


def _evenly(low: int, high: int, count: int) -> list[int]:
    spread = (low + (high - low) * share // (count + 1) for share in range(1, count + 1))
    return [index for index in spread if low < index < high]


def _around(low: int, high: int, skipped: list[int], count: int) -> list[int]:
    """Untestable commits come in stretches, so a gap between two of them is the last place to look."""
    fences = [low, *skipped, high]

    def promise(gap: tuple[int, int]) -> tuple[bool, int]:
        return gap[0] == low or gap[1] == high, gap[1] - gap[0]

    picks: list[int] = []
    while len(picks) < count:
        gaps = [gap for gap in pairwise(sorted(fences + picks)) if gap[1] - gap[0] > 1]
        if not gaps:
            break
        picks.append(sum(max(gaps, key=promise)) // 2)
    return picks
