"""Finds the commits at which a number got worse, and confirms each with fresh runs.

A stretch whose ends differ is narrowed to two neighbours, which are compared afresh. What lies before and
after them is searched in the same way if it differs: to mend a wrong turn, when the step may have been taken
back, and for further steps. A change that melts away as its stretch shrinks is a creep, and names nobody.
"""

import contextlib
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean, median

from firstbad.model import Phase
from firstbad.search.numbers.halving import Halving, Stretch
from firstbad.search.numbers.sampler import (
    LARGE,
    LOOKS,
    RESOLUTION,
    SMALLEST,
    Comparison,
    OutOfRuns,
    Sampler,
    Unmeasurable,
)
from firstbad.search.numbers.statistics import Shift

LEAST_SHARE = 0.1  # Of its stretch's change, for a commit to count as a step.
NEIGHBOURHOOD = 6  # A step also stands out among this many commits,
LOCAL_SHARE = 0.4  # with this share of their change.
MAJOR_SHARE = 0.2  # Or, beside other steps, it has this share of the whole range's change for sure.
MAX_MISSES = 3  # Halvings that confirm nothing, for one benchmark.
MAX_STEPS = 12
SURPRISED_PAIRS = 12
LEAST_REST = 0.03  # Beside a proved step, a noisy change matters from `LEAST_SHARE` of the whole,
MOST_REST = 0.35  # but within these bounds.
PATIENCE = 3  # A further step may take this many times the runs of the first,
LEAST_PATIENCE = 150  # or this many runs.


@dataclass(frozen=True)
class LevelChange:
    proof: Comparison  # Of parent and culprit, or of the ends of a range.
    low: int  # Their positions on the line. Commits between them cannot be measured.
    high: int


@dataclass(frozen=True)
class _Rest:
    """What is left of a stretch on one side of the neighbours that it was narrowed to."""

    stretch: Stretch
    floor: float | None  # The least step that counted in that stretch, unless one was confirmed.


@dataclass(frozen=True)
class Rules:
    risk: float
    confirm: int
    threshold: float | None = None
    watch: Callable[[Stretch], None] = lambda stretch: None


