"""Reads a repository's workflows for `firstbad init`, and describes what would become of each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from firstbad.errors import FirstbadError
from firstbad.git.remotes import default_branch, origin_of
from firstbad.git.repo import Repo
from firstbad.replay.discovery import TestJob, jobs_with_checks, limitations_of
from firstbad.replay.fetching import Fetcher
from firstbad.report.errors import cli as errors
from firstbad.report.errors.init import cannot_watch
from firstbad.report.messages import init as messages
from firstbad.report.messages.init import Left
from firstbad.workflow.jobs.host_needs import Need, runner_need
from firstbad.workflow.jobs.legs import Leg, written_legs
from firstbad.workflow.steps.ranges import default_range
from firstbad.workflow.syntax.document import MAX_BYTES
from firstbad.workflow.syntax.model import Workflow, load_workflow, workflow_paths
from firstbad.workflow.watching import published_by, why_left


@dataclass(frozen=True)
class Surveyed:
    path: str
    name: str
    left: tuple[Left, str] | None  # None when it is watched.
    legs: Sequence[Leg] = ()
    jobs: Sequence[TestJob] = ()

    def is_left_as(self, *reasons: Left) -> bool:
        return self.left is not None and self.left[0] in reasons


def survey(repo: Repo, root: Path, source: str, also: Sequence[str], own_file: str) -> list[Surveyed]:
    """`source` is the action's repository. `also` names workflows to watch whatever they look like."""
    files = (path.relative_to(root).as_posix() for path in root.glob(".github/workflows/*") if path.is_file())
    origin, branch, read = origin_of(repo), default_branch(repo), cache(partial(_read, root))
    github = {"repository": origin and f"{origin.owner}/{origin.name}", "ref_name": branch}
    github["repository_owner"] = origin and origin.owner
    fetch = Fetcher(repo, github["repository"] or "")
    found, unmatched = [], dict.fromkeys(also)
    for path in (path for path in workflow_paths(files) if path != own_file):
        try:
            workflow = load_workflow(path, read, fetch)
            if "workflow_run" in workflow.triggers and _runs_firstbad(workflow, source):
                found.append(Surveyed(path, workflow.name, (Left.BISECTS, "")))
                continue
            legs = written_legs(workflow, "Linux", github)
            asked = {path, path.rpartition("/")[2], workflow.name} & {*also}
            unmatched = {name: None for name in unmatched if name not in asked}
            left = None if asked else why_left(workflow, legs, branch)
            found.append(Surveyed(path, workflow.name, left, legs, jobs_with_checks(legs)))
        except FirstbadError as error:
            found.append(Surveyed(path, path, (Left.UNREADABLE, error.cause)))
    if unmatched:
        raise cannot_watch(
            next(iter(unmatched)), [each.path.rpartition("/")[2] for each in found if each.legs]
        )
    return [_with_caller(each, found) for each in found]


def _with_caller(workflow: Surveyed, found: Sequence[Surveyed]) -> Surveyed:
    """A push that does not start a workflow may still start one that calls it."""
    if workflow.is_left_as(Left.NO_PUSH, Left.OTHER_BRANCHES):
        for caller in (each for each in found if not each.left):
            links = (link for leg in caller.legs for link in leg.chain)
            if any(link.workflow.path == workflow.path and not link.workflow.origin for link in links):
                return replace(workflow, left=(Left.CALLED, caller.name))
    return workflow


def describe(found: Sequence[Surveyed], runner: Need | None) -> Iterator[str]:
    """`runner` is the kind of machine that the searches will run on."""
    for each in found:
        if not each.left:
            yield messages.watching(each.name, each.path)
            for job in each.jobs:
                yield from _job_lines(job, runner)
            yield from _other_job_lines(each)
    yield from (messages.left(each.name, each.path, *each.left) for each in found if each.left)


def _job_lines(job: TestJob, runner: Need | None) -> Iterator[str]:
    leg = (job.legs_on(runner) or job.legs)[0]
    if runner_need(leg) != runner and leg.system not in (
        None,
        "Linux" if runner is None else runner[1] or "Linux",
    ):
        yield messages.job_elsewhere(job.key, leg.system or "")
        return
    if obstacle := leg.obstacle(leg.system or "Linux"):
        yield messages.job_not_read(job.key, obstacle.cause)
        return
    whole = default_range(leg.job.steps, leg.name_scope)
    if whole.last < 0:
        yield messages.job_without_known_check(job.key)
        return
    yield messages.job_replayed(job.key, whole.labels[whole.last])
    yield from map(messages.job_warning, _obstacles(leg))


def _obstacles(leg: Leg) -> list[str]:
    """What would keep the action from an answer, on whichever runner."""
    try:
        limitations = limitations_of(leg)
        refusal = None if leg.obstacle(limitations.plan.system) else limitations.refusal()
        return [refusal.cause] if refusal else [str(use.refusal()) for use in limitations.missing_secrets()]
    except FirstbadError as error:
        return [error.cause]


def _other_job_lines(workflow: Surveyed) -> Iterator[str]:
    checked = {job.key for job in workflow.jobs}
    others = {leg.key: published_by(leg) for leg in workflow.legs if leg.key not in checked}
    yield from (messages.job_publishes(key, what) for key, what in others.items() if what)
    if idle := [key for key, what in others.items() if not what]:
        yield messages.other_jobs(idle)


def _read(root: Path, path: str) -> bytes | None:
    try:
        if not (root / path).is_file():  # A script that a step calls may be a pipe, or a link to a device.
            return None
        with (root / path).open("rb") as file:
            return file.read(MAX_BYTES + 1)  # Enough for the parser to refuse it.
    except OSError as error:
        raise errors.cannot_read(path, error) from None


def _runs_firstbad(workflow: Workflow, source: str) -> bool:
    jobs = workflow.jobs.values()
    used = [job.uses for job in jobs] + [step.uses for job in jobs for step in job.steps]
    names = [name.lower().partition("@")[0].split("/")[:2] for name in used]
    return any(name[1:] == ["firstbad"] or name == source.lower().split("/") for name in names)
