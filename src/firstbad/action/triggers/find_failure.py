"""Finds the failed run to search: the one that we are part of, a branch's, or a commit's."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from firstbad.action.context import ActionContext
from firstbad.action.triggers.failed_run import FailedRun
from firstbad.github.errors import ApiError, Unavailable
from firstbad.github.types import WorkflowRun, in_order


def of_run(action: ActionContext, run: WorkflowRun, job: str | int = "") -> FailedRun:
    action.fetch(run.sha)
    return FailedRun(action.api, action.repo, run, job)


def in_own_run(action: ActionContext, sha: str, branch: str, pull: int = 0) -> FailedRun | None:
    """The run that we are part of, if a job or step of it has failed. It has no conclusion yet."""
    runner, jobs = action.runner, action.own_jobs
    if not any(job.failed for job in jobs):
        return None
    action.fetch(sha, pull)
    path, event = runner.workflow, runner.event_name
    run = WorkflowRun(runner.run_id, sha, path, event, branch, None, False, name=runner.workflow_name)
    with suppress(ApiError):
        listed = action.api.run(runner.run_id)
        run = replace(listed, sha=sha, path=listed.path or path, event=event, branch=branch, fork=False)
    run = replace(run, attempt=max(run.attempt, *(job.attempt for job in jobs)))
    red = FailedRun(action.api, action.repo, run, action.inputs.job, jobs)
    return red if red.check else None


def on_branch(action: ActionContext, branch: str, job: str = "", *, needed: bool = False) -> FailedRun | None:
    """`needed` says that nothing else tells what to check, so that unreadable runs are an error."""
    runs = _recent(action, action.inputs.workflow, needed, branch=branch)
    own = (run for run in runs if run.tested_its_commit and run.branch == branch)
    return _newest_failure(action, _newest_of_each_workflow(own), job)


def at_commit(action: ActionContext, sha: str, job: str) -> FailedRun | None:
    runs = _newest_of_each_workflow(run for run in _recent(action, "", False, head_sha=sha) if run.sha == sha)
    # The others carry the default branch's commit, whatever they worked on.
    own = (run for run in runs if run.tested_its_commit or run.event == "pull_request")
    return _newest_failure(action, own, job)


def _recent(action: ActionContext, workflow: str, needed: bool, **filters: str) -> list[WorkflowRun]:
    """The filtered list reaches further, and the unfiltered one is fresh."""
    try:
        return [*next(action.api.runs(workflow, 0, **filters)), *next(action.api.runs(workflow))]
    except Unavailable as error:
        if needed:
            raise
        action.console.warn(str(error))
        return []


def _newest_of_each_workflow(runs: Iterable[WorkflowRun]) -> Iterable[WorkflowRun]:
    return {run.path or run.name: run for run in in_order(runs)}.values()


def _newest_failure(action: ActionContext, runs: Iterable[WorkflowRun], job: str) -> FailedRun | None:
    def is_watched(path: str) -> bool:
        if action.inputs.workflow:
            return path == action.inputs.workflow
        return path != action.runner.workflow and not path.startswith("dynamic/")

    failed = in_order(run for run in runs if run.failed and (not run.path or is_watched(run.path)))
    return of_run(action, failed[-1], job or action.inputs.job) if failed else None
