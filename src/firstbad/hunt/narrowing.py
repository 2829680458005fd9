"""The search itself: ask the strategy, run what it asks for, and tell it."""

from firstbad.hunt import evidence, shortcuts
from firstbad.hunt.progress import Window
from firstbad.hunt.session import Session, Stopped
from firstbad.hunt.weights import weights
from firstbad.model import Outcome, Phase, TestState
from firstbad.sandbox.runner import Reuse
from firstbad.search.descent import Advice, Descent, Flip, Hidden, Probe
from firstbad.search.line import runs_needed


class Narrowing:
    def __init__(self, session: Session, good: str) -> None:
        self._session = session
        graph = session.graph(good, session.bad)
        self._descent = Descent(graph, good, session.bad, lambda line: weights(session, line))
        self._twins = shortcuts.Twins(session, good, session.bad)
        self._borrowed: dict[str, Outcome] = {}
        self._steers_past_named_tests = not (session.failure.tests or session.own_judge)
        session.dispatcher.recall(Phase.SEARCH, session.question())

    def advise(self, width: int) -> Advice:
        """What to test next, after the commits whose twins have been tested."""
        while True:
            known = self._known()
            advice = self._descent.advise(known, width)
            if not isinstance(advice, Probe) or advice.decisive:
                return advice
            borrowed = {sha: said for sha in advice.shas if (said := self._twins.verdict(sha, known))}
            if not borrowed:
                return advice
            self._borrowed |= borrowed

    def conclude(self) -> Flip | Hidden:
        session = self._session
        try:
            while True:
                advice = self.advise(session.width)
                if isinstance(advice, Probe):
                    self._test(advice)
                elif self._steers_past_named_tests:
                    self._steers_past_named_tests = False
                    self._borrowed.clear()
                elif isinstance(advice, Flip) and self._set_aside_mended(advice):
                    self._borrowed.clear()
                elif not (isinstance(advice, Hidden) and self._doubt_skips(advice)):
                    session.candidates = (
                        advice.candidates if isinstance(advice, Hidden) else (advice.culprit,)
                    )
                    return advice
        except Stopped:
            self._steers_past_named_tests = False
            session.candidates = self._descent.candidates(self._known())
            raise

    def _known(self) -> dict[str, Outcome]:
        known = {**self._borrowed, **evidence.outcomes(self._session)}
        if self._steers_past_named_tests:
            # The bad end names no test, so these may have another fault. Look for a pass after them first.
            named = (seen.sha for seen in list(self._session.observations) if seen.verdict.failed)
            known |= {sha: Outcome.PASS for sha in named if known.get(sha) is Outcome.FAIL}
        return known

    def _test(self, probe: Probe) -> None:
        session = self._session
        suspects = probe.high - probe.low
        to_go = runs_needed(suspects, session.width) * session.width + 2 * session.options.confirm
        session.listener.narrowed(Window(probe.line, probe.low, probe.high, to_go))

        def needed(sha: str) -> bool:
            known = self._known()
            at = probe.shas.index(sha)
            older, newer = (probe.shas[:at], probe.shas[at + 1 :])
            return not any(known.get(other) is Outcome.FAIL for other in older) and not any(
                known.get(other) is Outcome.PASS for other in newer
            )

        reuse = Reuse.NOTHING if probe.decisive else Reuse.SAME_DEPENDENCIES
        evidence.try_commits(session, [(sha, reuse) for sha in probe.shas], Phase.SEARCH, needed)

    def _set_aside_mended(self, flip: Flip) -> bool:
        """Stop hunting the tests that this commit broke and a later one passes: they broke again since."""
        session = self._session
        runs = [seen for seen in session.observations if evidence.reading(session, seen)]
        broken = {test for seen in runs if seen.sha == flip.culprit for test in evidence.failing_tests(seen)}
        mended: set[str] = set()
        for seen in runs:
            passed = {test for test in broken if seen.verdict.tests.get(test) is TestState.PASSED}
            if passed and flip.culprit in self._descent.graph.ancestors([seen.sha]) - {seen.sha}:
                mended |= passed
        rest = [test for test in session.failure.tests if test not in mended]
        if not 0 < len(rest) < len(session.failure.tests):
            return False
        evidence.hunt_only(session, rest)
        return True

    def _doubt_skips(self, hidden: Hidden) -> bool:
        """Run again, by itself and afresh, a commit that a shortcut may have made untestable."""
        newest = {seen.sha: seen for seen in self._session.observations if seen.phase is Phase.SEARCH}
        for sha in hidden.candidates:
            seen = newest.get(sha)
            clean = any(run.sha == sha and evidence.is_clean(run) for run in self._session.observations)
            if seen and seen.outcome is Outcome.SKIP and not clean:
                evidence.try_commit(self._session, sha, Phase.SEARCH)
                return True
        return False
