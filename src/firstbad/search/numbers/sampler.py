"""Interleaved measurements. A run gives numbers by name; none when it failed."""

import random
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from firstbad.model import Phase
from firstbad.search.numbers.statistics import Scale, Shift, noise

LOOKS = (5, 8, 12, 18, 27, 40)  # Pairs after which a comparison may stop. The risk is shared among them.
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
        self.readings: dict[str, list[Reading]] = defaultdict(list)
        self._higher_is_better = higher_is_better
        self._rounds: dict[tuple[Phase, tuple[str, ...]], list[list[Reading]]] = defaultdict(list)
        self._scales: dict[str, Scale] = {}
        self._broken: set[str] = set()
        self._random = random.Random(0)
        self._order: list[str] = []

    def values(self, name: str, sha: str) -> list[float]:
        return [reading[name] for reading in self.readings.get(sha, ()) if name in reading]

    def scale(self, name: str) -> Scale:
        return self._scales[name]

    def fit(self, name: str, good: str, bad: str) -> None:
        self._scales[name] = Scale.fitting(
            self.values(name, good), self.values(name, bad), self._higher_is_better(name)
        )

    def noise(self, name: str) -> float:
        level = self.scale(name).level
        return noise([level(value) for value in self.values(name, sha)] for sha in self.readings)

    def measure(self, sha: str, phase: Phase) -> Reading:
        for _ in range(0 if sha in self._broken else 1 + RETRIES * (sha in self.readings)):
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
    ) -> Comparison:
        """Add pairs until the commits are different, or the same to within `resolution`."""
        level = self.scale(name).level
        # Rounds that another benchmark paid for are free.
        paid = [look for look in looks if look <= self.taken(pair, phase)]
        for look in looks[max(len(paid) - 1, 0) :]:
            values = self.rounds(name, pair, look, phase)
            gaps = sum(len(readings) - 1 for readings in self.readings.values())
            trust = min(max(gaps - 2 * look, 0) // 3, MAX_TRUST)
            differences = [level(after) - level(before) for before, after in values]
            shift = Shift.of(differences, self.noise(name), trust)
            differs = abs(shift.size) > shift.margin(risk / len(looks)) and abs(shift.size) >= smallest
            direction = (1 if shift.size > 0 else -1) if differs else 0
            settled = differs or _rules_out(shift, resolution, smallest)
            if settled:
                break
        return Comparison(name, *pair, tuple(values), shift, direction, settled)


def _rules_out(shift: Shift, resolution: float, smallest: float) -> bool:
    margin = shift.margin(0.025)
    promising = abs(shift.size) >= max(margin, smallest)  # Small, but more pairs may well prove it.
    return abs(shift.size) + margin < max(resolution, smallest) and not promising
