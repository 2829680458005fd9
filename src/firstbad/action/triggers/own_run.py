"""The run that we are part of. It has no conclusion yet, and the API lags behind its steps."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from firstbad.action.context import ActionContext
from firstbad.action.triggers.failed_run import FailedRun
from firstbad.github.errors import ApiError
from firstbad.github.types import FAILED, RunJob, WorkflowRun
from firstbad.workflow.expressions.values import to_text

PAUSES = (1, 2, 4, 8, 15)  # Seconds between looks at the jobs.
_STATUS_CHECK = re.compile(r"(?i)(always|cancelled|failure)\(\)")
_ONLY_AFTER_FAILURE = re.compile(r"(?i)[\s${]*failure\(\)[^|]*")


def failure_in(
    action: ActionContext, sha: str, branch: str, pull: int = 0, base: str = ""
) -> FailedRun | None:
    """If a job or step of it has failed. `base` is the branch that a pull request goes into."""
    runner, jobs, wanted = action.runner, _settled_jobs(action), action.inputs.job
    if not any(job.failed or job.cancelled for job in jobs):
        of_job, of_step = _conditions(action) or ("", "") if _is_unsettled(jobs) else ("", "")
        if _ONLY_AFTER_FAILURE.fullmatch(of_step):
            wanted = wanted or runner.job
        elif not _ONLY_AFTER_FAILURE.fullmatch(of_job):
            return None
        jobs = []  # That we run at all shows a failure, which the API still does not.
    action.fetch(sha, pull)
    path, event = runner.workflow, runner.event_name
    run = WorkflowRun(runner.run_id, sha, path, event, branch, None, False, name=runner.workflow_name)
    with suppress(ApiError):
        listed = action.api.run(runner.run_id)
        run = replace(listed, sha=sha, path=listed.path or path, event=event, branch=branch, fork=False)
    run = replace(run, attempt=max([run.attempt, *(job.attempt for job in jobs)]))
    red = FailedRun(action.api, action.repo, run, wanted, jobs, action.base_of(run, base))
    return red if red.check or red.runner_failure else None


def _settled_jobs(action: ActionContext) -> Sequence[RunJob]:
    jobs = action.own_jobs
    if not _is_unsettled(jobs):
        return jobs
    conditions = _conditions(action)
    if conditions is None or _STATUS_CHECK.search(
        " ".join(conditions)
    ):  # Else a failure would have skipped us.
        for pause in PAUSES:
            if action.stop.wait(pause):
                break
            jobs = action.api.known_jobs(action.runner.run_id) or jobs
            if not _is_unsettled(jobs):
                break
    return jobs


def _is_unsettled(jobs: Sequence[RunJob]) -> bool:
    """No step has failed so far, and one still may."""
    if any(job.cancelled or (job.failed and not job.steps) for job in jobs):
        return False
    if any(step.conclusion in FAILED for job in jobs if job.failed for step in job.steps):
        return False
    return any(job.failed or not job.conclusion for job in jobs)


def _conditions(action: ActionContext) -> tuple[str, str] | None:
    """The `if:` of our own job and of our own step, where the calling workflow shows them."""
    job = action.own_job
    ours = [step for step in job.steps if "firstbad" in f"{step.id} {step.uses}".lower()] if job else []
    return (to_text(job.data.get("if")), ours[-1].text("if")) if job and ours else None
