"""Finds every commit at which a number got worse, and confirms each with fresh runs.

A stretch whose ends differ is narrowed to two neighbours, which are compared afresh. Then what lies before
and after them is compared, and searched in the same way if it differs. That finds further steps, and
also mends a wrong turn. A change that melts away as its stretch shrinks is a creep, and names nobody.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from statistics import median

from firstbad.model import Phase
from firstbad.search.numbers.halving import Halving, Stretch
from firstbad.search.numbers.sampler import (
    LOOKS,
    RESOLUTION,
    SMALLEST,
    Comparison,
    Sampler,
    Unmeasurable,
)

LEAST_SHARE = 0.1  # Of its stretch's change, for a commit to count as a step.
NEIGHBOURHOOD = 6  # A step also stands out among this many commits,
LOCAL_SHARE = 0.4  # with this share of their change.
MAJOR_SHARE = 0.2  # Or, beside other steps, it has this share of the whole range's change for sure.
MAX_MISSES = 3  # Halvings that confirm nothing, for one benchmark.
MAX_STEPS = 12


@dataclass(frozen=True)
class LevelChange:
    proof: Comparison  # Of parent and culprit, or of the ends of a range.
    low: int  # Their positions on the line. Commits between them cannot be measured.
    high: int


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

    def run(self, change: float) -> None:
        self._whole_change = change
        whole = Stretch(self._line, 0, len(self._line) - 1, change)
        if self._rules.threshold is None:
            self._every_step(whole)
        else:
            self._crossing(whole, self._rules.threshold)

    def _every_step(self, whole: Stretch) -> None:
        """Depth first: what is left of a stretch is only measured when its turn comes."""
        waiting: list[tuple[Stretch, float | None]] = [(whole, None)]
        misses = 0
        while waiting and misses < MAX_MISSES and len(self._steps) < MAX_STEPS:
            stretch, inherited = waiting.pop()
            if stretch is not whole:
                resolution = min(RESOLUTION, abs(stretch.change) / 2) if inherited else RESOLUTION
                change = self._sampler.change(self._name, stretch.ends, resolution)
                if abs(change) < (inherited or SMALLEST):
                    continue
                stretch = replace(stretch, change=change)
            floor = inherited or max(LEAST_SHARE * abs(stretch.change), SMALLEST)
            narrowed, confirmed = self._one_step(stretch, floor)
            misses += not confirmed
            for rest in (replace(stretch, low=narrowed.high), replace(stretch, high=narrowed.low)):
                if rest.high > rest.low:
                    waiting.append((rest, None if confirmed else floor))

    def _one_step(self, stretch: Stretch, floor: float) -> tuple[Stretch, bool]:
        # Far below the noise, no number of runs that we would spend could confirm a step.
        least = max(floor, min(self._sampler.noise(self._name), abs(stretch.change) / 2))
        narrowed = self._halving.narrow(stretch, self._halving.toward_change, least)
        if abs(narrowed.change) < least:
            return narrowed, False
        proof = self._confirm(narrowed, max(floor, abs(narrowed.change) / 2), floor)
        if proof.direction * stretch.change <= 0:
            return narrowed, False
        if not (self._stands_out(narrowed, proof.shift.size)) and not self._is_major(proof):
            return narrowed, False
        self._steps.append(LevelChange(proof, narrowed.low, narrowed.high))
        return narrowed, True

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
        self._every_step(Stretch(self._line, 0, len(self._line) - 1, stretch.change))

    def _confirm(self, stretch: Stretch, resolution: float, smallest: float) -> Comparison:
        return confirm_step(self._sampler, self._name, stretch.ends, self._rules, resolution, smallest)

    def _stands_out(self, step: Stretch, size: float) -> bool:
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
        return change / size <= 1 / LOCAL_SHARE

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
        name, pair, Phase.CONFIRM, risk, resolution=resolution, looks=looks, smallest=smallest
    )
