"""The input `skip-step` serves every job that the action may bisect."""

from dataclasses import replace

from firstbad.action.checks import workflow_at
from firstbad.errors import FirstbadError
from firstbad.git import history
from firstbad.git.repo import Repo
from firstbad.request import CommandCheck, Request
from firstbad.workflow.jobs.legs import Leg, written_legs
from firstbad.workflow.jobs.names import legs_named
from firstbad.workflow.jobs.needs import earlier_legs
from firstbad.workflow.jobs.skips import has_step
from firstbad.workflow.syntax.model import workflow_paths


def with_own_skips(request: Request, repo: Repo, bad: str) -> Request:
    """Without the names that only other jobs have. A name that no job has stays, and is reported."""
    check, names = request.check, request.options.skip_step
    if isinstance(check, CommandCheck):
        return replace(request, options=replace(request.options, skip_step=()))
    if not (names and check.job):
        return request
    by_path = {path: _legs(repo, bad, path) for path in workflow_paths(history.list_files(repo, bad))}
    legs = by_path.get(check.path, [])
    own = [each for leg in legs_named(legs, check.job)[:1] for each in (leg, *earlier_legs(leg, legs))]
    if not own or any(leg.error for leg in own):  # Its steps may be in another repository.
        return request
    others = {(path, leg.key): leg for path, found in by_path.items() for leg in found}.values()
    kept = tuple(
        name
        for name in names
        if any(has_step(leg, name) for leg in own) or not any(has_step(leg, name) for leg in others)
    )
    return replace(request, options=replace(request.options, skip_step=kept))


def _legs(repo: Repo, sha: str, path: str) -> list[Leg]:
    workflow = workflow_at(repo, sha, path)
    try:
        return written_legs(workflow, "Linux") if workflow else []
    except FirstbadError:
        return []
