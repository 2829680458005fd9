"""The search over all the benchmarks that a command reports: which moved, and at which commits."""

import contextlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from firstbad.model import Phase
from firstbad.search.numbers.halving import Halving
from firstbad.search.numbers.sampler import (
    ENOUGH,
    LOOKS,
    RESOLUTION,
    SMALLEST,
    Comparison,
    Measure,
    Sampler,
    Unmeasurable,
)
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
        self._rules = rules
        self._searches: dict[str, StepSearch] = {}
        self._shared: dict[str, list[LevelChange]] = {}
        self._branches: dict[tuple[str, tuple[str, ...]], StepSearch] = {}
        self._glanced: list[str] = []  # Their ends had too few runs to tell, when another's were far apart.
        self._risk = rules.risk  # For one benchmark's ends.

    @property
    def found(self) -> list[LevelChange]:
        every = (*(search.found for search in self._searches.values()), *self._shared.values())
        return sorted((step for steps in every for step in steps), key=lambda step: step.high)

    @property
    def unsearched(self) -> list[str]:
        return [name for name in self.moved if name not in self._searches and name not in self._shared]

    @property
    def has_more(self) -> bool:
        """Whether `search_further` has anything to measure."""
        searches = (*self._searches.values(), *self._branches.values())
        return bool(self._glanced or self.unsearched) or any(search.has_more for search in searches)

    def compare_ends(self, good: str, bad: str) -> None:
        """Fills `ends` and `moved`. Raises `Unmeasurable` for an end that gives none of bad's numbers."""
        sampler, pair = self.sampler, (good, bad)
        rounds = sampler.fill(pair, LOOKS[0], Phase.ANCHOR)
        names = [name for name in rounds[0][1] if sampler.values(name, good)]
        self.ends, self.moved, self.past_at_good = {}, [], []
        # Bonferroni: each benchmark gets its share of the risk of a false alarm.
        self._risk = self._rules.risk / max(len(names), 1)
        for name in names:
            sampler.fit(name, good, bad)
            with contextlib.suppress(Unmeasurable):
                self.ends[name] = sampler.compare(
                    name, pair, Phase.ANCHOR, self._risk / len(LOOKS), looks=LOOKS[:1]
                )
        far_apart = [name for name, ends in self.ends.items() if ends.direction > 0]
        self._glanced = [name for name in self.ends if name not in far_apart]
        self._sort_out(far_apart)
        if not self.moved:
            self._settle_ends()
        if not self.ends:
            raise Unmeasurable(good)

    def _settle_ends(self) -> None:
        names, self._glanced = self._glanced, []
        plain = self._rules.threshold is None
        for name in names:
            glance = self.ends.pop(name)
            self.sampler.fit(name, glance.before, glance.after)
            # Once there is a culprit, no runs go into changes that the noise would hide.
            resolution = max(RESOLUTION, 2 * self.sampler.noise(name) * bool(self.found))
            with contextlib.suppress(Unmeasurable):
                self.ends[name] = self.sampler.compare(
                    name,
                    (glance.before, glance.after),
                    Phase.ANCHOR,
                    self._risk,
                    resolution=resolution,
                    looks=LOOKS if plain else (ENOUGH,),
                    smallest=SMALLEST if plain else 0.0,
                )
        self._sort_out([name for name in names if name in self.ends])

    def _sort_out(self, names: Sequence[str]) -> None:
        self.moved += [name for name in names if self._got_worse(self.ends[name])]
        self.moved.sort(key=lambda name: -self.ends[name].shift.size / (self.sampler.noise(name) + SMALLEST))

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
        """Up to the first culprit."""
        self._search_each(line, further=False)
        if not self._has_culprit:
            self._settle_ends()
            self._search_each(line, further=False)

    def search_further(self, line: tuple[str, ...]) -> None:
        for search in self._searches.values():
            search.run_further()
        self._settle_ends()
        self._search_each(line, further=True)

    @property
    def _has_culprit(self) -> bool:
        return any(search.has_culprit for search in self._searches.values())

    def _search_each(self, line: tuple[str, ...], further: bool) -> None:
        for name in self.unsearched:
            change = max(self.ends[name].shift.size, 1e-12)
            shared = self._at_known_culprits(name, further)
            if sum(step.proof.shift.size for step in shared) >= EXPLAINED * change:
                self._shared[name] = shared
            elif len(self._searches) < MAX_SEARCHES and (further or not self._has_culprit):
                self._searches[name] = search = StepSearch(self.sampler, name, line, self._rules)
                search.run(change)
                if further:
                    search.run_further()
                if not search.found and not self._still_differs(name):
                    self.moved.remove(name)

    def unexplained(self) -> list[Comparison]:
        """The ends of the benchmarks that moved by more than their steps account for."""
        left, unsearched = [], self.unsearched
        for name in self.moved if self._rules.threshold is None else ():
            ends = self.ends[name]
            explained = sum(step.proof.shift.size for step in self.found if step.proof.name == name)
            doubt = ends.shift.margin(0.025) + 2 * self.sampler.noise(name)
            allowed = min((1 - EXPLAINED) * ends.shift.size, RESOLUTION)
            is_plain = name in self._searches and self._searches[name].leaves_change
            if is_plain or (name not in unsearched and ends.shift.size - explained > allowed + doubt):
                left.append(ends)
        return left

    def steps_on(self, line: tuple[str, ...], step: Comparison, further: bool) -> list[LevelChange]:
        """The steps of a merged branch, given the step of its merge."""
        search = self._branches.get((step.name, line))
        with contextlib.suppress(Unmeasurable):
            if search is None:
                search = StepSearch(self.sampler, step.name, line, replace(self._rules, threshold=None))
                self._branches[step.name, line] = search
                change = self.sampler.change(step.name, (line[0], line[-1]))
                if change >= step.shift.size / 2:
                    search.run(change)
            if further:
                search.run_further()
        return search.found if search else []

    def has_step(self, base: str, sha: str, step: Comparison) -> bool:
        """Against its branch's base, whose level need not be that of the merge's first parent."""
        if sha == base:
            self.sampler.exact(step.name, sha)  # Raises when it gives no number.
            return False
        return Halving(self.sampler, step.name, self._rules.watch).has_step((base, sha), step.shift.size)

    def confirm_step(self, pair: tuple[str, str], step: Comparison) -> Comparison | None:
        """The proof that these neighbours inside a merge account for the merge's step."""
        size = step.shift.size
        proof = confirm_step(self.sampler, step.name, pair, self._rules, size / 2, LEAST_SHARE * size)
        return proof if proof.direction > 0 and proof.shift.size >= EXPLAINED * size else None

    def _at_known_culprits(self, name: str, may_run: bool) -> list[LevelChange]:
        """Reads the confirmations that were made already. Those of a large step may be too few for a small one."""
        shared = []
        for step in _distinct(self.found):
            pair = (step.proof.before, step.proof.after)
            if any(len(self.sampler.values(name, sha)) < len(self.sampler.readings[sha]) for sha in pair):
                continue
            taken = self.sampler.taken(pair, Phase.CONFIRM)
            looks = [taken, ENOUGH] if may_run and taken < ENOUGH else [taken]
            proof = self.sampler.compare(
                name, pair, Phase.CONFIRM, self._rules.risk, looks=looks, trusts_exact=True
            )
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
