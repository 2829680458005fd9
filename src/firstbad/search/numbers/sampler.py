"""Interleaved measurements. A run gives numbers by name; none when it failed."""

import math
import random
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import median

from firstbad.model import Phase
from firstbad.search.numbers.statistics import Scale, Shift, noise, typical

LOOKS = (3, 5, 8, 12, 18, 27, 40)  # Pairs after which a comparison may stop. The risk is shared among them.
ENOUGH = 5  # Fewer noisy pairs can show a large change, and nothing else.
LARGE = 0.25  # In levels, or 28%. A coarse clock can pass for a smaller change.
SMALLEST = 0.01  # A smaller change counts as none, however exact: two checkouts can differ by this much.
RESOLUTION = 0.05  # Two commits are the same once a change of this size is ruled out.
MAX_TRUST = 12  # Degrees of freedom lent by other commits, whose noise may differ.
RETRIES = 2  # For a commit that gave numbers before.


Reading = Mapping[str, float]
Measure = Callable[[str, Phase], Reading]


class Unmeasurable(Exception):
    def __init__(self, sha: str) -> None:
        super().__init__(sha)
        self.sha = sha


class OutOfRuns(Exception):
    """The sampler has made `most_runs`."""


@dataclass(frozen=True)
class Comparison:
    name: str
    before: str
    after: str
    values: tuple[tuple[float, ...], ...]  # Pairs, before and after.
    shift: Shift
    direction: int  # 1 worse, -1 better, 0 no change shown.
    settled: bool  # False when the noise leaves it open.


