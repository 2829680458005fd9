"""What every phase of a search works with: the repository, the runs, and the person who is watching."""

import contextlib
import copy
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from firstbad.errors import Unsupported, Untestable
from firstbad.git import history
from firstbad.hunt.progress import Listener, Window
from firstbad.hunt.runs.dispatch import Dispatcher, Needed, Perform
from firstbad.hunt.runs.inputs import SearchInputs, make_executor, with_tools
from firstbad.hunt.runs.journal import JournalEntry
from firstbad.hunt.runs.key import Conditions, RunKey
from firstbad.hunt.runs.target import Target
from firstbad.judges.factory import make_judge
from firstbad.model import Commit, Phase
from firstbad.packages import AsOf
from firstbad.report.messages import search as messages
from firstbad.sandbox.interfaces import Executor, Judge
from firstbad.sandbox.run_request import Reuse, RunRequest
from firstbad.sandbox.runner import Runner
from firstbad.sandbox.secrets import Secrets
from firstbad.search.graph import Graph


class Session:
    """It holds nothing that a phase decides: that travels in a `Target`."""

    def __init__(self, inputs: SearchInputs, dispatcher: Dispatcher, out: Path, listener: Listener) -> None:
        self.request, self.options = inputs.request, inputs.request.options
        self.secrets, hints = Secrets(self.options.env, self.request.secrets), self.request.hints
        hints = replace(hints, log=self.secrets.hide(hints.log), tests=self.secrets.hide(hints.tests))
        self.request = replace(self.request, hints=hints)  # With the test ids as verdicts have them.
        self.repo, self.store = inputs.repo, inputs.store
        self.runner = Runner(self.request, self.store, inputs.area, inputs.executor, inputs.overlay)
        self.dispatcher, self.out, self.listener = dispatcher, out, listener
        self.ends = inputs.good, inputs.bad
        self.notes = list(self.request.notes)
        self._suspects: tuple[str, str] | None = None
        self._conditions = Conditions.of(self.request, inputs.search, inputs.executor.action_commits())
        self._commits = {commit.sha: commit for commit in self.request.line}
        self.as_of = AsOf.parse(self.options.as_of) if self.options.as_of else None
        self.explains_as_of: AsOf | None = None  # For commits that we make, which have no date of their own.
        self._executors = {(False, AsOf()): inputs.executor}
        self._judge = cache(partial(make_judge, repo=self.store, out=out))
        self.graph_between = cache(self._graph_between)
        self.tree_of = cache(partial(history.tree_of, self.store))
        for note in (*inputs.notes, *self._leave_out_missing_submodules(inputs)):
            self.note(note)
        self._opening_notes = len(self.notes)

    @property
    def observations(self) -> list[JournalEntry]:
        """Those that were installed as this session installs."""
        every = self.dispatcher.observations
        return [seen for seen in every if (seen.key and seen.key.as_of) == self.as_of]

    def installing(self, as_of: AsOf) -> "Session":
        """The same search, journal and limits, with the packages and tools of another moment."""
        other = copy.copy(self)
        other.as_of, other.explains_as_of = as_of, None
        return other

    def searching(self, as_of: AsOf, ends: tuple[str, str] | None = None) -> "Session":
        """For a search from the start. What CI saw was with today's packages, and says nothing of these."""
        other, hints = (
            self.installing(as_of),
            replace(self.request.hints, log="", ci_failed=False, verdicts={}),
        )
        other.options = replace(self.options, as_of=as_of.text)
        other.request = replace(self.request, options=other.options, hints=hints)
        other.ends, other._suspects = ends or self.ends, None
        return other

    def runs_at(self, sha: str) -> list[JournalEntry]:
        return [seen for seen in self.observations if seen.sha == sha]

    def key(self, target: Target) -> RunKey:
        return RunKey.of(self._conditions, target, self.as_of)

    def judge(self, target: Target) -> Judge:
        return self._judge(*self.secrets.reveal((target.judge, target.failure)))

    def executor(self, target: Target) -> Executor:
        tools = AsOf(toolchains=self.as_of.toolchains, actions=self.as_of.actions) if self.as_of else AsOf()
        key = target.own_workflows, tools
        if key not in self._executors:
            request = with_tools(self.request, tools)
            self._executors[key] = make_executor(request, self.store, self.ends[1], target.own_workflows)
        return self._executors[key]

    def run(
        self, target: Target, sha: str, phase: Phase, reuse: Reuse = Reuse.NOTHING, beside: str | None = None
    ) -> JournalEntry:
        return self.run_all(target, [(sha, reuse)], phase, beside=beside)[0]

    def run_all(
        self,
        target: Target,
        runs: Iterable[tuple[str, Reuse]],
        phase: Phase,
        needed: Needed = lambda sha: True,
        perform: Perform | None = None,
        beside: str | None = None,
    ) -> list[JournalEntry]:
        """`beside` is the commit that runs next. A run that needs an install makes that one's at the same time."""
        executor, judge, width = self.executor(target), self.judge(target), target.shortcuts.width
        ahead = beside if target.shortcuts.allowed and width == 1 and not self.as_of else None

        def request(sha: str, reuse: Reuse = Reuse.SAME_COMMIT) -> RunRequest:
            left_out = self.steps_left_out(target, sha, phase)
            allowed, as_of = _allowed(target, reuse), self._as_of(sha, phase)
            return RunRequest(sha, phase, executor, judge, target.failure, allowed, as_of, left_out)

        requests = [
            replace(request(sha, reuse), beside=request(ahead) if ahead and ahead != sha else None)
            for sha, reuse in runs
        ]
        return self.dispatcher.run_all(requests, self.key(target), perform or self.runner.run, width, needed)

    def earlier_checks(self, target: Target) -> tuple[str, ...]:
        """The job's steps that runs might leave out."""
        may = target.shortcuts.allowed and target.by_tests and not (target.finds_fix or self.as_of)
        return self.executor(target).earlier_checks(target.failure) if may else ()

    def steps_left_out(self, target: Target, sha: str, phase: Phase) -> tuple[str, ...]:
        """A proof has every step, except at the ends: there the whole job has failed and passed already."""
        leaves_out = target.shortcuts.leaves_out_steps and (sha in self.ends or phase is not Phase.CONFIRM)
        return self.earlier_checks(target) if leaves_out else ()

    def most_at_once(self, target: Target) -> int:
        if self.options.reset or not target.shortcuts.allowed:
            return 1
        return min(self.options.jobs, self.executor(target).max_jobs or self.options.jobs)

    def recall(self, target: Target, phases: Collection[Phase]) -> None:
        self.dispatcher.recall(self.key(target), phases)

    def graph(self, target: Target) -> Graph:
        return self.graph_between(*target.ends)

    def mainline(self, target: Target) -> tuple[str, ...]:
        """Oldest first."""
        return self.graph(target).line(*target.ends)

    def describe(self, shas: Sequence[str]) -> tuple[Commit, ...]:
        unknown = {sha for sha in shas if sha not in self._commits}
        self._commits |= {commit.sha: commit for commit in history.describe(self.store, unknown)}
        return tuple(self._commits[sha] for sha in shas)

    def note(self, text: str) -> None:
        """A sentence for the person watching, and for the report."""
        if text not in self.notes:
            self.notes.append(text)
            self.listener.message(text)

    def start_again(self) -> None:
        """After an observation was taken back, what was said on the strength of it no longer holds."""
        del self.notes[self._opening_notes :]
        self._suspects = None

    def show(self, window: Window) -> None:
        self.suspect(window.line[window.low], window.line[window.high])
        self.listener.narrowed(window)

    def suspect(self, passing: str, failing: str) -> None:
        self._suspects = passing, failing

    def suspects(self, target: Target) -> tuple[str, ...]:
        """What a search that stops now has left, merged branches included."""
        if target.good is None:
            return ()
        older, newer = target.in_order(*self._suspects) if self._suspects else target.ends
        return self.graph(target).between([older], newer)

    def _as_of(self, sha: str, phase: Phase) -> AsOf | None:
        if not (self.as_of and self.as_of.of_commit):
            return self.as_of
        if phase is Phase.EXPLAIN and self.explains_as_of:
            return self.explains_as_of
        return replace(self.as_of, time=history.commit_time(self.store, sha), of_commit=False)

    def _leave_out_missing_submodules(self, inputs: SearchInputs) -> list[str]:
        with contextlib.suppress(Untestable, Unsupported):  # The first run will say so.
            if "submodules" in inputs.executor.extras(inputs.bad):
                missing = self.runner.leave_out_missing_submodules(inputs.bad)
                return [messages.submodule_left_empty(path, problem) for path, problem in missing.items()]
        return []

    def _graph_between(self, good: str, bad: str) -> Graph:
        if line := [commit.sha for commit in self.request.line]:
            return Graph.of_line(line[line.index(good) : line.index(bad) + 1])
        return Graph(history.parents_between(self.store, good, bad))


def _allowed(target: Target, reuse: Reuse) -> Reuse:
    if not target.shortcuts.allowed:
        return Reuse.NOTHING
    unshared = reuse is Reuse.SAME_DEPENDENCIES and not target.shortcuts.shares_installs
    return Reuse.SAME_COMMIT if unshared else reuse
