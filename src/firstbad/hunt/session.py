"""One search in progress: its ends, what it hunts, the shortcuts that it may take, and its runs."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from firstbad.errors import Stopped
from firstbad.git import history
from firstbad.git.repo import Repo
from firstbad.git.store import Store
from firstbad.hunt.dispatch import Dispatcher
from firstbad.hunt.progress import Listener
from firstbad.hunt.reproduce import reproduce_line
from firstbad.judges.settings import JudgeSettings
from firstbad.judges.tests import TestJudge
from firstbad.model import Commit, Failure, Observation, Phase, Status
from firstbad.predicate import script as predicate
from firstbad.predicate.repeats import Repeats
from firstbad.report.safe import redact
from firstbad.request import Request
from firstbad.result import Result, Step
from firstbad.sandbox.interfaces import Executor, Judge
from firstbad.sandbox.runner import Reuse, Runner, RunRequest
from firstbad.search.graph import Graph

__all__ = ["Session", "Stopped"]

SUSPECTS_DESCRIBED = 20


class Session:
    def __init__(
        self,
        request: Request,
        repo: Repo,
        store: Store,
        ends: tuple[str | None, str],
        executor: Executor,
        runner: Runner,
        dispatcher: Dispatcher,
        out: Path,
        listener: Listener,
    ) -> None:
        self.request = request
        self.options = request.options
        self.repo = (
            repo  # The user's. Read commits from the store, which also has what a shallow clone lacks.
        )
        self.store = store
        self.good, self.bad = ends
        self.executor = executor
        self.runner = runner
        self.dispatcher = dispatcher
        self.out = out
        self.listener = listener
        self.failure = Failure()
        self.candidates: Sequence[str] = ()
        self.settings: JudgeSettings | None = None
        self.repeats = Repeats()
        self.own_judge: Judge | None = None  # In place of the one that goes by tests and exit codes.
        self.own_workflows = False
        self.narrowed = False
        self.reuses_installs = True
        self.width = 1  # Runs at once; more only when simultaneous runs of a good commit have passed.
        self.careful = False  # No shortcuts at all.
        self._notes = list(request.notes)
        self._commits = {commit.sha: commit for commit in request.line}
        self._graphs: dict[tuple[str, str], Graph] = {}
        self._judges: dict[tuple[Failure, bool], TestJudge] = {}

    @property
    def observations(self) -> list[Observation]:
        return self.dispatcher.observations

    @property
    def judge(self) -> Judge:
        return self.own_judge or self.test_judge(self.failure, self.narrowed)

    @judge.setter
    def judge(self, judge: Judge) -> None:
        self.own_judge = judge

    def test_judge(self, failure: Failure, narrow: bool) -> TestJudge:
        if (failure, narrow) not in self._judges:
            self._judges[failure, narrow] = TestJudge(self.store, self.bad, failure, narrow)
        return self._judges[failure, narrow]

    @property
    def setting(self) -> str:
        """Observations of different settings say nothing of each other."""
        return f"{'own' if self.own_workflows else 'given'}/{'careful' if self.careful else 'quick'}/"

    def question(self, judge: Judge | None = None) -> str:
        return f"{self.setting}{self.failure.step or ''}/{(judge or self.judge).question}"

    def run(
        self, sha: str, phase: Phase, *, judge: Judge | None = None, warm: bool = False, again: bool = False
    ) -> Observation:
        """`warm` may reuse the install of a commit with the same dependency files; `again` only this commit's."""
        reuse = Reuse.SAME_DEPENDENCIES if warm else Reuse.SAME_COMMIT if again else Reuse.NOTHING
        return self.run_all([(sha, reuse)], phase, judge=judge)[0]

    def run_all(
        self,
        runs: Iterable[tuple[str, Reuse]],
        phase: Phase,
        *,
        judge: Judge | None = None,
        width: int | None = None,
        needed: Callable[[str], bool] = lambda sha: True,
    ) -> list[Observation]:
        chosen = judge or self.judge
        trials = [
            RunRequest(sha, phase, self.executor, chosen, self.failure, self._allowed(reuse))
            for sha, reuse in runs
        ]
        return self.dispatcher.run_all(trials, self.question(chosen), width or self.width, needed)

    def _allowed(self, reuse: Reuse) -> Reuse:
        if self.careful:
            return Reuse.NOTHING
        return Reuse.SAME_COMMIT if reuse is Reuse.SAME_DEPENDENCIES and not self.reuses_installs else reuse

    def graph(self, good: str, bad: str) -> Graph:
        if (good, bad) not in self._graphs:
            line = [commit.sha for commit in self.request.line]
            self._graphs[good, bad] = (
                Graph.of_line(line[line.index(good) : line.index(bad) + 1])
                if line
                else Graph(history.parents_between(self.store, good, bad))
            )
        return self._graphs[good, bad]

    def describe(self, sha: str) -> Commit:
        return self.describe_all([sha])[0]

    def describe_all(self, shas: Sequence[str]) -> tuple[Commit, ...]:
        unknown = {sha for sha in shas if sha not in self._commits}
        self._commits |= {commit.sha: commit for commit in history.describe(self.store, unknown)}
        return tuple(self._commits[sha] for sha in shas)

    def note(self, text: str) -> None:
        """A sentence for the person watching, and for the report."""
        if text not in self._notes:
            self._notes.append(text)
            self.listener.message(text)

    def result(self, status: Status, summary: str, **fields: Any) -> Result:
        failures = (seen.verdict.excerpt for seen in self.observations if seen.sha == self.bad)
        usual: dict[str, Any] = {
            "good": self.describe(self.good) if self.good else None,
            "bad": self.describe(self.bad),
            "suspects": self.describe_all(fields.get("candidates", ())[:SUSPECTS_DESCRIBED]),
            "predicate": str(self.out / predicate.FILE_NAME),
            "tests": self.failure.tests,
            "failure": next(filter(None, failures), ""),
            "command": redact(self.executor.command, self.runner.secrets),
        }
        return self.brought_up_to_date(Result(status, summary, **{**usual, **fields}))

    def brought_up_to_date(self, result: Result) -> Result:
        """The same answer, with the runs and notes that have come since."""
        proved = result.status in (Status.FOUND, Status.RANGE)
        good, bad = (result.parent, result.culprit) if result.culprit else (result.good, result.bad)
        line = "" if self.request.line else reproduce_line(self.request, good, bad)
        return replace(
            result,
            steps=result.steps + tuple(map(Step.of, self.observations[len(result.steps) :])),
            notes=tuple(dict.fromkeys((*result.notes, *self._notes, *self.executor.notes(proved)))),
            reproduce=result.reproduce or redact(line, self.runner.secrets),
            seconds=round(self.dispatcher.seconds, 3),
        )