class Sampler:
    """Keeps every round, so that benchmarks which ask the same question share its runs."""

    def __init__(self, run: Measure, higher_is_better: Callable[[str], bool]) -> None:
        self._run = run
        self.runs, self.most_runs = 0, math.inf
        self.readings: dict[str, list[Reading]] = defaultdict(list)
        self._higher_is_better = higher_is_better
        self._rounds: dict[tuple[Phase, tuple[str, ...]], list[list[Reading]]] = defaultdict(list)
        self._scales: dict[str, Scale] = {}
        self._broken: set[str] = set()
        self._random = random.Random(0)
        self._order: list[str] = []

    def values(self, name: str, sha: str) -> list[float]:
        return [reading[name] for reading in self.readings.get(sha, ()) if name in reading]

    def levels(self, name: str, sha: str) -> list[float]:
        return list(map(self.scale(name).level, self.values(name, sha)))

    def scale(self, name: str) -> Scale:
        return self._scales[name]

    def fit(self, name: str, good: str, bad: str) -> None:
        self._scales[name] = Scale.fitting(
            self.values(name, good), self.values(name, bad), self._higher_is_better(name)
        )

    def noise(self, name: str) -> float:
        return noise(self.levels(name, sha) for sha in self.readings)

    def wildest(self, name: str) -> float:
        """The most by which a run has differed from its commit's usual level."""
        series = (self.levels(name, sha) for sha in self.readings)
        return max(abs(level - median(levels)) for levels in series for level in levels)

    def seen_change(self, name: str, pair: tuple[str, str]) -> Shift:
        """From the runs that were made anyway. They were not paired, so this includes the machine's drift."""
        before, after = (self.levels(name, sha) for sha in pair)
        if not (before and after):
            return Shift(0.0, 0.0, 1)
        error = 1.15 * self.noise(name) * math.sqrt(1 / len(before) + 1 / len(after))
        return Shift(typical(after) - typical(before), error, len(before) + len(after))

    def measure(self, sha: str, phase: Phase) -> Reading:
        for _ in range(0 if sha in self._broken else 1 + RETRIES * (sha in self.readings)):
            if self.runs >= self.most_runs:
                raise OutOfRuns
            self.runs += 1
            reading = self._run(sha, phase)
            if reading:
                self.readings[sha].append(reading)
                return reading
        self._broken.add(sha)
        raise Unmeasurable(sha)

    def fill(self, shas: tuple[str, ...], count: int, phase: Phase) -> list[list[Reading]]:
        """The first `count` rounds, each of which measures every one of these commits once."""
        rounds = self._rounds[phase, shas]
        while len(rounds) < count:
            # A shuffled order and then its reverse: no commit always runs first, or in step with a cycle.
            if len(rounds) % 2 and sorted(self._order) == sorted(shas):
                self._order.reverse()
            else:
                self._order = self._random.sample(shas, len(shas))
            # A new commit goes first, so that nothing is spent on the others when it cannot be measured.
            taken = {}
            for sha in sorted(self._order, key=lambda sha: sha in self.readings):
                taken[sha] = self.measure(sha, phase)
            rounds.append([taken[sha] for sha in shas])
        return rounds[:count]

    def rounds(self, name: str, shas: tuple[str, ...], count: int, phase: Phase) -> list[tuple[float, ...]]:
        """One benchmark's numbers in the first `count` rounds that have it for every commit."""
        extra = 0
        while True:
            rounds = self.fill(shas, count + extra, phase)
            whole = [tuple(r[name] for r in row) for row in rounds if all(name in r for r in row)]
            if len(whole) >= count:
                return whole
            lacking = max(range(len(shas)), key=lambda at: sum(name not in row[at] for row in rounds))
            if not self.values(name, shas[lacking]) or extra > count + RETRIES:
                raise Unmeasurable(shas[lacking])
            extra += 1

    def taken(self, shas: tuple[str, ...], phase: Phase) -> int:
        return len(self._rounds.get((phase, shas), ()))

    def change(self, name: str, pair: tuple[str, str], resolution: float = RESOLUTION) -> float:
        """In levels, from the first commit to the second; 0 when none shows."""
        if not self.noise(name):
            before, after = (self.scale(name).level(self.exact(name, sha)) for sha in pair)
            return after - before
        resolution = max(resolution, self.noise(name))  # A smaller step could not be confirmed anyway.
        seen = self.compare(name, pair, Phase.SEARCH, 0.03, resolution=resolution)
        return seen.shift.size if seen.direction else 0.0

    def exact(self, name: str, sha: str) -> float:
        """A number with no noise needs one run."""
        if not self.values(name, sha):
            self.rounds(name, (sha,), 1, Phase.SEARCH)
        return self.values(name, sha)[0]

    def compare(
        self,
        name: str,
        pair: tuple[str, str],
        phase: Phase,
        risk: float,
        *,
        resolution: float = RESOLUTION,
        looks: Sequence[int] = LOOKS,
        smallest: float = SMALLEST,
        trusts_exact: bool = False,
    ) -> Comparison:
        """Add pairs until the commits are different, or the same to within `resolution`."""
        level, each_risk = self.scale(name).level, risk / len(looks)
        # Rounds that another benchmark paid for are free.
        paid = [look for look in looks if look <= self.taken(pair, phase)]
        for look in looks[max(len(paid) - 1, 0) :]:
            values = self.rounds(name, pair, look, phase)
            before, after = ([level(value) for value in side] for side in zip(*values, strict=True))
            sigma = self.noise(name)
            others = max(sum(len(readings) - 1 for readings in self.readings.values()) - 2 * (look - 1), 0)
            differences = [later - earlier for earlier, later in zip(before, after, strict=True)]
            shift = Shift.between(before, after, sigma, min(others // 2, MAX_TRUST))
            is_plain = look >= LOOKS[0] and all(
                each * shift.size >= shift.size**2 / 2 for each in differences
            )
            if is_plain and _shows_change(shift, each_risk, max(smallest, LARGE)):
                return Comparison(name, *pair, tuple(values), shift, 1 if shift.size > 0 else -1, True)
            shift = Shift.of(differences, sigma, min(max(others - 2, 0) // 3, MAX_TRUST))
            may_decide = look >= ENOUGH or (trusts_exact and not sigma)
            differs = may_decide and _shows_change(shift, each_risk, smallest)
            direction = (1 if shift.size > 0 else -1) if differs else 0
            settled = differs or (may_decide and _rules_out(shift, resolution, smallest))
            if settled:
                break
        return Comparison(name, *pair, tuple(values), shift, direction, settled)


def _shows_change(shift: Shift, risk: float, smallest: float) -> bool:
    return abs(shift.size) >= smallest and abs(shift.size) > shift.margin(risk)


def _rules_out(shift: Shift, resolution: float, smallest: float) -> bool:
    margin = shift.margin(0.025)
    promising = abs(shift.size) >= max(margin, smallest)  # Small, but more pairs may well prove it.
    return abs(shift.size) + margin < max(resolution, smallest) and not promising
