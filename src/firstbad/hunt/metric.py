"""`--metric`, `--metric-file` and `--wall-time`: find the commits at which a number got worse."""

from dataclasses import replace
from statistics import fmean, median

from firstbad.hunt import answers, older
from firstbad.hunt.metric_answers import Findings
from firstbad.hunt.missing_command import refuse_missing_command
from firstbad.hunt.progress import Window
from firstbad.hunt.session import Session, Stopped
from firstbad.judges.metric import MetricJudge
from firstbad.judges.settings import ByNumber
from firstbad.model import Outcome, Phase, Status, short
from firstbad.result import Result
from firstbad.search.asking import Probe, drive
from firstbad.search.steps import Rules
from firstbad.search.steps_bench import Reading, Unmeasurable
from firstbad.search.steps_descent import Stretch
from firstbad.search.steps_suite import Suite

RUNS_A_TURN = 6  # For the estimate on show: two rounds of three commits.


def hunt_metric(session: Session) -> Result:
    return _Hunt(session).answer()


class _Hunt:
    """Every run is asked for alone, so no two commits are ever measured at once, whatever `--jobs` says."""

    def __init__(self, session: Session) -> None:
        options = session.options
        self.session = session
        self.judge = ByNumber(
            options.metric, options.metric_file, options.higher_is_better, None, limit=options.threshold
        )
        rules = Rules(1 - options.confidence, options.confirm, options.threshold, self._watch)
        self.suite = Suite(rules, options.higher_is_better)
        self._confirming: set[str] = set()

    def answer(self) -> Result:
        session = self.session
        if session.options.jobs > 1:
            session.note("Commits were measured one at a time: runs that overlap disturb each other.")
        # This run warms the machine's caches, and shows whether the command fails when the number is bad.
        first = session.run(session.bad, Phase.ANCHOR, judge=MetricJudge(self.judge))
        if not first.verdict.values:
            refuse_missing_command(session, first)
            return self._unmeasurable(session.bad)
        self.judge = replace(self.judge, tolerated=first.exit_code)
        try:
            return self._prove_ends() or self._search()
        except Unmeasurable as error:
            return self._unmeasurable(error.sha)

    def _prove_ends(self) -> Result | None:
        session, suite = self.session, self.suite
        given = session.good
        if given is None:
            self._look_back()
        else:
            self._compare(given)
        if not suite.ends:
            return answers.nothing_passes(
                session, [seen for seen in session.observations if seen.sha != session.bad]
            )
        if not suite.moved:
            return self._findings().nothing_moved(looked_back=given is None)
        assert session.good
        if (base := older.ancestor(session, session.good)) != session.good:
            self._compare(base)
            if not suite.moved:
                return self._findings().base_is_no_better()
        return None

    def _compare(self, good: str) -> None:
        self.session.listener.message(f"Measuring {short(good)} and {short(self.session.bad)} in turn.")
        drive(self.suite.compare_ends(good, self.session.bad), self._measure)
        self.session.good = good

    def _look_back(self) -> None:
        blind: set[str] = set()
        for stop in older.stops(self.session, blind.__contains__):
            try:
                self._compare(stop)
            except Unmeasurable as error:
                if error.sha != stop:
                    raise
                blind.add(stop)
            if self.suite.moved:
                self.session.note("The good end was found by looking back.")
                return

    def _search(self) -> Result:
        session, suite = self.session, self.suite
        assert session.good
        ends = suite.ends[suite.moved[0]]
        if self.judge.limit is None:  # So that slow runs show as failures while the search goes on.
            middle = fmean(map(median, zip(*ends.values, strict=True)))
            self.judge = replace(self.judge, name=ends.name, limit=middle)
        graph = session.graph(session.good, session.bad)
        try:
            drive(suite.search(graph.line(session.good, session.bad), graph), self._measure)
        except Stopped as reason:
            if not suite.found:
                raise
            session.note(f"{reason} while looking for further steps; `--resume` goes on from there.")
        except Unmeasurable as error:
            if not suite.found:
                raise
            session.note(f"{short(error.sha)} stopped giving numbers, so there may be further steps.")
        return self._findings().after_search()

    def _findings(self) -> Findings:
        return Findings(self.session, self.suite, self.judge)

    def _measure(self, probe: Probe) -> Reading:
        fresh_install = probe.phase is Phase.CONFIRM and probe.sha not in self._confirming
        if fresh_install:
            self._confirming.add(probe.sha)
        seen = self.session.run(
            probe.sha, probe.phase, judge=MetricJudge(self.judge), again=not fresh_install
        )
        return seen.verdict.values

    def _watch(self, stretch: Stretch) -> None:
        to_go = RUNS_A_TURN * (stretch.high - stretch.low - 1).bit_length() + 2 * self.session.options.confirm
        window = Window(stretch.line, stretch.low, stretch.high, to_go)
        self.session.candidates = window.suspects
        self.session.listener.narrowed(window)

    def _unmeasurable(self, sha: str) -> Result:
        session = self.session
        runs = [seen for seen in session.observations if seen.sha == sha]
        skips = [seen for seen in runs if seen.outcome is Outcome.SKIP and not seen.verdict.values]
        if skips and len(skips) == len(runs):
            result = answers.untestable_end(session, skips[0])
            check = "Check that the command succeeds there and gives the number."
            return replace(result, next_steps=(check, *result.next_steps), failure=skips[0].verdict.excerpt)
        if skips:
            return session.result(
                Status.FLAKY,
                f"{short(sha)} gave a number in only {len(runs) - len(skips)} of {len(runs)} runs, "
                f"so nobody is named: {skips[-1].verdict.reason}.",
                next_steps=(f"Make the benchmark reliable first. A failed run's log is `{skips[-1].log}`.",),
            )
        return session.result(
            Status.UNSUPPORTED,
            f"{short(sha)} and the bad end have no benchmark in common.",
            next_steps=(
                "Lay today's benchmarks over every commit with `--overlay`, or choose a later `--good`.",
            ),
        )
