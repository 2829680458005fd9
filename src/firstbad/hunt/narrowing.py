"""The search itself: ask the strategy, run what it asks for, and tell it."""

from firstbad.hunt import evidence, shortcuts
from firstbad.hunt.progress import Window
from firstbad.hunt.session import Session, Stopped
from firstbad.model import Outcome, Phase
from firstbad.probe.runner import Reuse
from firstbad.search.descent import Advice, Descent, Flip, Hidden, Probe
from firstbad.search.line import runs_needed


class Narrowing:
    def __init__(self, session: Session, good: str) -> None:
        self._session = session
        graph = session.graph(good, session.bad)
        self._descent = Descent(graph, good, session.bad, lambda line: shortcuts.weights(session, line))
        self._twins = shortcuts.Twins(session, good, session.bad)
        self._borrowed: dict[str, Outcome] = {}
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
                elif not (isinstance(advice, Hidden) and self._doubt_skips(advice)):
                    session.candidates = (
                        advice.candidates if isinstance(advice, Hidden) else (advice.culprit,)
                    )
                    return advice
        except Stopped:
            session.candidates = self._descent.candidates(self._known())
            raise

    def _known(self) -> dict[str, Outcome]:
        return {**self._borrowed, **evidence.outcomes(self._session)}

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
