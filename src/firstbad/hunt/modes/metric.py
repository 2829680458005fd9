"""`--metric`, `--metric-file` and `--wall-time`: a commit is bad when a number is worse there."""

import contextlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import fmean, median

from firstbad import conclusions
from firstbad.conclusions import Conclusion, End, Proof
from firstbad.errors import Stopped
from firstbad.hunt.modes import measurements
from firstbad.hunt.modes.benchmark_rows import BenchmarkRows
from firstbad.hunt.modes.missing_command import refuse_missing_command
from firstbad.hunt.modes.mode import Mode, Span
from firstbad.hunt.progress import Window
from firstbad.hunt.runs.session import Session
from firstbad.hunt.runs.target import Answer, Target
from firstbad.judges import benchmarks
from firstbad.judges.metric import MetricJudge
from firstbad.judges.settings import ByNumber
from firstbad.model import Observation, Outcome, Phase, Status, Verdict
from firstbad.predicate.repeats import Repeats
from firstbad.report.messages import numbers as messages
from firstbad.result import Step
from firstbad.sandbox.run_request import Reuse
from firstbad.search.line import Flip, Outcomes, Probe
from firstbad.search.numbers.benchmarks import BenchmarkSearch
from firstbad.search.numbers.halving import Stretch
from firstbad.search.numbers.sampler import LARGE, Comparison, Reading, Unmeasurable
from firstbad.search.numbers.steps import LevelChange, Rules

CLEAR_STEP = 3  # Times the noise. A smaller step is sometimes missed.


