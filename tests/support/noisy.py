"""Simulated histories for the statistical searches, shared by their tests and by the accuracy benchmark."""

import math
import random
from dataclasses import dataclass

from firstbad.model import Outcome
from firstbad.search.asking import drive
from firstbad.search.bayes_line import NoCulprit
from firstbad.search.bayes_search import FlakySearch, Located
from firstbad.search.graph import Graph
from firstbad.search.steps import Rules
from firstbad.search.steps_suite import Suite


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


def search_flaky(world, confidence=0.95):
    """The numbers of the commits that the search names."""
    search, line = FlakySearch(confidence, confirm=3), numbered(world.commits)

    def run(probe):
        return world.run(int(probe.sha))

    if not drive(search.see_failure(line[-1]), run):
        return []
    found = drive(search.locate(line, Graph({})), run)
    assert isinstance(found, Located | NoCulprit)
    return [int(sha) for sha in found.candidates] if isinstance(found, Located) else []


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

    def __post_init__(self):
        self.random = random.Random(self.seed)
        self.culprits = sorted(self.random.sample(range(1, self.commits + 1), len(self.steps)))
        self.runs, self.slowness = 0, 0.0

    def run(self, number):
        self.runs += 1
        self.slowness += self.random.gauss(self.drift / 3, self.drift)
        level = math.prod(
            1 + step for step, at in zip(self.steps, self.culprits, strict=True) if number >= at
        )
        level *= 1 + self.creep * number / self.commits
        wild = 1 + self.random.random() if self.random.random() < self.outliers else 1
        return 100 * level * wild * math.exp(self.slowness + self.random.gauss(0, self.noise))

    def grade(self, named):
        return "right" if named == self.culprits else "wrong" if set(named) - set(self.culprits) else "none"


def search_timed(measure, line, graph=None, threshold=None, higher_is_better=False, confirm=3):
    """`measure` takes a commit and gives its numbers by name."""
    suite = Suite(Rules(0.01, confirm, threshold), higher_is_better)
    drive(suite.compare_ends(line[0], line[-1]), lambda probe: measure(probe.sha))
    drive(suite.search(line, graph or Graph({})), lambda probe: measure(probe.sha))
    return suite


def steps_in(world, **how):
    """The numbers of the commits named, and whether the ends differ."""
    suite = search_timed(lambda sha: {"time": world.run(int(sha))}, numbered(world.commits), **how)
    return [int(step.proof.after) for step in suite.found], bool(suite.moved)
