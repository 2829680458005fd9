"""A pull request's run follows the workflow files of its head merged with its base, not the head's own."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from firstbad.action.checks import has_step, workflow_at
from firstbad.action.inputs import WORKFLOWS
from firstbad.errors import FirstbadError
from firstbad.git import history
from firstbad.git.merging import merge_commit
from firstbad.git.repo import Repo
from firstbad.github.types import FAILED, RunJob, WorkflowRun


class WorkflowSource(NamedTuple):
    sha: str = ""  # The commit that has the files. Empty for the head.
    base: str = ""  # The same commit, or the one to merge the head into to make it again.


def workflow_source(
    repo: Repo, run: WorkflowRun, jobs: Sequence[RunJob], base_tip: str, may_merge: bool
) -> WorkflowSource:
    """GitHub keeps no run's merge. The likeliest one that has the failed jobs and steps is taken."""
    sources = list(_sources(repo, run, base_tip, may_merge))
    failed = [
        (job.name, next((step.name for step in job.steps if step.conclusion in (*FAILED, "cancelled")), ""))
        for job in jobs
        if job.failed or job.cancelled
    ]

    def fits(source: WorkflowSource) -> int:
        workflow = workflow_at(repo, source.sha or run.sha, run.path)
        return sum(has_step(workflow, job, step) for job, step in failed) if workflow else -1

    return max([*sources, WorkflowSource()], key=fits)


def _sources(repo: Repo, run: WorkflowRun, base_tip: str, may_merge: bool) -> Iterator[WorkflowSource]:
    then = next((sha for sha, time in history.mainline(repo, base_tip) if time <= run.created), base_tip)
    for base in dict.fromkeys((then, base_tip)):
        fork_point = next(iter(history.merge_bases(repo, base, run.sha)), None)
        if fork_point is None or not _edits_workflows(repo, fork_point, base):
            yield WorkflowSource()
        elif not _edits_workflows(repo, fork_point, run.sha):
            yield WorkflowSource(base, base)
        elif may_merge and (merge := _merge(repo, base, run.sha)):
            yield WorkflowSource(merge, base)
        else:
            yield from (WorkflowSource(), WorkflowSource(base, base))


def _merge(repo: Repo, base: str, head: str) -> str | None:
    try:
        return merge_commit(repo, base, head)
    except FirstbadError:  # This git is too old.
        return None


def _edits_workflows(repo: Repo, old: str, new: str) -> bool:
    return any(change.path.startswith(WORKFLOWS) for change in history.changes(repo, old, new))
