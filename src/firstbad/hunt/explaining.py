"""Lets `explain` make its runs through a session."""

from collections.abc import Sequence
from dataclasses import replace

from firstbad.hunt.runs.session import Session
from firstbad.hunt.runs.target import Target
from firstbad.judges.settings import ByTests
from firstbad.model import Failure, Observation, Phase
from firstbad.sandbox.runner import Reuse


class ExplainingRuns:
    def __init__(self, session: Session, target: Target) -> None:
        self._session, self._target = session, target
        self.failure, self.by_tests = target.failure, target.by_tests

    @property
    def observations(self) -> Sequence[Observation]:
        return self._session.observations

    def run(self, sha: str, warm: bool = False) -> Observation:
        return self._session.run(
            self._target, sha, Phase.EXPLAIN, Reuse.SAME_DEPENDENCIES if warm else Reuse.NOTHING
        )

    def run_whole(self, sha: str, failure: Failure, ids_at: str) -> Observation:
        whole = replace(self._target, judge=ByTests(ids_at), failure=replace(failure, step=self.failure.step))
        return self._session.run(whole, sha, Phase.EXPLAIN)

    def message(self, text: str) -> None:
        self._session.listener.message(text)
