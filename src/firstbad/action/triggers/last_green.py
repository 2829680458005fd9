"""The last green commit: the nearest ancestor at which the same job, leg and step really passed.

That is the red commit itself when an earlier run passed there, as last night's may have.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from firstbad.action import checks
from firstbad.action.marker import CheckName
from firstbad.git import history
from firstbad.git.repo import Repo
from firstbad.github.api import Api
from firstbad.github.errors import Unavailable
from firstbad.github.types import RunJob, WorkflowRun, in_order
from firstbad.report.messages import action_notes as notes

UNFILTERED_PAGES = 3
RED_LOOKUPS = 5  # A red run may have failed in another job. Each look-up is one request.
GREEN_LOOKUPS = 30


@dataclass
class EarlierRuns:
    green: WorkflowRun | None = None
    green_jobs: Sequence[RunJob] = ()
    reds: list[tuple[WorkflowRun, Sequence[RunJob]]] = field(default_factory=list)  # Nearest first.
    notes: list[str] = field(default_factory=list)


def look_back(api: Api, repo: Repo, red: WorkflowRun, check: CheckName) -> EarlierRuns:
    found, skipped = EarlierRuns(), 0
    listed: dict[int, WorkflowRun] = {}
    lookups = {True: GREEN_LOOKUPS, False: RED_LOOKUPS}
    unreadable: list[Unavailable] = []
    for run in _ancestors(api, repo, red, listed, unreadable):
        if not lookups[run.passed]:
            continue
        lookups[run.passed] -= 1
        jobs = api.known_jobs(run.id)
        conclusion = checks.conclusion(repo, check, red.sha, run, jobs)
        if conclusion == "success":
            found.green, found.green_jobs = run, jobs
        elif conclusion:
            found.reds.append((run, jobs))
        else:
            skipped += run.passed
        if found.green or not lookups[True]:
            break
    if unreadable and found.green is None:
        found.notes.append(notes.RUNS_UNREADABLE.format(error=unreadable[0]))
        return found
    if lost := _pushed_away(repo, listed.values(), red, found.green):
        found.notes.append(notes.history_rewritten(lost.sha, found_older=found.green is not None))
    if skipped:
        found.notes.append(notes.step_skipped(skipped))
    if found.green is None:
        found.notes.append(notes.NO_GREEN_RUN)
    return found


def are_related(repo: Repo, one: str, other: str) -> bool:
    return history.is_ancestor(repo, one, other) or history.is_ancestor(repo, other, one)


def _ancestors(
    api: Api, repo: Repo, red: WorkflowRun, listed: dict[int, WorkflowRun], unreadable: list[Unavailable]
) -> Iterator[WorkflowRun]:
    """Runs of earlier commits, nearest first. Pages are fetched as needed, and their runs put in `listed`."""
    distance = {sha: steps for steps, (sha, _) in enumerate(history.mainline(repo, red.sha))}
    given: set[int] = set()

    def nearest(runs: Iterable[WorkflowRun]) -> list[WorkflowRun]:
        return sorted(runs, key=lambda run: (distance.get(run.sha, len(distance)), -run.created))

    def on_mainline(run: WorkflowRun) -> bool:
        return run.branch == red.branch and run.sha in distance and (run.passed or run.failed)

    def read_on(pages: Iterator[list[WorkflowRun]]) -> bool:
        """Up to the next page with a green ancestor. False when the list had already ended."""
        went_on = False
        for page in _readable(pages, unreadable):
            went_on = True
            usable = [run for run in page if run.tested_its_commit and _is_earlier(run, red)]
            listed.update({run.id: run for run in usable if run.id not in listed})
            if any(run.passed and on_mainline(run) for run in usable):
                break
        return went_on

    # The unfiltered list is fresh but crowded; the others reach further, past the cap of 1,000 too.
    runs = partial(api.runs, red.path, red.workflow_id)
    greens = runs(branch=red.branch, status="success")
    lists = [islice(runs(), UNFILTERED_PAGES), islice(runs(branch=red.branch), 1), greens]
    while sum(map(read_on, lists)):
        new = nearest(run for run in listed.values() if on_mainline(run) and run.id not in given)
        given.update(run.id for run in new)
        yield from new
    # Green on the branch that this one left, or on a side that was merged in.
    for run in nearest(run for run in listed.values() if run.passed)[:100]:
        if run.id not in given and history.is_ancestor(repo, run.sha, red.sha):
            yield run


def _is_earlier(run: WorkflowRun, red: WorkflowRun) -> bool:
    """Ancestry orders the runs of other commits. On another branch, the same commit may run other steps."""
    return run.sha != red.sha or (run.id < red.id and run.branch == red.branch)


def _readable(pages: Iterator[list[WorkflowRun]], failures: list[Unavailable]) -> Iterator[list[WorkflowRun]]:
    """One list may fail while the others work. No `yield from`, which would close `pages` with this."""
    try:
        while (page := next(pages, None)) is not None:
            yield page
    except Unavailable as error:
        failures.append(error)


def _pushed_away(
    repo: Repo, runs: Iterable[WorkflowRun], red: WorkflowRun, green: WorkflowRun | None
) -> WorkflowRun | None:
    """The branch's last green run, if a forced push has taken its commit away."""
    since = green.created if green else 0
    greens = in_order(
        run for run in runs if run.passed and run.branch == red.branch and since <= run.created <= red.created
    )
    return greens[-1] if greens and not are_related(repo, greens[-1].sha, red.sha) else None