class MetricMode(Mode):
    overlaps = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        options = session.options
        self._rules = Rules(1 - options.confidence, options.confirm, options.threshold, self._watch)
        self._target = self.first_target()  # What `_measure` runs, for the strategy that calls it.
        self._rows = BenchmarkRows(Verdict(Outcome.SKIP), options)  # Until the bad end has run.
        self._search = self._new_search()
        self._proved: dict[tuple[str, str], Comparison] = {}  # By benchmark and the commit that is worse.
        self._further = False  # The first culprit has been reported.
        self._undone: set[str] = set()  # Steps that a later commit took back, with no other step after it.

    def first_target(self) -> Target:
        options = self.session.options
        judge = ByNumber(
            options.metric, options.metric_file, options.higher_is_better, None, None, options.threshold
        )
        return replace(super().first_target(), judge=judge)

    def read_bad_end(self, target: Target) -> Target | Answer:
        """This run warms the machine's caches, and shows whether the command fails when the number is bad."""
        first = self.session.run(target, target.bad, Phase.ANCHOR)
        if not first.verdict.values:
            refuse_missing_command(self.session, first)
            return Answer(target, self._unmeasurable(target, target.bad))
        self._rows = BenchmarkRows(first.verdict, self.session.options)
        judge = replace(
            _judge(target), tolerated=first.exit_code, higher_is_better=self._rows.limit_is_a_floor
        )
        return replace(target, judge=judge)

    def test_end(self, target: Target, sha: str, end: End) -> Outcome:
        if target.own_workflows != self._target.own_workflows:
            self._search = self._new_search()
        self._target = target
        self.session.listener.message(messages.measuring(sha, target.bad))
        try:
            self._search.compare_ends(sha, target.bad)
        except Unmeasurable:
            return Outcome.SKIP
        return Outcome.PASS if self._search.moved else Outcome.FAIL

    def no_better(self, target: Target, sha: str, end: End) -> Conclusion | None:
        try:
            self._search.compare_ends(sha, target.bad)  # From the runs that were made.
        except Unmeasurable as error:
            return self._unmeasurable(target, error.sha)
        if end is End.BASE:
            return conclusions.BaseFails(sha, proof=self._shown(next(iter(self._search.ends.values()))))
        return self._unchanged(target, looked_back=end is End.GUESS)

    def narrow(
        self, target: Target, line: tuple[str, ...], merge: Span | None
    ) -> Sequence[Span] | Conclusion:
        search = self._search
        if merge:
            return self._within(line, merge)
        if not self._further:
            self._begin(target)
        try:
            (search.search_further if self._further else search.search)(line)
        except Stopped as stop:
            if not search.found:
                raise
            self.session.note(messages.stopped_looking_for_steps(stop))
        except Unmeasurable as error:
            if not search.found:
                return self._unmeasurable(target, error.sha)
            self.session.note(messages.numbers_ceased(error.sha))
        if search.found:
            return [self._span(line, step) for step in search.found]
        if not search.moved:
            return self._unchanged(target, looked_back=False)
        return self._gradual()

    def looks_further(self) -> bool:
        self._further = self._search.has_more
        return self._further

    def _begin(self, target: Target) -> None:
        search = self._search
        assert target.good
        search.compare_ends(target.good, target.bad)  # Another merge base may have been compared since.
        ends = search.ends[search.moved[0]]
        if _judge(target).limit is None:  # So that slow runs show as failures while the search goes on.
            middle = fmean(map(median, zip(*ends.values, strict=True)))
            self._target = replace(target, judge=self._judge_of(target, ends.name, middle))

    def _within(self, line: tuple[str, ...], span: Span) -> Sequence[Span] | Conclusion:
        steps = self._search.steps_on(line, self._step_of(span), self._further)
        if not steps and line[0] in span.line[span.high :]:
            self._undone.add(span.ends[1])
            if all(step.proof.after in self._undone for step in self._search.found):
                return self._gradual()
        return [self._span(line, step) for step in steps]

    def _gradual(self) -> Conclusion:
        search = self._search
        ends = search.ends[search.moved[0]]
        noise = search.sampler.noise(ends.name)
        proof = replace(self._shown(ends), tests=self._labels(search.moved))
        return conclusions.Gradual(noise if ends.shift.size < CLEAR_STEP * noise else None, proof=proof)

    def test(self, target: Target, span: Span, probe: Probe, known: Outcomes) -> Outcomes:
        sha = probe.shas[-1]
        for base in (probe.line[0], span.ends[0]):  # A branch's base may give no number.
            with contextlib.suppress(Unmeasurable):
                return {
                    sha: Outcome.FAIL
                    if self._search.has_step(base, sha, self._step_of(span))
                    else Outcome.PASS
                }
        return {sha: Outcome.SKIP}

    def confirm(self, target: Target, span: Span, flip: Flip) -> Proof | Conclusion | None:
        try:
            proved = self._search.confirm_step((flip.passing, flip.failing), self._step_of(span))
        except Unmeasurable:
            return None
        return self._proof(proved) if proved else None

    def review(self, answer: Answer) -> Answer:
        target, conclusion, sampler = answer.target, answer.conclusion, self._search.sampler
        for note in self._rows.notes(self.session.observations, target.good, target.bad):
            self.session.note(note)
        shown = conclusion.proof.metric
        if shown is None:
            return answer
        assert target.good
        order = (target.good, *self.session.graph(target).between([], target.bad), target.bad)
        conclusion = measurements.charted(conclusion, sampler, order)
        goes_on = conclusion.status is Status.FOUND and not (self._further or self.session.options.no_explain)
        if conclusion.status in (Status.FOUND, Status.RANGE) and not (goes_on and self._search.has_more):
            self._note_the_rest()
        limit = self.session.options.threshold
        moved = conclusion.status in (Status.FOUND, Status.RANGE, Status.GRADUAL)
        limit = measurements.limit_for(shown, sampler, moved) if limit is None else limit
        judge = self._judge_of(target, benchmarks.key(shown.name, shown.unit), limit)
        return Answer(replace(target, judge=judge), conclusion)

    def step(self, target: Target, seen: Observation) -> Step:
        judge, values, step = _judge(target), self._rows.values(seen), Step.of(seen)
        if judge.name is None:
            return step
        if judge.name not in values:
            return replace(step, outcome=Outcome.SKIP, reason=step.reason or messages.NO_SUCH_BENCHMARK)
        return replace(step, outcome=MetricJudge(judge).outcome(values), value=values[judge.name])

    def repeats(self, answer: Answer) -> Repeats | None:
        shown = answer.conclusion.proof.metric
        return Repeats(measurements.runs_to_tell(shown, self._search.sampler)) if shown else None

    def _new_search(self) -> BenchmarkSearch:
        return BenchmarkSearch(self._measure, self._rules, lambda name: self._rows.higher_is_better(name))

    def _judge_of(self, target: Target, name: str, limit: float | None) -> ByNumber:
        return replace(
            _judge(target), name=name, limit=limit, higher_is_better=self._rows.higher_is_better(name)
        )

    def _measure(self, sha: str, phase: Phase) -> Reading:
        confirming = phase is Phase.CONFIRM and all(
            seen.phase is not phase for seen in self.session.runs_at(sha)
        )
        reuse = Reuse.NOTHING if confirming else Reuse.SAME_COMMIT
        return self._rows.values(self.session.run(self._target, sha, phase, reuse))

    def _watch(self, stretch: Stretch) -> None:
        runs_a_turn = 1 if abs(stretch.change) >= 2 * LARGE else 3  # Roughly, for the estimate on show.
        to_go = runs_a_turn * (stretch.high - stretch.low - 1).bit_length() + 2 * self._rules.confirm
        self.session.show(Window(stretch.line, stretch.low, stretch.high, to_go))

    def _span(self, line: tuple[str, ...], step: LevelChange) -> Span:
        self._proved[step.proof.name, step.proof.after] = step.proof
        return Span(line, step.low, step.high, self._proof(step.proof), step.proof.name)

    def _step_of(self, span: Span) -> Comparison:
        return self._proved[span.benchmark, span.ends[1]]

    def _proof(self, proved: Comparison) -> Proof:
        runs = measurements.confirming_runs(proved, self.session.observations, self._rows)
        return replace(self._shown(proved), runs=runs, tests=self._labels([proved.name]))

    def _shown(self, seen: Comparison) -> Proof:
        return Proof(metric=measurements.change(seen, self._search.sampler))

    def _labels(self, keys: Iterable[str]) -> tuple[str, ...]:
        names = (benchmarks.name_and_unit(key)[0] for key in keys)
        return tuple(dict.fromkeys(names)) if self.session.options.metric_file else ()

    def _unchanged(self, target: Target, looked_back: bool) -> Conclusion:
        search, limit = self._search, self.session.options.threshold
        if search.past_at_good:
            return conclusions.BothPastThreshold(proof=self._shown(search.ends[search.past_at_good[0]]))
        every = search.ends.values()
        worst = max(every, key=lambda ends: ends.shift.size)
        at_bad = {worst.name: median(after for _, after in worst.values)}
        fell = (ends.name for ends in every if ends.direction < 0 and self._rows.follows_option(ends.name))
        return conclusions.NumberUnchanged(
            benchmarks=len(every),
            looked_back=looked_back,
            past_threshold=MetricJudge(self._judge_of(target, worst.name, limit)).outcome(at_bad)
            is Outcome.FAIL,
            unsettled=tuple(
                benchmarks.name_and_unit(ends.name)[0] for ends in every if not ends.settled and limit is None
            ),
            fell=tuple(dict.fromkeys(benchmarks.name_and_unit(name)[0] for name in fell)),
            too_small=limit is None and not search.sampler.noise(worst.name) and worst.shift.size > 0,
            proof=self._shown(worst),
        )

    def _unmeasurable(self, target: Target, sha: str) -> Conclusion:
        runs = self.session.runs_at(sha)
        skips = [seen for seen in runs if seen.outcome is Outcome.SKIP and not seen.verdict.values]
        if not skips:
            return conclusions.NoCommonBenchmark(sha)
        if len(skips) < len(runs):
            return conclusions.NumberUnreliable(len(runs), tuple(map(Step.of, skips)))
        end, proof = End.BAD if sha == target.bad else End.GOOD, Proof(excerpt=skips[0].verdict.excerpt)
        return conclusions.UntestableEnd(end, Step.of(skips[0]), proof=proof)

    def _note_the_rest(self) -> None:
        options, search = self.session.options, self._search
        for ends in search.unexplained():
            self.session.note(
                messages.more_than_explained(measurements.change(ends, search.sampler), options)
            )
        if search.unsearched:
            self.session.note(messages.not_searched(self._labels(search.unsearched)))


def _judge(target: Target) -> ByNumber:
    assert isinstance(target.judge, ByNumber)
    return target.judge
