"""The search over all the benchmarks that a command reports: which moved, and at which commits."""

import contextlib
from collections.abc import Callable, Iterable
from dataclasses import replace

from firstbad.model import Phase
from firstbad.search.numbers.halving import Halving
from firstbad.search.numbers.sampler import LOOKS, SMALLEST, Comparison, Measure, Sampler, Unmeasurable
from firstbad.search.numbers.steps import LEAST_SHARE, LevelChange, Rules, StepSearch, confirm_step

MAX_SEARCHES = 10  # Benchmarks that get a search of their own. One that moved at a known culprit needs none.
EXPLAINED = 0.75  # The share of a benchmark's change that known culprits must account for.


class BenchmarkSearch:
    def __init__(
        self, run: Measure, rules: Rules, higher_is_better: Callable[[str], bool] = lambda name: False
    ) -> None:
        self.sampler = Sampler(run, higher_is_better)
        self.ends: dict[str, Comparison] = {}
        self.moved: list[str] = []  # For the worse; the clearest change first.
        self.past_at_good: list[str] = []  # Of the threshold.
        self.unsearched: list[str] = []
        self._rules = rules
        self._searches: list[StepSearch] = []
        self._shared: list[LevelChange] = []

    @property
    def found(self) -> list[LevelChange]:
        steps = [step for search in self._searches for step in search.found]
        return sorted([*steps, *self._shared], key=lambda step: step.high)

    def compare_ends(self, good: str, bad: str) -> None:
        """Fills `ends` and `moved`. Raises `Unmeasurable` for an end that gives none of bad's numbers."""
        sampler, pair = self.sampler, (good, bad)
        rounds = sampler.fill(pair, LOOKS[0], Phase.ANCHOR)
        names = [name for name in rounds[0][1] if sampler.values(name, good)]
        if not names:
            raise Unmeasurable(good)
        self.ends, self.moved, self.past_at_good = {}, [], []
        # Bonferroni: each benchmark gets its share of the risk of a false alarm.
        risk = self._rules.risk / len(names)
        smallest = SMALLEST if self._rules.threshold is None else 0.0
        for name in names:
            sampler.fit(name, good, bad)
            looks = LOOKS if self._rules.threshold is None else LOOKS[:1]
            try:
                self.ends[name] = sampler.compare(
                    name, pair, Phase.ANCHOR, risk, looks=looks, smallest=smallest
                )
            except Unmeasurable:
                continue
            if self._got_worse(self.ends[name]):
                self.moved.append(name)
        if not self.ends:
            raise Unmeasurable(good)
        self.moved.sort(key=lambda name: -self.ends[name].shift.size / (sampler.noise(name) + SMALLEST))

    def _got_worse(self, ends: Comparison) -> bool:
        limit = self._rules.threshold
        if limit is None:
            return ends.direction > 0
        halving = Halving(self.sampler, ends.name, self._rules.watch)
        if not (halving.is_past(ends.after, limit, Phase.ANCHOR)):
            return False
        if halving.is_past(ends.before, limit, Phase.ANCHOR):
            self.past_at_good.append(ends.name)
            return False
        return True

    def search(self, line: tuple[str, ...]) -> None:
        for name in list(self.moved):
            change = max(self.ends[name].shift.size, 1e-12)
            shared = self._at_known_culprits(name)
            if sum(step.proof.shift.size for step in shared) >= EXPLAINED * change:
                self._shared += shared
            elif len(self._searches) < MAX_SEARCHES:
                search = StepSearch(self.sampler, name, line, self._rules)
                self._searches.append(search)
                search.run(change)
                if not search.found and not (self._still_differs(name)):
                    self.moved.remove(name)
            else:
                self.unsearched.append(name)

    def unexplained(self) -> list[Comparison]:
        """The ends of the benchmarks that moved by more than their steps account for."""
        left = []
        for name in self.moved if self._rules.threshold is None else ():
            ends = self.ends[name]
            explained = sum(step.proof.shift.size for step in self.found if step.proof.name == name)
            doubt = ends.shift.margin(0.025) + 2 * self.sampler.noise(name)
            if name not in self.unsearched and explained < EXPLAINED * ends.shift.size - doubt:
                left.append(ends)
        return left

    def steps_on(self, line: tuple[str, ...], step: Comparison) -> list[LevelChange]:
        """The steps of a merged branch, given the step of its merge."""
        search = StepSearch(self.sampler, step.name, line, replace(self._rules, threshold=None))
        with contextlib.suppress(Unmeasurable):
            change = self.sampler.change(step.name, (line[0], line[-1]))
            if change >= step.shift.size / 2:
                search.run(change)
        return search.found

    def has_step(self, base: str, sha: str, step: Comparison) -> bool:
        """Against its branch's base, whose level need not be that of the merge's first parent."""
        if sha == base:
            self.sampler.exact(step.name, sha)  # Raises when it gives no number.
            return False
        half = step.shift.size / 2
        return self.sampler.change(step.name, (base, sha), half) >= half

    def confirm_step(self, pair: tuple[str, str], step: Comparison) -> Comparison | None:
        """The proof that these neighbours inside a merge account for the merge's step."""
        size = step.shift.size
        proof = confirm_step(self.sampler, step.name, pair, self._rules, size / 2, LEAST_SHARE * size)
        return proof if proof.direction > 0 and proof.shift.size >= EXPLAINED * size else None

    def _at_known_culprits(self, name: str) -> list[LevelChange]:
        """Reads the confirmations that were made already, so it asks for no run."""
        shared = []
        for step in _distinct(self.found):
            pair = (step.proof.before, step.proof.after)
            if any(len(self.sampler.values(name, sha)) < len(self.sampler.readings[sha]) for sha in pair):
                continue
            looks = [self.sampler.taken(pair, Phase.CONFIRM)]
            proof = self.sampler.compare(name, pair, Phase.CONFIRM, self._rules.risk, looks=looks)
            if proof.direction > 0:
                shared.append(replace(step, proof=proof))
        return shared

    def _still_differs(self, name: str) -> bool:
        """A change with no step may have been luck at the ends, so they are measured afresh."""
        ends = self.ends[name]
        if not self.sampler.noise(name):
            return True
        self.ends[name] = again = self.sampler.compare(
            name, (ends.before, ends.after), Phase.CONFIRM, 0.05, resolution=ends.shift.size / 2
        )
        return again.direction > 0


def _distinct(steps: Iterable[LevelChange]) -> list[LevelChange]:
    return list({step.proof.after: step for step in steps}.values())
