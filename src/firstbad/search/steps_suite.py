"""The search over all the benchmarks that a command reports: which moved, and at which commits."""

from collections.abc import Iterable
from dataclasses import replace

from firstbad.model import Phase
from firstbad.search.graph import Graph
from firstbad.search.steps import Found, Rules, StepSearch
from firstbad.search.steps_bench import LOOKS, SMALLEST, Asking, Bench, Comparison, Unmeasurable
from firstbad.search.steps_descent import Descent

MAX_SEARCHES = 10  # Benchmarks that get a search of their own. One that moved at a known culprit needs none.
EXPLAINED = 0.75  # The share of a benchmark's change that known culprits must account for.


class Suite:
    def __init__(self, rules: Rules, higher_is_better: bool = False) -> None:
        self.bench = Bench(higher_is_better)
        self.ends: dict[str, Comparison] = {}
        self.moved: list[str] = []  # For the worse; the clearest change first.
        self.past_at_good: list[str] = []  # Of the threshold.
        self.unsearched: list[str] = []
        self._rules = rules
        self._searches: list[StepSearch] = []
        self._shared: list[Found] = []

    @property
    def found(self) -> list[Found]:
        steps = [step for search in self._searches for step in search.found]
        return sorted([*steps, *self._shared], key=lambda step: step.place)

    def compare_ends(self, good: str, bad: str) -> Asking[None]:
        """Fills `ends` and `moved`. Raises `Unmeasurable` for an end that gives none of bad's numbers."""
        bench, pair = self.bench, (good, bad)
        rounds = yield from bench.fill(pair, LOOKS[0], Phase.ANCHOR)
        names = [name for name in rounds[0][1] if bench.values(name, good)]
        if not names:
            raise Unmeasurable(good)
        self.ends, self.moved, self.past_at_good = {}, [], []
        # Bonferroni: each benchmark gets its share of the risk of a false alarm.
        risk = self._rules.risk / len(names)
        smallest = SMALLEST if self._rules.threshold is None else 0.0
        for name in names:
            bench.fit(name, good, bad)
            looks = LOOKS if self._rules.threshold is None else LOOKS[:1]
            try:
                self.ends[name] = yield from bench.compare(
                    name, pair, Phase.ANCHOR, risk, looks=looks, smallest=smallest
                )
            except Unmeasurable:
                continue
            if (yield from self._got_worse(self.ends[name])):
                self.moved.append(name)
        if not self.ends:
            raise Unmeasurable(good)
        self.moved.sort(key=lambda name: -self.ends[name].shift.size / (bench.noise(name) + SMALLEST))

    def _got_worse(self, ends: Comparison) -> Asking[bool]:
        limit = self._rules.threshold
        if limit is None:
            return ends.direction > 0
        descent = Descent(self.bench, ends.name, self._rules.watch)
        if not (yield from descent.is_past(ends.after, limit, Phase.ANCHOR)):
            return False
        if (yield from descent.is_past(ends.before, limit, Phase.ANCHOR)):
            self.past_at_good.append(ends.name)
            return False
        return True

    def search(self, line: tuple[str, ...], graph: Graph) -> Asking[None]:
        for name in list(self.moved):
            change = max(self.ends[name].shift.size, 1e-12)
            shared = yield from self._at_known_culprits(name)
            if sum(step.proof.shift.size for step in shared) >= EXPLAINED * change:
                self._shared += shared
            elif len(self._searches) < MAX_SEARCHES:
                search = StepSearch(self.bench, name, line, graph, self._rules)
                self._searches.append(search)
                yield from search.run(change)
                if not search.found and not (yield from self._still_differs(name)):
                    self.moved.remove(name)
            else:
                self.unsearched.append(name)

    def _at_known_culprits(self, name: str) -> Asking[list[Found]]:
        """Reads the confirmations that were made already, so it asks for no run."""
        shared = []
        for step in _distinct(self.found):
            pair = (step.proof.before, step.proof.after)
            if any(len(self.bench.values(name, sha)) < len(self.bench.readings[sha]) for sha in pair):
                continue
            looks = [self.bench.taken(pair, Phase.CONFIRM)]
            proof = yield from self.bench.compare(name, pair, Phase.CONFIRM, self._rules.risk, looks=looks)
            if proof.direction > 0:
                shared.append(replace(step, proof=proof))
        return shared

    def _still_differs(self, name: str) -> Asking[bool]:
        """A change with no step may have been luck at the ends, so they are measured afresh."""
        ends = self.ends[name]
        if not self.bench.noise(name):
            return True
        self.ends[name] = again = yield from self.bench.compare(
            name, (ends.before, ends.after), Phase.CONFIRM, 0.05, resolution=ends.shift.size / 2
        )
        return again.direction > 0


def _distinct(steps: Iterable[Found]) -> list[Found]:
    return list({step.proof.after: step for step in steps}.values())
