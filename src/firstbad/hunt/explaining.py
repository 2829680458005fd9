"""Lets `explain/` make its runs through a session."""

from collections.abc import Sequence

from firstbad.explain import culprit
from firstbad.hunt.session import Session
from firstbad.judges.tests import TestJudge
from firstbad.model import Failure, Observation, Phase
from firstbad.result import Result


def survey(session: Session, result: Result) -> Result:
    return culprit.add_blast_radius(session.store, result)


def explain(session: Session, result: Result) -> Result:
    return culprit.explain(session.store, result, _SessionRuns(session))


class _SessionRuns:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.failure = session.failure
        self.by_tests = session.own_judge is None

    @property
    def observations(self) -> Sequence[Observation]:
        return self._session.observations

    def run(self, sha: str, warm: bool = False) -> Observation:
        return self._session.run(sha, Phase.EXPLAIN, warm=warm)

    def run_whole(self, sha: str, failure: Failure, ids_at: str) -> Observation:
        judge = TestJudge(self._session.store, ids_at, failure, narrow=False)
        return self._session.run(sha, Phase.EXPLAIN, judge=judge)

    def message(self, text: str) -> None:
        self._session.listener.message(text)