class StepSearch:
    """One benchmark along one line. `found` is valid at any moment, should the search be stopped."""

    def __init__(self, sampler: Sampler, name: str, line: tuple[str, ...], rules: Rules) -> None:
        self._sampler, self._name, self._line, self._rules = sampler, name, line, rules
        self._halving = Halving(sampler, name, rules.watch)
        self._steps: list[LevelChange] = []
        self._whole_change = 0.0
        self._waiting: list[_Rest] = []
        self._misses = 0

    @property
    def found(self) -> list[LevelChange]:
        """The steps for the worse that no later step took back, oldest first."""
        steps = sorted(self._steps, key=lambda step: step.high)
        sizes = [step.proof.shift.size for step in steps]
        return [
            step
            for at, step in enumerate(steps)
            if all(sum(sizes[at:end]) > max(sizes[at] / 4, 0) for end in range(at + 1, len(steps) + 1))
        ]

    @property
    def has_culprit(self) -> bool:
        return any(step.high - step.low == 1 for step in self.found)

    @property
    def has_more(self) -> bool:
        """Whether `run_further` has anything to measure."""
        return self._next_rest(further=True) is not None

    @property
    def leaves_change(self) -> bool:
        """Whether a part that was not searched is plainly worse, and not only by the machine's drift."""
        parts = (self._sampler.seen_change(self._name, rest.stretch.ends) for rest in self._waiting)
        return any(max(RESOLUTION, 3.5 * seen.error) < seen.size < 2 * self._unexplained for seen in parts)

    def run(self, change: float) -> None:
        """Up to the first culprit that was not taken back."""
        self._whole_change = change
        whole = Stretch(self._line, 0, len(self._line) - 1, change)
        if self._rules.threshold is None:
            self._first_step(whole)
        else:
            self._crossing(whole, self._rules.threshold)

    def run_further(self) -> None:
        sampler = self._sampler
        patience, proved = max(PATIENCE * sampler.runs, LEAST_PATIENCE), None
        try:
            with contextlib.suppress(OutOfRuns):
                while rest := self._next_rest(further=True):
                    if proved != len(self._steps):
                        proved, sampler.most_runs = len(self._steps), sampler.runs + patience
                    self._search_rest(rest)
        finally:
            sampler.most_runs = math.inf
            self._waiting.clear()

    def _first_step(self, whole: Stretch) -> None:
        self._search(whole, max(LEAST_SHARE * abs(whole.change), SMALLEST))
        while rest := self._next_rest(further=False):
            self._search_rest(rest)

    def _next_rest(self, further: bool) -> _Rest | None:
        """The one that the runs so far make likeliest to hold a step. It asks for no run."""
        if self._misses >= MAX_MISSES or len(self._steps) >= MAX_STEPS:
            return None
        waiting = sorted(self._waiting, key=lambda rest: -self._seen(rest.stretch))
        for rest in waiting:
            if self._takes_back(rest.stretch, min(self._seen(rest.stretch), self._unexplained)):
                return rest
        if self.has_culprit and not further:
            return None
        return next((rest for rest in waiting if not self.found or self._may_matter(rest.stretch)), None)

    def _search_rest(self, rest: _Rest) -> None:
        self._waiting.remove(rest)
        sampler, stretch = self._sampler, rest.stretch
        least = self._least_rest if self.found else SMALLEST
        resolution = min(RESOLUTION, abs(stretch.change) / 2) if rest.floor else RESOLUTION
        if self.found and self._was_luck(stretch):
            return
        change = sampler.change(self._name, stretch.ends, max(resolution, least))
        is_wanted = change >= least or not self.found or self._takes_back(stretch, change)
        if is_wanted and abs(change) >= (rest.floor or SMALLEST):
            floor = rest.floor or max(LEAST_SHARE * abs(change), least / 2, SMALLEST)
            self._search(replace(stretch, change=change), floor)

    def _was_luck(self, stretch: Stretch) -> bool:
        """Beside a large step, a pair or two can show that the earlier runs only seemed to differ."""
        sampler, name = self._sampler, self._name
        if self._whole_change < 2 * LARGE or not sampler.noise(name):
            return False
        level, doubt = sampler.scale(name).level, min(1.5 * sampler.noise(name), self._whole_change / 10)
        for count in range(1, LOOKS[0] + 1):
            pairs = sampler.rounds(name, stretch.ends, count, Phase.SEARCH)
            change = fmean(level(after) - level(before) for before, after in pairs)
            too_small = change < max(self._least_rest, doubt) * (count - 1) / (LOOKS[0] - 1)
            if too_small and not self._takes_back(stretch, change):
                return True
        return False

    def _search(self, stretch: Stretch, floor: float) -> None:
        narrowed, confirmed = self._one_step(stretch, floor)
        self._misses += not confirmed
        for rest in (replace(stretch, high=narrowed.low), replace(stretch, low=narrowed.high)):
            if rest.high > rest.low:
                self._waiting.append(_Rest(rest, None if confirmed else floor))

    def _one_step(self, stretch: Stretch, floor: float) -> tuple[Stretch, bool]:
        # Far below the noise, no number of runs that we would spend could confirm a step.
        least = max(floor, min(self._sampler.noise(self._name), abs(stretch.change) / 2))
        turn = self._halving.toward_change if self._misses else self._halving.toward_level
        narrowed = self._halving.narrow(stretch, turn, least)
        if abs(narrowed.change) < least:
            return narrowed, False
        proof = self._confirm(narrowed, max(floor, abs(narrowed.change) / 2), floor)
        if proof.direction * stretch.change <= 0:
            return narrowed, False
        if not (self._is_major(proof) or self._stands_out(narrowed, proof.shift)):
            return narrowed, False
        self._steps.append(LevelChange(proof, narrowed.low, narrowed.high))
        return narrowed, True

    @property
    def _unexplained(self) -> float:
        """From paired runs, so it holds no drift. It does not say where on the line the change is."""
        return self._whole_change - sum(step.proof.shift.size for step in self._steps)

    @property
    def _least_rest(self) -> float:
        if not self._sampler.noise(self._name):
            return SMALLEST
        return min(max(LEAST_SHARE * self._whole_change, LEAST_REST), MOST_REST)

    def _seen(self, stretch: Stretch) -> float:
        return self._sampler.seen_change(self._name, stretch.ends).size

    def _may_matter(self, stretch: Stretch) -> bool:
        """It stands out from the noise, or is so much of the whole change that it must be looked at."""
        seen = self._sampler.seen_change(self._name, stretch.ends)
        return any(
            size >= max(self._least_rest, min(doubt, MAJOR_SHARE * self._whole_change))
            for size, doubt in ((seen.size, 2 * seen.error), (self._unexplained, 4 * seen.error))
        )

    def _takes_back(self, stretch: Stretch, change: float) -> bool:
        """Whether such a change would leave less than half of an earlier step."""
        return change < 0 and any(
            change + sum(each.proof.shift.size for each in self._steps if each.low >= step.low)
            < step.proof.shift.size / 2
            for step in self.found
            if step.high <= stretch.low
        )

    def _crossing(self, stretch: Stretch, limit: float) -> None:
        """The commit that takes the number past the limit, however small its own step."""
        halving = self._halving
        for _ in range(MAX_MISSES):
            narrowed = halving.narrow(stretch, halving.toward_limit(limit))
            proof = self._confirm(narrowed, abs(stretch.change) / 4, self._sampler.noise(self._name))
            if halving.is_past(proof.before, limit, Phase.SEARCH):
                stretch = replace(stretch, high=narrowed.low)
            elif not (halving.is_past(proof.after, limit, Phase.SEARCH)):
                stretch = replace(stretch, low=narrowed.high)
            elif proof.direction > 0:
                self._steps.append(LevelChange(proof, narrowed.low, narrowed.high))
                return
            else:
                break
            if stretch.high == stretch.low:
                break
        # The limit lies within the noise of one level. A step, if there is one, still shows.
        self._first_step(Stretch(self._line, 0, len(self._line) - 1, stretch.change))

    def _confirm(self, stretch: Stretch, resolution: float, smallest: float) -> Comparison:
        confirm = partial(confirm_step, self._sampler, self._name, stretch.ends)
        proof = confirm(self._rules, resolution, smallest)
        # A step far larger than what led to it may be a few wild runs that fell on one side.
        expected = min(abs(stretch.change), self._whole_change)
        if abs(proof.shift.size) > 2 * expected and self._sampler.noise(self._name):
            more = replace(self._rules, confirm=max(self._rules.confirm, SURPRISED_PAIRS))
            return confirm(more, resolution, smallest)
        return proof

    def _stands_out(self, step: Stretch, shift: Shift) -> bool:
        size = shift.size
        if abs(size) >= 1.5 * LOCAL_SHARE * self._whole_change:
            return True
        reach, last = NEIGHBOURHOOD * (step.high - step.low), len(step.line) - 1
        low = max(0, min(step.low - reach // 2, last - reach))
        around = replace(step, low=low, high=min(last, low + reach))
        try:
            change = self._sampler.change(self._name, around.ends, abs(size))
        except Unmeasurable:
            return True
        change -= sum(each.proof.shift.size for each in self._steps if low < each.high <= around.high)
        # Of several tries in a steep creep, one may measure high by luck.
        return LOCAL_SHARE * change * math.copysign(1, size) <= abs(size) - shift.margin(0.1)

    def _is_major(self, proof: Comparison) -> bool:
        """As a ratio and as an amount: the first commit of a steady creep from near zero doubles the number."""
        first, last = (median(self._sampler.values(self._name, self._line[end])) for end in (0, -1))
        amount = median(after - before for before, after in proof.values)
        return (
            len(self._line) > 2 * NEIGHBOURHOOD
            and proof.shift.size - proof.shift.margin(0.025) >= MAJOR_SHARE * self._whole_change
            and abs(amount) >= MAJOR_SHARE * abs(last - first)
        )


def confirm_step(
    sampler: Sampler, name: str, pair: tuple[str, str], rules: Rules, resolution: float, smallest: float
) -> Comparison:
    """Fresh pairs of runs, which no earlier choice has rested on."""
    first = max(rules.confirm, LOOKS[0] if sampler.noise(name) else 1)
    looks = [first, *(look for look in LOOKS if look > first)]
    risk = rules.risk / MAX_MISSES
    return sampler.compare(
        name,
        pair,
        Phase.CONFIRM,
        risk,
        resolution=resolution,
        looks=looks,
        smallest=smallest,
        trusts_exact=True,
    )
