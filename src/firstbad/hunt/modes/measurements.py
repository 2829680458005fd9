"""From the samples of a search by numbers to what its result and its predicate hold."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import fmean, median
from typing import TypeVar

from firstbad.conclusions import Conclusion, Found
from firstbad.hunt.modes.benchmark_rows import BenchmarkRows
from firstbad.judges.benchmarks import key, name_and_unit
from firstbad.model import Observation, Outcome, Phase
from firstbad.result import MetricChange, Samples, Step
from firstbad.search.numbers.sampler import SMALLEST, Comparison, Sampler

MAX_PREDICATE_RUNS = 15

Concluded = TypeVar("Concluded", bound=Conclusion)


def change(seen: Comparison, sampler: Sampler) -> MetricChange:
    before, after = zip(*seen.values, strict=True)
    fraction, size, margin = sampler.scale(seen.name).fraction, seen.shift.size, seen.shift.margin(0.025)
    low, high = sorted((fraction(size - margin), fraction(size + margin)))
    sides = Samples(seen.before, before), Samples(seen.after, after)
    return MetricChange(*name_and_unit(seen.name), *sides, fraction(size), (low, high))


def charted(conclusion: Concluded, sampler: Sampler, commits: Sequence[str]) -> Concluded:
    """With every measurement of these commits, for the chart."""
    shown = conclusion.proof.metric
    assert shown
    points = (
        Samples(sha, tuple(sampler.values(key(shown.name, shown.unit), sha)))
        for sha in dict.fromkeys(commits)
    )
    proof = replace(
        conclusion.proof, metric=replace(shown, series=tuple(point for point in points if point.values))
    )
    if isinstance(conclusion, Found):
        return replace(
            conclusion, proof=proof, more=tuple(charted(each, sampler, commits) for each in conclusion.more)
        )
    return replace(conclusion, proof=proof)


def confirming_runs(
    proved: Comparison, observations: Iterable[Observation], rows: BenchmarkRows
) -> tuple[Step, ...]:
    """The runs were judged together, so each carries its commit's verdict beside its own number."""
    before, after = map(list, zip(*proved.values, strict=True))
    sides = {proved.before: (Outcome.PASS, before), proved.after: (Outcome.FAIL, after)}
    steps = []
    for seen in observations:
        if seen.phase is Phase.CONFIRM and seen.sha in sides:
            (outcome, left), value = sides[seen.sha], rows.values(seen).get(proved.name)
            if value in left:
                left.remove(value)
                steps.append(replace(Step.of(seen), outcome=outcome, value=value))
    return tuple(steps)


def limit_for(shown: MetricChange, sampler: Sampler, moved: bool) -> float:
    """Past this, one run counts as bad: halfway up the step, or clear of the noise when there is none."""
    name, sides = key(shown.name, shown.unit), (median(shown.before.values), median(shown.after.values))
    if moved:
        return fmean(sides)
    allowance = max(map(abs, sides)) * max(4 * sampler.noise(name), SMALLEST)
    return max(sides) + allowance if sampler.scale(name).sign > 0 else min(sides) - allowance


def runs_to_tell(shown: MetricChange, sampler: Sampler) -> int:
    """A median of n runs has a standard error of 1.25σ/√n. Three of those should fit in half the step."""
    name = key(shown.name, shown.unit)
    before, after = (sampler.scale(name).level(median(side.values)) for side in (shown.before, shown.after))
    half = max(abs(after - before) / 2, SMALLEST)
    return min(math.ceil((3.75 * sampler.noise(name) / half) ** 2) | 1, MAX_PREDICATE_RUNS)
