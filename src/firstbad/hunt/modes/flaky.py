"""`--flaky`: a commit is bad when the check fails more often there. The whole command runs: a race may need it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from firstbad.conclusions import BadPasses, Conclusion, End, GoodFails, Proof, SameRate, UntestableEnd
from firstbad.hunt.modes import failure
from firstbad.hunt.modes.mode import Misled, Mode, Span
from firstbad.hunt.modes.verdict import proof_of
from firstbad.hunt.progress import Window
from firstbad.hunt.runs import evidence
from firstbad.hunt.runs.journal import JournalEntry
from firstbad.hunt.runs.target import Answer, Target
from firstbad.model import Failure, Outcome, Phase
from firstbad.predicate.repeats import Repeats, repeats_for
from firstbad.result import Odds, Step
from firstbad.sandbox.run_request import Reuse
from firstbad.search.line import Flip, Outcomes, Probe
from firstbad.search.rates.cost import expected_runs, runs_to_see
from firstbad.search.rates.counts import Counts
from firstbad.search.rates.posterior import Posterior
from firstbad.search.rates.search import CAUTION, DeadEnd, NoRise, RateSearch


class FlakyMode(Mode):
    overlap_trials = 4  # The good end may fail now and then by itself.

    def read_bad_end(self, target: Target) -> Target | Answer:
        session, hints = self.session, self.session.request.hints
        target, counts = replace(target, failure=failure.ANY_FAILURE), Counts()
        asked = hints.tests or failure.logged_failure(hints).tests
        while counts.at(target.bad).runs < runs_to_see(session.options.confidence):
            seen = session.run(target, target.bad, Phase.ANCHOR, Reuse.SAME_COMMIT)
            counts.add(target.bad, failure.outcome_for(seen, asked))
            if counts.total.failures:
                return failure.hunting(target, seen, asked)
            if counts.untestable:
                return Answer(replace(target, failure=Failure()), UntestableEnd(End.BAD, Step.of(seen)))
        runs = [seen for seen in session.observations if seen.outcome is not Outcome.SKIP]
        return Answer(replace(target, failure=Failure()), BadPasses(proof=proof_of(runs)))

    def test_end(self, target: Target, sha: str, end: End) -> Outcome:
        return self._search(target).compare(sha, target.bad, guessed=end is End.GUESS)

    def no_better(self, target: Target, sha: str, end: End) -> Conclusion | None:
        counts = self._search(target).counts
        if counts.total.failures == counts.total.runs or end is End.BASE or sha in counts.untestable:
            return None
        return SameRate(counts.total, None if end is End.GUESS else (counts.at(sha), counts.at(target.bad)))

    def narrow(
        self, target: Target, line: tuple[str, ...], within: Span | None
    ) -> Sequence[Span] | Conclusion:
        session, confidence = self.session, self.session.options.confidence
        session.recall(target, list(Phase))
        search = self._search(target)

        def watch(posterior: Posterior) -> None:
            low, high = posterior.span(confidence)
            total = search.counts.total
            rate = min(2 * total.failures / total.runs, 1)  # About half of the runs are at bad commits.
            session.show(Window(line, low, high, expected_runs(rate, high - low, confidence)))

        found = search.locate(line, watch)
        if isinstance(found, DeadEnd):
            skipped = next(seen for seen in session.runs_at(line[found.at]) if seen.outcome is Outcome.SKIP)
            return UntestableEnd(End.BAD if found.at else End.GOOD, Step.of(skipped))
        if isinstance(found, NoRise):
            return self.no_better(target, line[0], End.GOOD) or GoodFails(line[0])
        sure = max(confidence, min(math.floor((1 - (1 - found.chance) / CAUTION) * 1000), 999) / 1000)
        proof = self._proof(target, line[found.low], line[found.high], confidence if within else sure)
        return [Span(line, found.low, found.high, proof)]

    def test(self, target: Target, span: Span, probe: Probe, known: Outcomes) -> Outcomes:
        sha = probe.shas[-1]
        return {sha: self._search(target).side_of(sha, span.line[: span.low + 1], span.line[span.high :])}

    def confirm(self, target: Target, span: Span, flip: Flip) -> Proof | Conclusion | None:
        older, newer = span.line[: span.low + 1], span.line[span.high :]
        if not self._search(target).confirm_sides(flip.passing, flip.failing, older, newer):
            return None
        return self._proof(target, flip.passing, flip.failing, self.session.options.confidence)

    def repeats(self, answer: Answer) -> Repeats | None:
        odds = answer.conclusion.proof.odds
        return repeats_for(odds) if odds else Repeats()

    def _proof(self, target: Target, parent: str, culprit: str, confidence: float) -> Proof:
        self._see_failure_alone(target, culprit)
        counts = self._search(target).counts
        runs = [
            seen
            for seen, said in self._runs(target)
            if seen.sha in (parent, culprit) and said is not Outcome.SKIP
        ]
        failed = {
            test
            for seen in runs
            if seen.sha == culprit
            for test in (*seen.verdict.failed, *evidence.hunted_tests([seen]))
        }
        tests = tuple(test for test in target.failure.tests if test in failed)
        return replace(
            proof_of(runs), tests=tests, odds=Odds(confidence, counts.at(culprit), counts.at(parent))
        )

    def _see_failure_alone(self, target: Target, culprit: str) -> None:
        """Runs that collide, as over a port, look like an intermittent failure of the commit that opened it."""
        failures = [seen for seen, said in self._runs(target) if seen.sha == culprit and said is Outcome.FAIL]
        if not all(seen.overlapped for seen in failures):
            return
        rate = len(failures) / (self._search(target).counts.at(culprit).runs + 2)
        for _ in range(runs_to_see(self.session.options.confidence, max(rate / 2, 0.01))):
            if self.session.run(target, culprit, Phase.CONFIRM, Reuse.SAME_COMMIT).outcome is Outcome.FAIL:
                return
        raise Misled

    def _search(self, target: Target) -> RateSearch:
        def run_all(shas: Sequence[str], phase: Phase) -> list[Outcome]:
            runs = [(sha, Reuse.SAME_COMMIT) for sha in shas]
            made = self.session.run_all(target, runs, phase)
            alone = partial(self.session.run, target, phase=phase, reuse=Reuse.SAME_COMMIT)
            return [(alone(seen.sha) if _may_have_collided(seen) else seen).outcome for seen in made]

        counts, options = Counts((seen.sha, said) for seen, said in self._runs(target)), self.session.options
        return RateSearch(counts, run_all, 1 - options.confidence, options.confirm, target.shortcuts.width)

    def _runs(self, target: Target) -> list[tuple[JournalEntry, Outcome]]:
        """Runs that hunted other tests would show only their failures, except where the ids are the bad end's."""
        key, runs = self.session.key(target), []
        for seen in self.session.observations:
            if _may_have_collided(seen):
                continue
            if seen.key == key:
                runs.append((seen, seen.outcome))
            elif seen.sha == target.bad and seen.key and seen.key.shortcuts == key.shortcuts:
                asked = target.failure.tests or self.session.request.hints.tests
                runs.append((seen, failure.outcome_for(seen, asked)))
        return runs


def _may_have_collided(seen: JournalEntry) -> bool:
    return seen.overlapped and seen.outcome is Outcome.SKIP
