"""Finds the failed run to search: a branch's, or a commit's."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice, takewhile

from firstbad.action.context import ActionContext
from firstbad.action.triggers.failed_run import FailedRun
from firstbad.git import history
from firstbad.github.errors import Outage, Unavailable
from firstbad.github.types import WorkflowRun

UNFILTERED_PAGES = 5
MOST_LOOKUPS = 10  # Runs whose jobs are read, and workflows whose own runs are listed.

RunFilter = Callable[[WorkflowRun], bool]


def of_run(action: ActionContext, run: WorkflowRun, job: str | int = "", base: str = "") -> FailedRun:
    """`base` is the branch that a pull request goes into."""
    action.fetch(run.sha)
    return FailedRun(action.api, action.repo, run, job, base=action.base_of(run, base))


def on_branch(action: ActionContext, branch: str, job: str = "", *, needed: bool = False) -> FailedRun | None:
    return newest_failure(action, runs_on(action, branch, needed=needed), job)


def runs_on(action: ActionContext, branch: str, *, needed: bool) -> list[WorkflowRun]:
    """`needed` says that nothing else tells what to check, so that unreadable runs are an error."""

    def counts(run: WorkflowRun) -> bool:
        return run.tested_its_commit and run.branch == branch and _is_watched(action, run)

    workflow = action.inputs.workflow
    runs = _recent(action, workflow, counts, needed, branch=branch)
    try:
        runs += _crowded_out(action, branch, counts, runs)
    except Unavailable as error:  # The workflows that were reached say nothing of the others.
        if needed and isinstance(error, Outage) and not any(run.failed for run in _since_green(runs)):
            raise
    return runs


def displaced_by(action: ActionContext, ended: WorkflowRun) -> FailedRun | None:
    """The failure whose search was waiting in our concurrency group, until GitHub cancelled it for this one."""

    def counts(run: WorkflowRun) -> bool:
        is_alike = run.tested_its_commit and run.branch == ended.branch
        return is_alike and (run.passed or run.failed or run.cancelled)

    ours: list[WorkflowRun] = []
    with suppress(Unavailable):
        ours = next(action.api.runs(action.runner.workflow)) if action.runner.workflow else []
    cancelled = [run.created for run in ours if run.cancelled and run.event == "workflow_run"]
    if not cancelled:
        return None
    red = newest_failure(action, _recent(action, ended.path, counts, False, branch=ended.branch), "")
    return red if red and red.check and red.run.created <= max(cancelled) else None


def at_commit(action: ActionContext, sha: str, job: str, base: str = "") -> FailedRun | None:
    def counts(run: WorkflowRun) -> bool:
        # The others carry the default branch's commit, whatever they worked on.
        tested = run.tested_its_commit or run.event == "pull_request"
        return run.sha == sha and tested and _is_watched(action, run)

    return newest_failure(action, _recent(action, "", counts, False, head_sha=sha), job, base)


def _is_watched(action: ActionContext, run: WorkflowRun) -> bool:
    if not (run.passed or run.failed or run.cancelled or run.did_not_start):
        return False
    if action.inputs.workflow:
        return run.path in ("", action.inputs.workflow)
    return not run.path or (run.path != action.runner.workflow and not run.path.startswith("dynamic/"))


def _recent(
    action: ActionContext, workflow: str, counts: RunFilter, needed: bool, **filters: str
) -> list[WorkflowRun]:
    """The filtered list reaches further, and the unfiltered one is fresh.

    A workflow like ours leaves a skipped run for every comment, so pages are read until one has a run that counts.
    """
    found: list[WorkflowRun] = []
    failures = []
    filtered, unfiltered = action.api.runs(workflow, 0, **filters), action.api.runs(workflow)
    for pages in (filtered, islice(unfiltered, UNFILTERED_PAGES)):
        try:
            for page in pages:
                found += (new := list(filter(counts, page)))
                if new and (pages is not filtered or "head_sha" not in filters):
                    break
        except Unavailable as error:
            failures.append(error)
    if failures and needed and not found:
        raise failures[0]
    for failure in failures[:1]:
        action.console.warn(str(failure))
    return found


def _crowded_out(
    action: ActionContext, branch: str, counts: RunFilter, known: Iterable[WorkflowRun]
) -> Iterator[WorkflowRun]:
    """The runs of workflows that have failed or hung on the branch, and that the recent lists did not reach."""
    reached = {run.path for run in known if not run.cancelled}
    failed = [
        run
        for status in ("failure", "cancelled")
        for run in next(action.api.runs(action.inputs.workflow, branch=branch, status=status))
    ]
    others = {
        run.path: run
        for run in failed
        if counts(run) and run.event in ("push", "schedule") and run.path and run.path not in reached
    }
    for path, run in islice(others.items(), MOST_LOOKUPS):
        tip = action.clone.tip(branch)
        if tip and history.file_size(action.repo, tip, path) is not None:  # A removed workflow stays red.
            for filters in ({"branch": branch}, {"branch": branch, "status": "success"}, {}):
                yield from filter(counts, next(action.api.runs(path, run.workflow_id, **filters)))
            yield from (other for other in failed if other.path == path and counts(other))


def newest_failure(
    action: ActionContext, runs: Iterable[WorkflowRun], job: str, base: str = ""
) -> FailedRun | None:
    """Since each workflow's last green run. One that was called off, or that the runner failed, hides none."""
    not_green = _since_green(runs)
    cancelled = [run for run in not_green if run.cancelled][:MOST_LOOKUPS]
    of_runner = None
    for run in [run for run in not_green if not run.cancelled or run in cancelled][: 2 * MOST_LOOKUPS]:
        if not run.failed and not action.clone.obtain(run.sha):
            continue
        red = of_run(action, run, job or action.inputs.job, base)
        if red.runner_failure:
            of_runner = of_runner or red
        elif red.check or run.failed:
            return red
    return of_runner


def _since_green(runs: Iterable[WorkflowRun]) -> list[WorkflowRun]:
    """Newest first."""
    newest_first = sorted({run.id: run for run in runs}.values(), key=_order, reverse=True)
    not_green = [
        run
        for workflow in {run.path or run.name for run in newest_first}
        for run in takewhile(
            lambda run: not run.passed, (run for run in newest_first if (run.path or run.name) == workflow)
        )
    ]
    return sorted(not_green, key=_order, reverse=True)


def _order(run: WorkflowRun) -> tuple[float, int]:
    return run.created, run.id
