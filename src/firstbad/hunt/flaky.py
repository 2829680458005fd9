"""`--flaky`: find the commit at which a failure became more frequent."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING

from firstbad.errors import FirstbadError
from firstbad.frameworks import read_failure
from firstbad.hunt import answers, evidence, older
from firstbad.hunt.bad_end import MAX_HUNTED_TESTS
from firstbad.hunt.evidence import lacks_command
from firstbad.hunt.progress import Window
from firstbad.hunt.session import Session, Stopped
from firstbad.model import Failure, Observation, Outcome, Status, counted, short
from firstbad.predicate.repeats import repeats_for
from firstbad.result import Odds, Result, Step, Tally
from firstbad.search.asking import Probe, drive

if TYPE_CHECKING:
    from firstbad.search.bayes import Posterior
    from firstbad.search.bayes_search import Located

MAX_RUNS = 5000  # Unless `--max-runs` says otherwise.
_TIGHTEN = (
    "Tighten the reproduction: fix random seeds, clocks and test order, or loop the test inside the command."
)


def advice(failures: int, runs: int, commits: int, confidence: float, seconds_per_run: float) -> str:
    """What `--flaky` would cost at the rate seen; at 1 in 30 when no failure was."""
    needed = expected_runs(failures / runs if failures else 1 / 30, commits, confidence)
    seconds = needed * seconds_per_run
    size, unit = (3600, "hour") if seconds > 7200 else (60, "minute") if seconds > 120 else (1, "second")
    rate = f"the rate seen ({failures} in {runs})" if failures else "a rate of 1 in 30"
    return (
        f"Or search statistically with `--flaky`: at {rate} that would take about "
        f"{float(f'{needed:.2g}'):,.0f} runs, or {counted(max(round(seconds / size), 1), unit)}."
    )


def expected_runs(rate: float, commits: int, confidence: float) -> int:
    """The bits to learn, over what one run can teach when only bad commits fail (a Z-channel's capacity).

    The bits are the culprit's place, the certainty asked for, and about four for the unknown rates.
    """
    rate = min(max(rate, 1e-3), 0.999)
    capacity = math.log2(1 + rate * (1 - rate) ** ((1 - rate) / rate))
    return math.ceil((math.log2(max(commits, 1) / (1 - confidence)) + 4) / capacity)


def hunt_flaky(session: Session) -> Result:
    return _Hunt(session).answer()


class _Hunt:
    def __init__(self, session: Session) -> None:
        from firstbad.search.bayes_search import FlakySearch  # It imports NumPy, which `advice` need not.

        self.session = session
        self.search = FlakySearch(session.options.confidence, session.options.confirm, self._watch)
        self.counts = self.search.counts
        self._named = False

    def answer(self) -> Result:
        session = self.session
        if session.good:
            session.good = older.ancestor(session, session.good)
        if session.good == session.bad:
            raise FirstbadError("The good end is not older than the bad end.", "Choose an earlier `--good`.")
        session.failure = evidence.any_failure()
        if not drive(self.search.see_failure(session.bad), self._run):
            session.failure = Failure()
            return self._untestable(session.bad) if self.counts.untestable else self._never_failed()
        if session.good is None:
            stops = older.stops(session, lambda sha: sha in self.counts.untestable)
            session.good = drive(self.search.look_back(session.bad, stops), self._run)
            if session.good is None:
                return self._no_culprit("as far back as the history goes")
            session.note("The good end was found by looking back.")
        return self._between(session.good)

    def _between(self, good: str) -> Result:
        from firstbad.search.bayes_line import DeadEnd, NoCulprit

        session = self.session
        graph = session.graph(good, session.bad)
        line = graph.line(good, session.bad)
        try:
            found = drive(self.search.locate(line, graph), self._run)
        except Stopped as reason:
            if self.search.located is None:
                raise
            session.note(f"{reason} inside the merge; `--resume` goes on from there.")
            found = self.search.located
        if isinstance(found, DeadEnd):
            return self._untestable(line[found.at])
        if isinstance(found, NoCulprit):
            at_good, at_bad = self.counts.at(good), self.counts.at(session.bad)
            return self._no_culprit(f"{_rate(at_good)} at the good end, {_rate(at_bad)} at the bad end")
        return self._located(found)

    def _run(self, probe: Probe) -> Outcome:
        session = self.session
        if session.options.max_runs is None and len(session.observations) >= MAX_RUNS:
            raise Stopped(f"The default limit of {MAX_RUNS:,} runs, which `--max-runs` lifts, was reached")
        seen = session.run(probe.sha, probe.phase, again=True)
        return seen.outcome if self._named or seen.outcome is not Outcome.FAIL else self._name_failure(seen)

    def _name_failure(self, seen: Observation) -> Outcome:
        """The first failure says what to hunt. The whole command still runs, as a race may need the rest."""
        hints, failed = self.session.request.hints, seen.verdict.failed
        asked = hints.tests or (read_failure(hints.log).tests if hints.log else ())
        wanted = tuple(test for test in failed if any(part in test for part in asked))
        if hints.tests and failed and not wanted:
            return Outcome.PASS
        missing = lacks_command(seen)
        self.session.failure = Failure(
            (wanted or failed)[:MAX_HUNTED_TESTS], seen.verdict.runner, seen.step, seen.timed_out, missing
        )
        self._named = True
        return Outcome.FAIL

    def _watch(self, line: tuple[str, ...], posterior: "Posterior") -> None:
        session, confidence = self.session, self.session.options.confidence
        low, high = posterior.span(confidence)
        total = self.counts.total
        rate = min(2 * total.failures / total.runs, 1)  # About half of the runs are at bad commits.
        window = Window(line, low, high, expected_runs(rate, high - low, confidence))
        session.candidates = window.suspects
        session.listener.narrowed(window)

    def _located(self, found: "Located") -> Result:
        session, culprit = self.session, found.candidates[-1]
        confidence = max(session.options.confidence, min(math.floor((1 - found.risk) * 1000), 999) / 1000)
        odds = Odds(confidence, self.counts.at(culprit), self.counts.at(found.parent))
        runs = [seen for seen in session.observations if seen.sha in (culprit, found.parent)]
        runs = [seen for seen in runs if seen.outcome is not Outcome.SKIP]
        session.repeats = repeats_for(odds)
        what = answers.listed(session.failure.tests) or "the check"
        sure = f"{100 * confidence:g}% confidence"
        if len(found.candidates) > 1:
            return session.result(
                Status.RANGE,
                f"With {sure}, one of {counted(len(found.candidates), 'commit')} made {what} fail more often: "
                f"{_rate(odds.parent)} failed at {short(found.parent)} and {_rate(odds.culprit)} at "
                f"{short(culprit)}, and those between cannot be tested.",
                next_steps=("Read these commits, or make them testable with `--setup` or `--overlay`.",),
                candidates=found.candidates,
                confirmation=tuple(map(Step.of, runs)),
                odds=odds,
            )
        if found.only_together:
            session.note(
                "The merged branch alone does not fail more often: the two sides break only together."
            )
        return session.result(
            Status.FOUND,
            f"{short(culprit)} made {what} fail more often, with {sure}: "
            f"it failed {_rate(odds.culprit)} and its parent {_rate(odds.parent)}.",
            next_steps=(
                f"Revert {short(culprit)}, or fix forward: the predicate repeats the check for you.",
            ),
            culprit=session.describe(culprit),
            parent=session.describe(found.parent),
            confirmation=tuple(map(Step.of, runs)),
            merge=found.merge,
            odds=odds,
            failure=next((seen.verdict.excerpt for seen in runs if seen.outcome is Outcome.FAIL), ""),
        )

    def _no_culprit(self, where: str) -> Result:
        session, total = self.session, self.counts.total
        if total.failures == total.runs:
            runs = [seen for seen in session.observations if seen.sha != session.bad]
            at_good = [seen for seen in runs if seen.sha == session.good]
            return answers.good_fails(session, at_good) if at_good else answers.nothing_passes(session, runs)
        what = answers.listed(session.failure.tests) or "the check"
        return session.result(
            Status.FLAKY,
            f"No commit made {what} fail more often, so nobody is named: it failed {_rate(total)} "
            f"({total.failures / total.runs:.0%}) in all; {where}.",
            next_steps=(
                "The flake is older than this range, or comes from outside the repository.",
                _TIGHTEN,
            ),
        )

    def _never_failed(self) -> Result:
        session = self.session
        runs = self.counts.at(session.bad).runs
        unseen = 1 - (1 - session.options.confidence) ** (1 / runs)
        in_ci = ", although CI failed there" if session.request.hints.ci_failed else ""
        result = answers.bad_passes(session, session.observations)
        return replace(
            result,
            summary=f"Nothing to bisect: the bad end {short(session.bad)} passed {counted(runs, 'run')}{in_ci}, "
            f"which rules out failure rates above {unseen:.0%} on this machine.",
            next_steps=("Make the failure likelier: loop the test inside the command, or load the machine.",),
        )

    def _untestable(self, sha: str) -> Result:
        skips = (seen for seen in self.session.observations if seen.outcome is Outcome.SKIP)
        return answers.untestable_end(self.session, next(seen for seen in skips if seen.sha == sha))


def _rate(tally: Tally) -> str:
    return f"{tally.failures} of {counted(tally.runs, 'run')}"
