"""Lets `explain` make its runs through a session."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from firstbad.explain.bumps.runs import InstallCheck
from firstbad.hunt.drift.signs import script_of
from firstbad.hunt.runs.dispatch import Tick
from firstbad.hunt.runs.session import Session
from firstbad.hunt.runs.target import Target
from firstbad.hunt.shortcuts import try_sharing_installs
from firstbad.judges.settings import ByTests
from firstbad.judges.tracing import TracingJudge
from firstbad.model import Failure, Observation, Outcome, Phase, Verdict
from firstbad.sandbox.interfaces import Exit, Judge, Launch, Run
from firstbad.sandbox.run_request import Reuse, RunRequest


@dataclass(frozen=True)
class _InstallJudge:
    """Looks at a run's install while its tree is still there."""

    inner: Judge
    check: InstallCheck

    def prepare(self, run: Run, launch: Launch) -> Launch:
        return self.inner.prepare(run, launch)

    def judge(self, run: Run, ended: Exit) -> Verdict:
        verdict = self.inner.judge(run, ended)
        objection = self.check(run, ended.output, verdict.outcome is Outcome.PASS)
        return Verdict.because(objection) if objection else verdict


class ExplainingRuns:
    def __init__(self, session: Session, target: Target) -> None:
        self._session, self._target = session, target
        self.failure, self.by_tests = target.failure, target.by_tests
        self.confirm = session.options.confirm

    @property
    def observations(self) -> Sequence[Observation]:
        return self._session.observations

    @property
    def script(self) -> str:
        return script_of(self._session, self._target)

    def run(self, sha: str, warm: bool = False) -> Observation:
        if warm:
            self._target = try_sharing_installs(self._session, self._target)
        return self._session.run(
            self._target, sha, Phase.EXPLAIN, Reuse.SAME_DEPENDENCIES if warm else Reuse.NOTHING
        )

    def run_checking(self, sha: str, check: InstallCheck) -> Observation:
        return self._run_judged_by(lambda judge: _InstallJudge(judge, check), sha, Reuse.NOTHING)

    def run_tracing(self, sha: str, paths: Sequence[str]) -> Observation:
        return self._run_judged_by(lambda judge: TracingJudge(judge, paths), sha, Reuse.SAME_COMMIT)

    def _run_judged_by(self, wrapped: Callable[[Judge], Judge], sha: str, reuse: Reuse) -> Observation:
        def perform(request: RunRequest, log: Path, tick: Tick) -> Observation:
            return self._session.runner.run(replace(request, judge=wrapped(request.judge)), log, tick)

        return self._session.run_all(self._target, [(sha, reuse)], Phase.EXPLAIN, perform=perform)[0]

    def run_whole(self, sha: str, failure: Failure, ids_at: str) -> Observation:
        whole = replace(self._target, judge=ByTests(ids_at), failure=replace(failure, step=self.failure.step))
        return self._session.run(whole, sha, Phase.EXPLAIN, Reuse.SAME_COMMIT)

    def message(self, text: str) -> None:
        self._session.listener.message(text)
