"""The last green commit: the nearest ancestor at which the same job, leg and step really passed."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from firstbad.git import history
from firstbad.git.repo import Repo
from firstbad.github.api import Api
from firstbad.github.connection import ApiError
from firstbad.github.types import FAILED, Job, Run
from firstbad.model import counted, short

UNFILTERED_PAGES = 3
RED_LOOKUPS = 5  # A red run may have failed in another job. Each look-up is one request.
GREEN_LOOKUPS = 30

# "success" or "failure" for the step in that run; None when it did not run to its end there.
Reading = Callable[[Run, Sequence[Job]], str | None]


@dataclass
class Past:
    green: Run | None = None
    reds: list[tuple[Run, Sequence[Job]]] = field(default_factory=list)  # The step failed; nearest first.
    notes: list[str] = field(default_factory=list)


def look_back(api: Api, repo: Repo, red: Run, reading: Reading) -> Past:
    finder = _Finder(api, repo, red, reading)
    try:
        finder.find()
    except ApiError as error:
        if not error.withheld:
            raise
        finder.past.notes.append(
            f"Earlier runs cannot be read, so the search stepped back by itself. {error}"
        )
    else:
        finder.explain()
    return finder.past


class _Finder:
    def __init__(self, api: Api, repo: Repo, red: Run, reading: Reading) -> None:
        self.past = Past()
        self._api, self._repo, self._red, self._reading = api, repo, red, reading
        self._distance = {sha: steps for steps, (sha, _) in enumerate(history.mainline(repo, red.sha))}
        self._runs: dict[int, Run] = {}
        self._seen: set[int] = set()
        self._lookups = {True: GREEN_LOOKUPS, False: RED_LOOKUPS}
        self._hollow = 0

    def find(self) -> None:
        """The unfiltered list is fresh but crowded; the others reach further, past the cap of 1,000 too."""
        runs, branch = partial(self._api.runs, self._red.path, self._red.workflow_id), self._red.branch
        lists = [
            itertools.islice(runs(), UNFILTERED_PAGES),
            itertools.islice(runs(branch=branch), 1),
            runs(branch=branch, status="success"),
        ]
        while self._lookups[True] and sum(map(self._read_on, lists)):
            if self._check(self._on_mainline()):
                return
        self._check(self._elsewhere())

    def explain(self) -> None:
        notes, green = self.past.notes, self.past.green
        if lost := self._rewritten():
            instead = "an older one was used" if green else "it was passed over"
            notes.append(
                f"The last green run's commit, `{short(lost.sha)}`, is no longer an ancestor: "
                f"history was rewritten, so {instead}."
            )
        if self._hollow:
            notes.append(f"Passed over {counted(self._hollow, 'green run')} in which this step did not run.")
        if green is None:
            notes.append("No earlier run shows this step passing, so the search stepped back by itself.")

    def _read_on(self, pages: Iterator[list[Run]]) -> bool:
        """Up to the next page with a green ancestor. False when the list had already ended."""
        went_on = False
        for page in pages:
            went_on = True
            usable = [run for run in page if run.tested_its_commit and run.sha != self._red.sha]
            self._runs = {run.id: run for run in usable} | self._runs
            if any(run.conclusion == "success" and self._is_mainline(run) for run in usable):
                break
        return went_on

    def _is_mainline(self, run: Run) -> bool:
        return run.branch == self._red.branch and run.sha in self._distance

    def _on_mainline(self) -> list[Run]:
        runs = filter(self._is_mainline, self._runs.values())
        return sorted(runs, key=lambda run: (self._distance[run.sha], -run.created))

    def _elsewhere(self) -> Iterator[Run]:
        """Green on the branch that this one left, or on a side that was merged in."""
        greens = [run for run in self._runs.values() if run.conclusion == "success"]
        greens.sort(key=lambda run: (self._distance.get(run.sha, len(self._distance)), -run.created))
        return (run for run in greens[:100] if history.is_ancestor(self._repo, run.sha, self._red.sha))

    def _check(self, runs: Sequence[Run] | Iterator[Run]) -> bool:
        for run in runs:
            green = run.conclusion == "success"
            if run.id in self._seen or not (green or run.conclusion in FAILED) or not self._lookups[green]:
                continue
            self._seen.add(run.id)
            self._lookups[green] -= 1
            jobs = self._api.known_jobs(run.id)
            conclusion = self._reading(run, jobs)
            if conclusion == "success":
                self.past.green = run
                return True
            if conclusion:
                self.past.reds.append((run, jobs))
            else:
                self._hollow += green
        return False

    def _rewritten(self) -> Run | None:
        red, floor = self._red, self.past.green.created if self.past.green else 0
        greens = [
            run
            for run in self._runs.values()
            if run.conclusion == "success"
            and run.branch == red.branch
            and floor <= run.created <= red.created
        ]
        last = max(greens, key=lambda run: (run.created, run.id), default=None)
        return None if last is None or are_related(self._repo, last.sha, red.sha) else last


def are_related(repo: Repo, one: str, other: str) -> bool:
    return history.is_ancestor(repo, one, other) or history.is_ancestor(repo, other, one)
