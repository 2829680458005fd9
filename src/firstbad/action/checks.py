"""A check by its name: the workflow that defines it, and what a run says of it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from firstbad.action.marker import CheckName, Record
from firstbad.errors import FirstbadError
from firstbad.git import history
from firstbad.git.repo import Repo
from firstbad.github.types import RunJob, WorkflowRun
from firstbad.replay.discovery import test_jobs
from firstbad.replay.fetching import Fetcher
from firstbad.workflow.jobs.api_jobs import ApiJob, Failed, step_conclusion
from firstbad.workflow.jobs.legs import written_legs
from firstbad.workflow.jobs.names import legs_named, steps_named
from firstbad.workflow.jobs.runners import this_system
from firstbad.workflow.syntax.model import Workflow, load_workflow, workflow_paths


def workflow_at(repo: Repo, sha: str, path: str) -> Workflow | None:
    """None for one of GitHub's built-in workflows, which have no file, and for a file that is broken."""
    try:
        return load_workflow(path, partial(history.read_file, repo, sha), Fetcher(repo).workflows_only)
    except FirstbadError:
        return None


def is_broken(repo: Repo, sha: str, path: str) -> bool:
    return workflow_at(repo, sha, path) is None and history.file_size(repo, sha, path) is not None


def has_step(workflow: Workflow, job: str, step: str) -> bool:
    """By the names that the API shows. With no step, the job is enough."""
    legs = legs_named(written_legs(workflow, this_system()), job)
    return any(not (step and leg.job.steps) or steps_named(leg, step) for leg in legs)


def with_path(repo: Repo, run: WorkflowRun) -> WorkflowRun:
    """A run that does not name its workflow's file is of the workflow with its name, or the usual one."""
    if run.path:
        return run
    named = next((workflow.path for workflow in _workflows(repo, run.sha) if workflow.name == run.name), "")
    return replace(run, path=named or (usual_check(repo, run.sha) or CheckName()).workflow)


def usual_check(repo: Repo, sha: str, path: str = "", job: str = "") -> CheckName | None:
    """The job that tests this project, for when no failure points at one."""
    workflows = _workflows(repo, sha, path)
    if job:
        named = [workflow for workflow in workflows if job in workflow.jobs]
        if named or (path and workflows):
            return CheckName((named or workflows)[0].path, job)
    found = [
        (not candidate.tests, "push" not in workflow.triggers, CheckName(workflow.path, job or candidate.key))
        for workflow in workflows
        for candidate in test_jobs(workflow)
        if not job or job.partition(" (")[0] == candidate.name.partition(" (")[0]
    ]
    return min(found, key=lambda row: row[:2])[2] if found else None


def conclusion(
    repo: Repo, check: CheckName, bad: str, run: WorkflowRun, jobs: Sequence[RunJob]
) -> str | None:
    """What another run says of the step that failed at `bad`. None when it did not run to its end there."""
    workflow = workflow_at(repo, bad, check.workflow)
    if workflow is None or not check.job or not jobs:
        return "failure" if run.failed else run.conclusion
    step = check.step if any(job.steps for job in jobs) else ""  # Some lists leave steps out.
    failed = Failed(ApiJob(check.job, "failure"), step or None, check.occurrence)
    return step_conclusion(workflow, failed, jobs, workflow_at(repo, run.sha, check.workflow))


def passes(repo: Repo, record: Record, run: WorkflowRun, jobs: Sequence[RunJob]) -> bool:
    """The reported check passed in that run, or was taken out of the workflow. A skipped one is neither."""
    check, bad = record.check, record.bad if history.find(repo, record.bad) else run.sha
    concluded = conclusion(repo, check, bad, run, jobs)
    if concluded is not None or not run.passed:
        return concluded == "success"
    before, after = (history.read_file(repo, sha, check.workflow) for sha in (bad, run.sha))
    skipped = any(
        "skipped" in (job.conclusion, *(step.conclusion for step in job.steps if step.name == check.step))
        for job in jobs
        if replace(check, job=job.name).for_any_leg == check.for_any_leg
    )
    return after is not None and before != after and not skipped


def _workflows(repo: Repo, sha: str, only: str = "") -> list[Workflow]:
    paths = [only] if only else workflow_paths(history.list_files(repo, sha))
    return [workflow for path in paths if (workflow := workflow_at(repo, sha, path))]
