"""Ending before the job's time limit, with time left to post."""

import time

from firstbad.action.red_run import workflow_at
from firstbad.action.scene import Scene
from firstbad.github.connection import ApiError
from firstbad.workflow.jobs.api_jobs import job_timeout

DEFAULT_LIMIT = 360 * 60
LONGEST_MARGIN = 180


def deadline(scene: Scene, started: float) -> float:
    """The time at which runs must end, so that there is still time to post."""
    limit = _own_limit(scene)
    job_started = _job_start(scene) if limit and scene.inputs.phase == "all" else None
    limit = limit or DEFAULT_LIMIT
    end = min(job_started or started, started) + limit - min(limit / 4, LONGEST_MARGIN)
    budget = scene.inputs.options.budget
    return min(end, time.time() + budget) if budget else end


def _own_limit(scene: Scene) -> float | None:
    runner = scene.runner
    workflow = workflow_at(scene.repo, runner.workflow_sha, runner.workflow) if runner.workflow else None
    return job_timeout(workflow, runner.job) if workflow else None


def _job_start(scene: Scene) -> float | None:
    """Earlier steps, and the building of our image, count against the limit too."""
    try:
        jobs = scene.api.jobs(scene.runner.run_id)
    except ApiError:
        return None
    running = (job for job in jobs if job.runner == scene.runner.name and not job.outline.conclusion)
    return next((job.started for job in running), None)
