"""Ending before the job's time limit, with time left to post."""

from firstbad.action.checks import workflow_at
from firstbad.action.context import ActionContext
from firstbad.github.errors import ApiError
from firstbad.workflow.jobs.api_jobs import job_timeout

DEFAULT_LIMIT = 360 * 60
LONGEST_MARGIN = 180


def deadline(action: ActionContext) -> float:
    """The time at which runs must end, so that there is still time to post."""
    runner, started = action.runner, action.started
    workflow = workflow_at(action.repo, runner.workflow_sha, runner.workflow) if runner.workflow else None
    limit = job_timeout(workflow, runner.job) if workflow else None
    job_started = _job_start(action) if limit and action.inputs.phase == "all" else None
    limit = limit or DEFAULT_LIMIT
    end = min(job_started or started, started) + limit - min(limit / 4, LONGEST_MARGIN)
    budget = action.inputs.options.budget
    return min(end, started + budget) if budget else end


def _job_start(action: ActionContext) -> float | None:
    """Earlier steps, and the building of our image, count against the limit too."""
    try:
        jobs = action.api.jobs(action.runner.run_id)
    except ApiError:
        return None
    running = (job for job in jobs if job.runner == action.runner.name and not job.conclusion)
    return next((job.started for job in running), None)
