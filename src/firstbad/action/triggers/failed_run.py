"""From a failed run to a search: which step failed, what it printed, and where it last passed."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from firstbad.action.checks import usual_check, with_path, workflow_at
from firstbad.action.marker import CheckName
from firstbad.action.plan import PlannedSearch
from firstbad.action.triggers.last_green import EarlierRuns, look_back
from firstbad.action.triggers.log_versions import read_versions
from firstbad.git.repo import Repo
from firstbad.github.api import Api
from firstbad.github.errors import Unavailable
from firstbad.github.logs import failed_step_output
from firstbad.github.types import RunJob, WorkflowRun
from firstbad.model import Outcome
from firstbad.report.errors import action as errors
from firstbad.report.messages import action_notes as notes
from firstbad.request import Hints, JobVersions
from firstbad.workflow.jobs.api_jobs import choose_failed


class FailedRun:
    """`job` narrows the choice to a name, or to the id in a job's URL. The run's commit must be in `repo`."""

    def __init__(
        self,
        api: Api,
        repo: Repo,
        run: WorkflowRun,
        job: str | int = "",
        jobs: Sequence[RunJob] | None = None,
    ) -> None:
        self.run = with_path(repo, run)
        self._api, self._repo = api, repo
        self._notes: list[str] = []
        self.jobs = self._listed_jobs() if jobs is None else jobs
        named = (listed.name for listed in self.jobs if listed.id == job)
        self._wanted = job if isinstance(job, str) else next(named, "")

    @cached_property
    def check(self) -> CheckName | None:
        """None when the wanted job did not fail."""
        run, workflow = self.run, workflow_at(self._repo, self.run.sha, self.run.path)
        if workflow is None:
            return CheckName(run.path)
        if not self.jobs:
            return usual_check(self._repo, run.sha, run.path, self._wanted) or CheckName(run.path)
        jobs = [replace(job, conclusion="failure") if job.failed else job for job in self.jobs]
        failed = choose_failed(workflow, jobs, self._wanted or None, github=self._context)
        if failed is None:
            return None
        if failed.others:
            self._notes.append(notes.other_jobs_fail(failed.job.name, failed.others))
        return CheckName(run.path, failed.job.name, failed.step or "", failed.occurrence)

    @cached_property
    def log(self) -> str:
        return _step_output(self._job_log, self.check, self.jobs) if self.check else ""

    @cached_property
    def _job_log(self) -> str:
        return _job_log(self._api, self.check, self.jobs) if self.check else ""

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
            raise error(job=self._wanted, run=run.id)
        earlier = self.earlier if good is None else EarlierRuns()
        return PlannedSearch(
            bad=run.sha,
            good=good or (earlier.green.sha if earlier.green else ""),
            check=self.check,
            github=self._context,
            hints=Hints(
                self.log,
                ci_failed=True,
                verdicts={red.sha: Outcome.FAIL for red, _ in earlier.reds},
                red=read_versions(self._job_log, run.created),
                green=self._green_versions(earlier, self.check),
            ),
            notes=(*self._notes, *earlier.notes),
            run=run.id,
            fork=run.fork,
        )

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
                return self._api.jobs(self.run.id, self.run.attempt)
        except Unavailable as error:
            self._notes.append(notes.JOBS_UNREADABLE.format(error=error))
            return []
        return jobs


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
