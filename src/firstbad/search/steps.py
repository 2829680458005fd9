"""Finds every commit at which a number got worse, and confirms each with fresh runs.

A stretch whose ends differ is narrowed to two neighbours, which are compared afresh. Then what lies before
and after them is compared, and searched in the same way if it differs. That finds further steps, and
also mends a wrong turn. A change that melts away as its stretch shrinks is a creep, and names nobody.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from statistics import median

from firstbad.model import Phase
from firstbad.search.asking import merged_lines
from firstbad.search.graph import Graph
from firstbad.search.steps_bench import LOOKS, RESOLUTION, SMALLEST, Asking, Bench, Comparison, Unmeasurable
from firstbad.search.steps_descent import Descent, Stretch

LEAST_SHARE = 0.1  # Of its stretch's change, for a commit to count as a step.
NEIGHBOURHOOD = 6  # A step also stands out among this many commits,
LOCAL_SHARE = 0.4  # with this share of their change.
MAJOR_SHARE = 0.2  # Or, beside other steps, it has this share of the whole range's change for sure.
MAX_MISSES = 3  # Descents that confirm nothing, for one benchmark.
MAX_STEPS = 12


@dataclass(frozen=True)
class Found:
    proof: Comparison  # Of parent and culprit, or of the ends of a range.
    place: tuple[int, ...]  # Its position on the main line, then on each merged branch.
    hidden: tuple[str, ...] = ()  # The candidates, when untestable commits hide the culprit.
    merge: str | None = None
    only_together: bool = False  # A merge whose branch alone shows no change.


@dataclass(frozen=True)
class Rules:
    risk: float
    confirm: int
    threshold: float | None = None
    watch: Callable[[Stretch], None] = lambda stretch: None


class StepSearch:
    """One benchmark along one line. `found` is valid at any moment, should the search be stopped."""

    def __init__(self, bench: Bench, name: str, line: tuple[str, ...], graph: Graph, rules: Rules) -> None:
        self._graph = graph
        self._bench, self._name, self._line, self._rules = bench, name, line, rules
        self._descent = Descent(bench, name, rules.watch)
        self._steps: list[Found] = []
        self._whole_change = 0.0

    @property
    def found(self) -> list[Found]:
        """The steps for the worse that no later step took back, oldest first."""
        steps = sorted(self._steps, key=lambda step: step.place)
        sizes = [step.proof.shift.size for step in steps]
        return [
            step
            for at, step in enumerate(steps)
            if all(sum(sizes[at:end]) > max(sizes[at] / 4, 0) for end in range(at + 1, len(steps) + 1))
        ]

    def run(self, change: float) -> Asking[None]:
        self._whole_change = change
        whole = Stretch(self._line, 0, len(self._line) - 1, change)
        if self._rules.threshold is None:
            yield from self._every_step(whole)
        else:
            yield from self._crossing(whole, self._rules.threshold)

    def _every_step(self, whole: Stretch) -> Asking[None]:
        """Depth first: what is left of a stretch is only measured when its turn comes."""
        waiting: list[tuple[Stretch, float | None]] = [(whole, None)]
        misses = 0
        while waiting and misses < MAX_MISSES and len(self._steps) < MAX_STEPS:
            stretch, inherited = waiting.pop()
            if stretch is not whole:
                resolution = min(RESOLUTION, abs(stretch.change) / 2) if inherited else RESOLUTION
                change = yield from self._change(stretch, resolution)
                if abs(change) < (inherited or SMALLEST):
                    continue
                stretch = replace(stretch, change=change)
            floor = inherited or max(LEAST_SHARE * abs(stretch.change), SMALLEST)
            narrowed, confirmed = yield from self._one_step(stretch, floor)
            misses += not confirmed
            for rest in (replace(stretch, low=narrowed.high), replace(stretch, high=narrowed.low)):
                if rest.high > rest.low:
                    waiting.append((rest, None if confirmed else floor))

    def _one_step(self, stretch: Stretch, floor: float) -> Asking[tuple[Stretch, bool]]:
        # Far below the noise, no number of runs that we would spend could confirm a step.
        least = max(floor, min(self._bench.noise(self._name), abs(stretch.change) / 2))
        narrowed = yield from self._descent.narrow(stretch, self._descent.toward_change, least)
        if abs(narrowed.change) < least:
            return narrowed, False
        proof = yield from self._confirm(narrowed, max(floor, abs(narrowed.change) / 2), floor)
        if proof.direction * stretch.change <= 0:
            return narrowed, False
        if not (yield from self._stands_out(narrowed, proof.shift.size)) and not self._is_major(proof):
            return narrowed, False
        yield from self._record(narrowed, proof)
        return narrowed, True

    def _crossing(self, stretch: Stretch, limit: float) -> Asking[None]:
        """The commit that takes the number past the limit, however small its own step."""
        descent = self._descent
        for _ in range(MAX_MISSES):
            narrowed = yield from descent.narrow(stretch, descent.toward_limit(limit))
            proof = yield from self._confirm(narrowed, abs(stretch.change) / 4, self._bench.noise(self._name))
            if (yield from descent.is_past(proof.before, limit, Phase.SEARCH)):
                stretch = replace(stretch, high=narrowed.low)
            elif not (yield from descent.is_past(proof.after, limit, Phase.SEARCH)):
                stretch = replace(stretch, low=narrowed.high)
            elif proof.direction > 0:
                yield from self._record(narrowed, proof)
                return
            else:
                break
            if stretch.high == stretch.low:
                break
        # The limit lies within the noise of one level. A step, if there is one, still shows.
        yield from self._every_step(Stretch(self._line, 0, len(self._line) - 1, stretch.change))

    def _change(self, stretch: Stretch, resolution: float = RESOLUTION) -> Asking[float]:
        """From end to end; 0 when none shows."""
        bench, name = self._bench, self._name
        known = [bench.values(name, sha) for sha in stretch.ends]
        if all(known) and not bench.noise(name):
            return bench.scale(name).level(known[1][0]) - bench.scale(name).level(known[0][0])
        resolution = max(resolution, bench.noise(name))  # A smaller step could not be confirmed anyway.
        seen = yield from bench.compare(name, stretch.ends, Phase.SEARCH, 0.03, resolution=resolution)
        return seen.shift.size if seen.direction else 0.0

    def _confirm(self, stretch: Stretch, resolution: float, smallest: float) -> Asking[Comparison]:
        first = max(self._rules.confirm, LOOKS[0] if self._bench.noise(self._name) else 1)
        looks = [first, *(look for look in LOOKS if look > first)]
        return (
            yield from self._bench.compare(
                self._name,
                stretch.ends,
                Phase.CONFIRM,
                self._rules.risk / MAX_MISSES,
                resolution=resolution,
                looks=looks,
                smallest=smallest,
            )
        )

    def _stands_out(self, step: Stretch, size: float) -> Asking[bool]:
        if abs(size) >= 1.5 * LOCAL_SHARE * self._whole_change:
            return True
        reach, last = NEIGHBOURHOOD * (step.high - step.low), len(step.line) - 1
        low = max(0, min(step.low - reach // 2, last - reach))
        around = replace(step, low=low, high=min(last, low + reach))
        try:
            change = yield from self._change(around, abs(size))
        except Unmeasurable:
            return True
        change -= sum(each.proof.shift.size for each in self._steps if low < each.place[0] <= around.high)
        return change / size <= 1 / LOCAL_SHARE

    def _is_major(self, proof: Comparison) -> bool:
        """As a ratio and as an amount: the first commit of a steady creep from near zero doubles the number."""
        first, last = (median(self._bench.values(self._name, self._line[end])) for end in (0, -1))
        amount = median(after - before for before, after in proof.values)
        return (
            len(self._line) > 2 * NEIGHBOURHOOD
            and proof.shift.size - proof.shift.margin(0.025) >= MAJOR_SHARE * self._whole_change
            and abs(amount) >= MAJOR_SHARE * abs(last - first)
        )

    def _record(self, step: Stretch, proof: Comparison) -> Asking[None]:
        hidden = step.line[step.low + 1 : step.high + 1] if step.high - step.low > 1 else ()
        found = Found(proof, (step.high,), hidden)
        self._steps.append(found)
        if hidden or proof.direction < 0:
            return
        # First parents first, then into the merge. When nothing is confirmed there, the merge stands.
        branches = merged_lines(self._graph, proof.after, proof.before)
        changed = False
        for branch in branches:
            inner = StepSearch(
                self._bench, self._name, branch, self._graph, replace(self._rules, threshold=None)
            )
            try:
                change = yield from self._change(Stretch(branch, 0, len(branch) - 1, 0.0))
                changed = changed or change > 0
                if change >= proof.shift.size / 2:
                    yield from inner.run(change)
            except Unmeasurable:
                changed = True
            if deeper := [each for each in inner.found if not each.hidden]:
                self._steps[-1:] = [
                    replace(each, place=(step.high, *each.place), merge=proof.after) for each in deeper
                ]
                return
        self._steps[-1] = replace(found, only_together=bool(branches) and not changed)
