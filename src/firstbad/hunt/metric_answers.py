"""What a search for a worse number found, in words."""

import math
import re
from collections.abc import Iterable
from dataclasses import replace
from statistics import fmean, median
from typing import Any

from firstbad.hunt import answers
from firstbad.hunt.session import Session
from firstbad.judges.benchmarks import name_and_unit
from firstbad.judges.metric import MetricJudge
from firstbad.judges.settings import ByNumber
from firstbad.model import Observation, Outcome, Phase, Status, counted, short
from firstbad.predicate.repeats import Repeats
from firstbad.report.figures import amount, movement
from firstbad.request import CommandCheck
from firstbad.result import FurtherCulprit, MetricChange, Result, Samples, Step
from firstbad.search.steps import Found
from firstbad.search.steps_bench import SMALLEST, Comparison
from firstbad.search.steps_suite import EXPLAINED, Suite

MAX_PREDICATE_RUNS = 15
CLEAR_STEP = 3  # Times the noise. A smaller step is sometimes missed.
_RATE = re.compile(r"(/|per )s(ec|econd)?$|^[fqrt]ps$", re.IGNORECASE)


class Findings:
    def __init__(self, session: Session, suite: Suite, judge: ByNumber) -> None:
        self.session, self.suite, self.judge = session, suite, judge
        self.options = session.options

    def nothing_moved(self, looked_back: bool = False) -> Result:
        suite, limit = self.suite, self.options.threshold
        worst = max(suite.ends.values(), key=lambda ends: ends.shift.size)
        if suite.past_at_good:
            ends = suite.ends[suite.past_at_good[0]]
            return self._result(
                Status.GOOD_FAILS,
                f"Both ends are past the threshold of {self._limit(ends)}: {self._went(ends)}.",
                ends,
                next_steps=("Leave out `--threshold` to compare the ends, or choose an older `--good`.",),
            )
        since = f" since {short(worst.before)}, as far back as the search went" if looked_back else ""
        at_bad = {worst.name: median(after for _, after in worst.values)}
        if (
            limit is not None
            and MetricJudge(replace(self.judge, name=worst.name)).outcome(at_bad) is Outcome.FAIL
        ):
            headline = f"both ends lie within the noise of the threshold of {self._limit(worst)};"
        elif limit is not None:
            headline = f"the bad end is within the threshold of {self._limit(worst)};"
        elif len(suite.ends) > 1:
            headline = f"none of {len(suite.ends):,} measurements got worse{since}; at worst,"
        else:
            headline = f"the number did not get worse{since};"
        advice = []
        if open_ended := [self._label(e) for e in suite.ends.values() if not e.settled and limit is None]:
            advice.append(
                f"The noise could hide a small change in {answers.listed(open_ended)}: "
                "measure for longer in each run, or on a quieter machine."
            )
        fallen = self._names(ends.name for ends in suite.ends.values() if ends.direction < 0)
        if (fallen or worst.direction < 0) and not self.options.higher_is_better:
            which = f"{answers.listed(fallen)} fell. " if len(suite.ends) > 1 else ""
            advice.append(f"{which}If a lower number is worse, add `--higher-is-better`.")
        elif limit is None and not suite.bench.noise(worst.name) and worst.shift.size > 0:
            advice.append(f"A change under {SMALLEST:.0%} counts as none. To find it, give a `--threshold`.")
        summary = f"Nothing to bisect: {headline} {self._went(worst)}."
        return self._result(Status.BAD_PASSES, summary, worst, next_steps=tuple(advice))

    def base_is_no_better(self) -> Result:
        ends = next(iter(self.suite.ends.values()))
        return self._result(
            Status.GOOD_FAILS,
            f"The merge base {short(ends.before)} is no better than the bad end: "
            "the number improved on the good end's branch.",
            ends,
            next_steps=("Bring that improvement over, or choose an ancestor of the bad end as `--good`.",),
        )

    def after_search(self) -> Result:
        suite = self.suite
        by_commit: dict[str, list[Found]] = {}
        for step in suite.found:
            by_commit.setdefault(step.proof.after, []).append(step)
        named = [steps for steps in by_commit.values() if not steps[0].hidden]
        hidden = [steps for steps in by_commit.values() if steps[0].hidden]
        if by_commit:
            self._note_the_rest(hidden if named else hidden[1:])
        if named:
            return self._found(named)
        if hidden:
            return self._range(hidden[0])
        if not suite.moved:
            return self.nothing_moved()
        ends = suite.ends[suite.moved[0]]
        noise = suite.bench.noise(ends.name)
        why, advice = (
            "explains it",
            ["Profile the two ends side by side. The chart shows where the number moved."],
        )
        if ends.shift.size < CLEAR_STEP * noise:
            why = f"stands out from the noise of {noise:.0%} a run"
            advice.insert(
                0, "So much noise can hide a step: measure for longer in each run, or on a quieter machine."
            )
        return self._result(
            Status.GRADUAL,
            f"Across the range {self._went(ends)}, but no single commit {why}, so nobody is named.",
            ends,
            next_steps=tuple(advice),
            tests=self._names(suite.moved),
        )

    def _found(self, named: list[list[Found]]) -> Result:
        first, *later = map(self._culprit, named)
        step, name = named[0][0], short(first.culprit.sha)
        if step.only_together:
            self.session.note(
                "The merged branch alone shows no change: the two sides cause it only together."
            )
        unit = name_and_unit(step.proof.name)[1]
        if _RATE.search(unit) and not self.options.higher_is_better:
            self.session.note(f"`{unit}` looks like a rate. If more is better, add `--higher-is-better`.")
        others = f", as did {counted(len(later), 'later commit')}" if later else ""
        runs = counted(len(step.proof.values), "fresh run")
        return self._result(
            Status.FOUND,
            f"{name} made the number worse{others}: {self._went(step.proof)} in {runs} a side.",
            step.proof,
            next_steps=(f"Revert {name}, or profile it beside its parent {short(first.parent.sha)}.",),
            culprit=first.culprit,
            parent=first.parent,
            confirmation=first.confirmation,
            tests=first.tests,
            merge=step.merge,
            more=tuple(later),
        )

    def _range(self, steps: list[Found]) -> Result:
        step = steps[0]
        return self._result(
            Status.RANGE,
            f"The culprit is one of {counted(len(step.hidden), 'commit')}: {self._went(step.proof)} between "
            f"{short(step.proof.before)} and {short(step.proof.after)}, and those between cannot be measured.",
            step.proof,
            next_steps=("Read these commits, or make them measurable with `--setup` or `--overlay`.",),
            candidates=step.hidden,
            confirmation=self._confirmation(step.proof),
            tests=self._names(each.proof.name for each in steps),
        )

    def _note_the_rest(self, hidden: list[list[Found]]) -> None:
        suite, note = self.suite, self.session.note
        for step, *_ in hidden:
            note(
                f"Between {short(step.proof.before)} and {short(step.proof.after)}, behind commits that "
                f"cannot be measured, {self._went(step.proof)}."
            )
        for name in suite.moved if self.options.threshold is None else ():
            ends = suite.ends[name]
            explained = sum(step.proof.shift.size for step in suite.found if step.proof.name == name)
            doubt = ends.shift.margin(0.025) + 2 * suite.bench.noise(name)
            if name not in suite.unsearched and explained < EXPLAINED * ends.shift.size - doubt:
                note(
                    f"Over the whole range {self._went(ends)}, which is more than the commits named explain."
                )
        if suite.unsearched:
            note(f"Also worse, and not searched: {answers.listed(self._names(suite.unsearched))}.")

    def _culprit(self, steps: list[Found]) -> FurtherCulprit:
        proof = steps[0].proof
        culprit, parent = self.session.describe_all([proof.after, proof.before])
        names = self._names(step.proof.name for step in steps)
        return FurtherCulprit(culprit, parent, names, self._confirmation(proof), self._change(proof))

    def _confirmation(self, proof: Comparison) -> tuple[Step, ...]:
        """The runs were judged together, so each carries its commit's verdict beside its own number."""
        verdicts = {proof.before: Outcome.PASS, proof.after: Outcome.FAIL}
        runs = [seen for seen in self.session.observations if seen.phase is Phase.CONFIRM]
        steps = []
        for sha, values in zip(verdicts, zip(*proof.values, strict=True), strict=True):
            left = list(values)
            for at, seen in enumerate(runs):
                if seen.sha == sha and (value := seen.verdict.values.get(proof.name)) in left:
                    left.remove(value)
                    steps.append((at, replace(Step.of(seen), outcome=verdicts[sha], value=value)))
        return tuple(step for _, step in sorted(steps, key=lambda placed: placed[0]))

    def _result(self, status: Status, summary: str, shown: Comparison, **fields: Any) -> Result:
        session = self.session
        judge = replace(self.judge, name=shown.name, limit=self._cut(shown, status))
        session.judge = MetricJudge(judge)
        noise, half = self.suite.bench.noise(shown.name), max(abs(shown.shift.size) / 2, SMALLEST)
        # A median of n runs has a standard error of 1.25σ/√n. Three of those should fit in half the step.
        runs = min(math.ceil((3.75 * noise / half) ** 2) | 1, MAX_PREDICATE_RUNS)
        session.settings, session.repeats = judge, Repeats(runs)
        if self.options.wall_time and not isinstance(session.request.check, CommandCheck):
            session.note("There is no predicate: a replayed job's script would time its set-up too.")
            fields["predicate"] = None
        steps = tuple(_step(seen, judge) for seen in session.observations)
        return session.result(status, summary, metric=self._change(shown), steps=steps, **fields)

    def _cut(self, shown: Comparison, status: Status) -> float:
        """Past this, one run counts as bad: halfway up the step, or clear of the noise when there is none."""
        before, after = (float(median(side)) for side in zip(*shown.values, strict=True))
        if self.options.threshold is not None:
            return self.options.threshold
        if status in (Status.FOUND, Status.RANGE, Status.GRADUAL):
            return fmean((before, after))
        allowance = max(abs(before), abs(after)) * max(4 * self.suite.bench.noise(shown.name), SMALLEST)
        return (
            min(before, after) - allowance
            if self.options.higher_is_better
            else max(before, after) + allowance
        )

    def _change(self, seen: Comparison, charted: bool = True) -> MetricChange:
        bench, shift = self.suite.bench, seen.shift
        before, after = zip(*seen.values, strict=True)
        fraction, margin = bench.scale(seen.name).fraction, shift.margin(0.025)
        low, high = sorted((fraction(shift.size - margin), fraction(shift.size + margin)))
        series = (
            Samples(sha, tuple(bench.values(seen.name, sha))) for sha in (self._measured() if charted else ())
        )
        return MetricChange(
            *name_and_unit(seen.name),
            Samples(seen.before, before),
            Samples(seen.after, after),
            fraction(shift.size),
            (low, high),
            tuple(point for point in series if point.values),
        )

    def _measured(self) -> list[str]:
        good, bad = self.session.good, self.session.bad
        assert good
        ordered = dict.fromkeys((good, *self.session.graph(good, bad).between([], bad), bad))
        return [sha for sha in ordered if sha in self.suite.bench.readings]

    def _went(self, seen: Comparison) -> str:
        name = f"`{self._label(seen)}`" if self.options.metric_file else f"the {self._label(seen)}"
        return f"{name} went {movement(self._change(seen, charted=False))}"

    def _label(self, seen: Comparison) -> str:
        return name_and_unit(seen.name)[0]

    def _limit(self, seen: Comparison) -> str:
        return amount(self.options.threshold or 0.0, name_and_unit(seen.name)[1])

    def _names(self, keys: Iterable[str]) -> tuple[str, ...]:
        names = (name_and_unit(key)[0] for key in keys)
        return tuple(dict.fromkeys(names)) if self.options.metric_file else ()


def _step(seen: Observation, judge: ByNumber) -> Step:
    values = seen.verdict.values
    if judge.name is None or judge.name not in values:
        return replace(Step.of(seen), outcome=Outcome.SKIP, reason=seen.verdict.reason or "no such benchmark")
    return replace(Step.of(seen), outcome=MetricJudge(judge).outcome(values), value=values[judge.name])
