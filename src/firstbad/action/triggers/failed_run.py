"""From a failed run to a search: which step failed, what it printed, and where it last passed."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, cached_property

from firstbad.action.checks import has_step, usual_check, with_path, workflow_at
from firstbad.action.marker import CheckName
from firstbad.action.plan import PlannedSearch
from firstbad.action.triggers import job_endings
from firstbad.action.triggers.last_green import EarlierRuns, look_back
from firstbad.action.triggers.log_versions import read_versions
from firstbad.action.triggers.merged_workflow import WorkflowSource, workflow_source
from firstbad.git.repo import Repo
from firstbad.github.api import Api
from firstbad.github.errors import Unavailable
from firstbad.github.logs import failed_step_output
from firstbad.github.types import RunJob, WorkflowRun
from firstbad.model import Outcome, short
from firstbad.report.errors import action as errors
from firstbad.report.messages import action_notes as notes
from firstbad.request import Hints, JobVersions
from firstbad.workflow.jobs.api_jobs import Failed, choose_failed
from firstbad.workflow.jobs.gates import is_gate
from firstbad.workflow.jobs.legs import Leg, written_legs
from firstbad.workflow.jobs.names import legs_named
from firstbad.workflow.jobs.runners import this_system
from firstbad.workflow.syntax.model import Workflow

MOST_LOGS = 5  # Of failed jobs, in looking for one that the runner did not fail.


class FailedRun:
    """`job` narrows the choice to a name, or to the id in a job's URL. The run's commit must be in `repo`.

    For a pull request's run, `base` is its base's tip. `may_merge` lets us write a merge's objects into `repo`.
    """

    def __init__(
        self,
        api: Api,
        repo: Repo,
        run: WorkflowRun,
        job: str | int = "",
        jobs: Sequence[RunJob] | None = None,
        base: str = "",
        may_merge: bool = True,
    ) -> None:
        self.run = with_path(repo, run)
        self._api, self._repo = api, repo
        self._notes: list[str] = []
        self._log_of = cache(api.job_log)
        self.jobs = self._listed_jobs() if jobs is None else jobs
        named = (listed.name for listed in self.jobs if listed.id == job)
        self._wanted = job if isinstance(job, str) else next(named, "")
        self._source = (
            workflow_source(repo, self.run, self.jobs, base, may_merge) if base else WorkflowSource()
        )
        self._timeout: float | None = None
        self._runner_failures: list[errors.NothingToReplay] = []
        self.check = self._failed_check()  # None when no wanted job failed in a step of its own.

    @property
    def runner_failure(self) -> errors.NothingToReplay | None:
        return None if self.check else next(iter(self._runner_failures), None)

    @cached_property
    def log(self) -> str:
        return _step_output(self._job_log, self.check, self.jobs) if self.check else ""

    @property
    def _job_log(self) -> str:
        job = _ended_job(self.check, self.jobs) if self.check else None
        return self._log_of(job.id) if job else ""

    @cached_property
    def earlier(self) -> EarlierRuns:
        return look_back(
            self._api, self._repo, self.run, self.check if self.check and self.jobs else CheckName()
        )

    def search(self, good: str | None = None) -> PlannedSearch:
        """`good` is the last green commit unless given; an empty one means searching back."""
        run = self.run
        if self.check is None:
            error = errors.job_did_not_fail if self._wanted else errors.no_job_failed
            error = errors.run_was_cancelled if run.cancelled else error
            raise self.runner_failure or error(job=self._wanted, run=run.id)
        earlier = self.earlier if good is None else EarlierRuns()
        good, source = good or (earlier.green.sha if earlier.green else ""), self._source
        merged = [notes.BASE_WORKFLOW.format(sha=short(source.base))] if source.sha else []
        return PlannedSearch(
            bad=run.sha,
            good=good,
            check=self.check,
            github=self._context,
            hints=Hints(
                self.log,
                ci_failed=True,
                verdicts={red.sha: Outcome.FAIL for red, _ in earlier.reds if red.sha not in (good, run.sha)},
                red=read_versions(self._job_log, run.created),
                green=self._green_versions(earlier, self.check),
            ),
            notes=(*self._notes, *merged, *earlier.notes),
            run=run.id,
            fork=run.fork,
            source=source.sha,
            source_base=source.base,
            timeout=self._timeout,
        )

    def _failed_check(self) -> CheckName | None:
        run, sha = self.run, self._source.sha or self.run.sha
        if run.did_not_start:
            self._runner_failures.append(errors.workflow_refused(run.path, run.id))
            return None
        workflow = workflow_at(self._repo, sha, run.path)
        if workflow is None or not self.jobs:
            usual = workflow and usual_check(self._repo, sha, run.path, self._wanted)
            return None if run.cancelled else usual or CheckName(run.path)
        failed = self._failed_job(workflow)
        if failed is None:
            return None
        job, step = failed.job.name, failed.step or ""
        if failed.others:
            self._notes.append(notes.other_jobs_fail(job, failed.others))
        if has_step(workflow, job, "") and not has_step(workflow, job, step):
            self._notes.append(notes.UNKNOWN_STEP.format(step=step))
            return CheckName(run.path, job)
        return CheckName(run.path, job, step, failed.occurrence)

    def _failed_job(self, workflow: Workflow) -> Failed | None:
        """An ordinary failure comes before a hang, which takes long to search, and a hang before a gate."""
        legs = written_legs(workflow, this_system(), self._context)
        gates = [job for job in self.jobs if any(is_gate(leg.job) for leg in legs_named(legs, job.name)[:1])]
        others = [job for job in self.jobs if job not in gates]
        out_of_time = cache(lambda: job_endings.out_of_time(self._api, legs, others))
        if self.run.cancelled and not out_of_time():
            return None
        if failed := self._choose(workflow, legs, [job for job in others if job.failed]):
            return failed
        if failed := self._choose(workflow, legs, out_of_time()):
            seconds = next(job.seconds for job in others if job.name == failed.job.name)
            self._notes.append(notes.out_of_time(failed.job.name, seconds))
            if not job_endings.time_limit(legs_named(legs, failed.job.name)):
                self._timeout = seconds or None
            return failed
        if self._runner_failures or any(job.cancelled and job.seconds for job in others):
            return None  # A gate only passed that on.
        if not any(job.cancelled for job in others):
            return self._choose(workflow, legs, [job for job in gates if job.failed])
        jobs = [replace(job, conclusion="failure") if job.failed else job for job in self.jobs]
        return choose_failed(workflow, jobs, self._wanted or None, github=self._context)

    def _choose(self, workflow: Workflow, legs: Sequence[Leg], failed: Sequence[RunJob]) -> Failed | None:
        """The best of these jobs to replay that failed in a step of its own."""
        left = [replace(job, conclusion="failure") for job in failed]
        running = {job.id for job in failed if not job.conclusion}  # These have no log yet.
        while chosen := choose_failed(workflow, left, self._wanted or None, github=self._context):
            job = next(job for job in left if job is chosen.job)
            has_log = job.id not in running and len(self._runner_failures) < MOST_LOGS
            log = self._log_of(job.id) if has_log else ""
            failure = job_endings.runner_failure(self._api, legs_named(legs, job.name), job, log)
            if failure is None:
                return chosen
            self._runner_failures.append(failure)
            left.remove(job)
        return None

    def _green_versions(self, earlier: EarlierRuns, check: CheckName) -> JobVersions:
        if earlier.green is None:
            return JobVersions()
        return read_versions(_job_log(self._api, check, earlier.green_jobs), earlier.green.created)

    @property
    def _context(self) -> dict[str, str]:
        run = self.run
        names = {"ref": f"refs/heads/{run.branch}", "ref_name": run.branch}
        names = {"head_ref": run.branch} if run.event == "pull_request" else names
        return {"event_name": run.event, "run_id": str(run.id), **names}

    def _listed_jobs(self) -> list[RunJob]:
        """A re-run may have started since, so ask for the attempt that failed."""
        try:
            jobs = self._api.jobs(self.run.id)
            if any(job.attempt > self.run.attempt for job in jobs):
                jobs = self._api.jobs(self.run.id, self.run.attempt)
        except Unavailable as error:
            self._notes.append(notes.JOBS_UNREADABLE.format(error=error))
            return []
        shows_failure = any(job.failed or job.cancelled for job in jobs)
        is_behind = self.run.failed and not shows_failure and not all(job.conclusion for job in jobs)
        return [] if is_behind else jobs


def step_log(api: Api, check: CheckName, jobs: Sequence[RunJob]) -> str:
    return _step_output(_job_log(api, check, jobs), check, jobs)


def _ended_job(check: CheckName, jobs: Iterable[RunJob]) -> RunJob | None:
    return next((job for job in jobs if job.name == check.job and job.conclusion), None)


def _job_log(api: Api, check: CheckName, jobs: Iterable[RunJob]) -> str:
    job = _ended_job(check, jobs)
    return api.job_log(job.id) if job else ""


def _step_output(log: str, check: CheckName, jobs: Iterable[RunJob]) -> str:
    job = _ended_job(check, jobs)
    if job is None:
        return ""
    steps = zip(job.steps, job.step_times, strict=True)
    times = [times for step, times in steps if step.name == check.step][check.occurrence :]
    return failed_step_output(log, *(times[0] if times else ()))
