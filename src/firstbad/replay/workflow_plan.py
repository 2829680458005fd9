"""One commit's workflow file, read down to the leg and the steps that a search replays."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

from firstbad.errors import FirstbadError
from firstbad.git import history
from firstbad.git.repo import Repo
from firstbad.git.store import Store
from firstbad.model import short
from firstbad.replay.toolchains import provides
from firstbad.request import Options, WorkflowCheck
from firstbad.workflow.expressions.pending import pending
from firstbad.workflow.jobs.choice import choose_course, choose_leg, settings
from firstbad.workflow.jobs.contexts import run_scope
from firstbad.workflow.jobs.legs import Leg, all_legs, job_legs
from firstbad.workflow.jobs.names import name_scope
from firstbad.workflow.jobs.needs import earlier_legs
from firstbad.workflow.jobs.runners import this_system
from firstbad.workflow.plan.job_plan import JobPlan
from firstbad.workflow.plan.step_loop import BoundStep, start
from firstbad.workflow.steps.actions import is_download
from firstbad.workflow.steps.artifacts import is_wanted, uploaded_by
from firstbad.workflow.steps.ranges import INSIDE, StepRange, open_course
from firstbad.workflow.syntax.document import MAX_BYTES
from firstbad.workflow.syntax.model import Job, Workflow, load_workflow, workflow_paths

MAX_PRODUCERS = 8


def read_workflow(repo: Repo, sha: str, path: str) -> Workflow:
    @cache
    def read(name: str) -> bytes | None:
        size = history.file_size(repo, sha, name)
        if size is not None and size > MAX_BYTES:
            return bytes(MAX_BYTES + 1)  # It is refused by its size, unread.
        return None if size is None else history.read_file(repo, sha, name)

    if read(path) is None:
        known = workflow_paths(history.list_files(repo, sha))
        same = [name for name in known if path.lower() in (name.lower(), name.lower().rpartition("/")[2])]
        if not same:
            advice = f"It has {', '.join(known[:20])}." if known else "Commit the file first."
            raise FirstbadError(f"Commit {short(sha)} has no workflow {path}.", advice)
        path = same[0]
    return load_workflow(path, read)


def repository_name(repo: Repo) -> str | None:
    origin = repo.origin if isinstance(repo, Store) else repo.config("remote.origin.url")
    found = re.search(r"([\w.-]+/[\w.-]+?)(?:\.git)?/?$", origin or "")
    return found[1] if found else None


class WorkflowPlan:
    def __init__(self, workflow: Workflow, check: WorkflowCheck, options: Options) -> None:
        self.workflow = workflow
        self.check = check
        self.system = this_system()
        # The values of `env` may be secrets, and a plan or a predicate must not hold them.
        scope = run_scope(workflow, self.system, check.github, {name: pending(name) for name in options.env})
        self.scope = scope.but(
            github=scope.contexts["github"] | _pending("github", "sha", "workspace", "event_path"),
            runner=scope.contexts["runner"] | _pending("runner", "temp", "tool_cache"),
        )
        self.legs = all_legs(workflow, self.scope)
        self.leg = choose_leg(self.legs, check, self.system)
        try:
            start(self.leg)
        except FirstbadError as error:
            self.leg = replace(self.leg, error=self.leg.error or error)
        unreadable = self.leg.error or self.leg.job.uses
        if unreadable and check.command:  # The command needs nothing of the job.
            self.leg = job_legs(replace(workflow, data={}), Job(self.leg.job.key, {}, ()), self.scope)[0]
        self.course = choose_course(
            self.leg, replace(check, step=None) if unreadable else check, options.setup
        )
        if options.measures or options.image:  # No step fails, so there is none to find.
            self.course = self.course.ending_at(self.course.main_test, self.course.inner or ())
        self.rehearse = cache(partial(JobPlan, provides=provides))

    def in_version(self, workflow: Workflow, options: Options) -> "WorkflowPlan":
        """The same leg in another commit's copy of the file, or the nearest that it has."""
        keys = {leg.key for leg in all_legs(workflow, self.scope)}
        job = self.leg.key if self.leg.key in keys else None
        cell = dict(settings(self.leg.matrix))
        check = replace(self.check, job=job, step=None, command=None)
        try:
            return WorkflowPlan(workflow, replace(check, matrix=cell), options)
        except FirstbadError:
            return WorkflowPlan(workflow, replace(check, matrix={}), options)

    def course_to(self, failed_step: str | None) -> StepRange:
        """The course once the bad end has shown which step fails."""
        if failed_step and self.course.inner is None:
            return self.course.following(failed_step.split(INSIDE))
        return self.course

    def preparation(self, leg: Leg, last: int | None = None) -> JobPlan:
        """Another job's steps up to `last`, replayed for what they produce."""
        course = open_course(leg.job.steps, name_scope(leg))
        return self.rehearse(leg, course.preparing(len(course.steps) - 1 if last is None else last))

    def producers(self, rehearsal: JobPlan, download: BoundStep) -> list[JobPlan]:
        """The jobs to replay for this download; those that can run here, if there are any."""
        by_name: dict[str, JobPlan] = {}
        legs = earlier_legs(rehearsal.leg, self.legs)
        for leg in sorted(legs, key=lambda leg: leg.obstacle(self.system) is not None):
            for move, name in _uploads(self.preparation(leg), download):
                by_name.setdefault(name, self.preparation(leg, move.place))
        found = list(by_name.values())
        return [each for each in found if not each.leg.obstacle(self.system)] or found

    def earlier_jobs(self, rehearsal: JobPlan) -> list[JobPlan]:
        """The jobs that build what this one downloads, each as far as its last upload that is needed."""
        furthest: dict[Leg, JobPlan] = {}
        for move in downloads(rehearsal):
            for producer in () if self.download_fault(rehearsal, move) else self.producers(rehearsal, move):
                if producer.leg not in furthest or producer.course.last > furthest[producer.leg].course.last:
                    furthest[producer.leg] = producer
        return list(furthest.values())

    def with_earlier_jobs(self, rehearsal: JobPlan) -> list[JobPlan]:
        """All the jobs that build artifacts for this one, in the order that they run, then itself."""
        found = [rehearsal]
        for job in found:
            found += [each for each in self.earlier_jobs(job) if each not in found]
        return found[::-1]

    def download_fault(self, rehearsal: JobPlan, download: BoundStep) -> str | None:
        """Why the artifact cannot be built again."""
        if download.inputs.get("run-id") not in (None, "", self.scope.contexts["github"]["run_id"]):
            return "it takes an artifact of another run"
        producers = self.producers(rehearsal, download)
        if not producers and any(move.place < download.place for move, _ in _uploads(rehearsal, download)):
            return None
        if not producers:
            return "no job that this one needs uploads the artifact with actions/upload-artifact"
        if len(producers) > MAX_PRODUCERS:
            return f"{len(producers)} jobs build its artifacts, past the limit of {MAX_PRODUCERS}"
        obstacle = producers[0].leg.obstacle(self.system)
        return obstacle and f"its artifact cannot be built here. {obstacle.rstrip('.')}"


def downloads(rehearsal: JobPlan) -> list[BoundStep]:
    return [move for move in rehearsal.happening() if is_download(move.step)]


def _uploads(rehearsal: JobPlan, download: BoundStep) -> Sequence[tuple[BoundStep, str]]:
    named = ((move, uploaded_by(move)) for move in rehearsal.happening())
    return [(move, name) for move, name in named if name and is_wanted(name, download.inputs)]


def _pending(context: str, *names: str) -> dict[str, str]:
    return {name: pending(f"{context}_{name}".upper()) for name in names}
