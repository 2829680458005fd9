"""Simulated histories for the statistical searches, shared by their tests and by the accuracy benchmark."""

import math
import random
from dataclasses import dataclass

from firstbad.model import Outcome, Phase
from firstbad.search.numbers.benchmarks import BenchmarkSearch
from firstbad.search.numbers.steps import Rules
from firstbad.search.rates.cost import runs_to_see
from firstbad.search.rates.counts import Counts
from firstbad.search.rates.search import NoRise, RateSearch


def numbered(commits):
    return tuple(map(str, range(commits + 1)))


class FlakyWorld:
    """Commit 0 is good. The seed fixes the culprit, the untestable stretch and the luck of the nth run."""

    def __init__(self, seed, before, after, untestable=0, commits=1000):
        self.random = random.Random(seed)
        self.commits, self.rates, self.runs = commits, (before, after), 0
        self.culprit = self.random.randint(1, commits)
        start = self.random.randint(1, commits - untestable)
        self.untestable = range(start, start + untestable)

    def run(self, number):
        self.runs += 1
        fails = self.random.random() < self.rates[number >= self.culprit]
        if number in self.untestable:
            return Outcome.SKIP
        return Outcome.FAIL if fails else Outcome.PASS

    def grade(self, candidates):
        """`candidates` is empty for "no culprit"."""
        if self.rates[0] == self.rates[1]:
            return "wrong" if candidates else "right"
        return "right" if self.culprit in candidates else "wrong" if candidates else "none"


def rate_search(run, confidence=0.99, confirm=3, width=1):
    """`run` takes a commit and gives an outcome."""
    return RateSearch(Counts(), lambda shas, phase: list(map(run, shas)), 1 - confidence, confirm, width)


def see_failure(search, bad):
    while not search.counts.at(bad).failures and search.counts.at(bad).runs < runs_to_see(1 - search.risk):
        search.counts.add(bad, *search.run_all([bad], Phase.ANCHOR))
    return search.counts.at(bad).failures > 0


def search_flaky(world, confidence=0.95, width=1):
    """The numbers of the commits that are named, by the calls that the driver makes on a line."""
    search, line = (
        rate_search(lambda sha: world.run(int(sha)), confidence, width=width),
        numbered(world.commits),
    )
    if (
        not see_failure(search, line[-1])
        or search.compare(line[0], line[-1], guessed=False) is not Outcome.PASS
    ):
        return []
    found = search.locate(line)
    return [] if isinstance(found, NoRise) else list(range(found.low + 1, found.high + 1))


@dataclass
class TimedWorld:
    """`steps` are fractions, at seeded commits. `drift` moves the machine's speed at every run, mostly down."""

    seed: int
    steps: tuple = ()
    creep: float = 0.0
    noise: float = 0.0266
    drift: float = 0.0
    outliers: float = 0.0  # The share of runs that take up to twice as long.
    commits: int = 1000
    heavy_tails: bool = False  # The noise is Student's t with three degrees of freedom, times `noise`.
    busy: float = 0.0  # The chance at each run that the machine's load changes, by up to three times.
    cold: float = 0.0  # A commit's first run takes this much longer.

    def __post_init__(self):
        self.random = random.Random(self.seed)
        self.culprits = sorted(self.random.sample(range(1, self.commits + 1), len(self.steps)))
        self.runs, self.slowness, self.load, self.warm = 0, 0.0, 1.0, set()

    def run(self, number):
        self.runs += 1
        self.slowness += self.random.gauss(self.drift / 3, self.drift)
        level = math.prod(
            1 + step for step, at in zip(self.steps, self.culprits, strict=True) if number >= at
        )
        level *= 1 + self.creep * number / self.commits
        wild = 1 + self.random.random() if self.random.random() < self.outliers else 1
        luck = self.random.gauss(0, self.noise)
        if self.heavy_tails:
            luck /= math.sqrt(self.random.gammavariate(1.5, 2) / 3)
        wild *= 1 if number in self.warm else 1 + self.cold
        self.warm.add(number)
        if self.busy and self.random.random() < self.busy:
            self.load = 3 ** self.random.random()
        return 100 * level * wild * self.load * math.exp(self.slowness + luck)

    def grade(self, named):
        return "right" if named == self.culprits else "wrong" if set(named) - set(self.culprits) else "none"


def search_timed(measure, line, threshold=None, higher_is_better=False, confirm=3, further=True):
    """`measure` takes a commit and gives its numbers by name."""
    suite = BenchmarkSearch(
        lambda sha, phase: measure(sha), Rules(0.01, confirm, threshold), lambda name: higher_is_better
    )
    suite.compare_ends(line[0], line[-1])
    suite.search(line)
    if further and suite.found and suite.has_more:
        suite.search_further(line)
    return suite


def steps_in(world, **how):
    """The numbers of the commits named, and whether the ends differ."""
    world.run(world.commits)  # A search begins with a run of the bad end that only warms the machine.
    suite = search_timed(lambda sha: {"time": world.run(int(sha))}, numbered(world.commits), **how)
    return [int(step.proof.after) for step in suite.found], bool(suite.moved)
