"""From a failed run to a search: which step failed, what it printed, and where it last passed."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial

from firstbad.action.green import Past, look_back
from firstbad.action.plan import Search
from firstbad.action.record import Spot
from firstbad.errors import FirstbadError
from firstbad.git import history
from firstbad.git.repo import Repo
from firstbad.github.api import Api
from firstbad.github.connection import ApiError
from firstbad.github.logs import failed_step_output
from firstbad.github.types import FAILED, Job, Run
from firstbad.model import Outcome
from firstbad.replay.discovery import test_jobs
from firstbad.request import Hints
from firstbad.workflow.jobs.api_jobs import ApiJob, Failed, choose_failed, step_conclusion
from firstbad.workflow.syntax.model import Workflow, load_workflow, workflow_paths


def workflow_at(repo: Repo, sha: str, path: str) -> Workflow | None:
    """None for one of GitHub's built-in workflows, which have no file, and for a file that is broken."""
    try:
        return load_workflow(path, partial(history.read_file, repo, sha))
    except FirstbadError:
        return None


def with_path(repo: Repo, run: Run) -> Run:
    """A run that does not name its workflow's file is of the workflow with its name, or the usual one."""
    if run.path:
        return run
    paths = workflow_paths(history.list_files(repo, run.sha))
    workflows = filter(None, (workflow_at(repo, run.sha, path) for path in paths))
    named = next((workflow.path for workflow in workflows if workflow.name == run.name), "")
    return replace(run, path=named or (usual_spot(repo, run.sha, "", "") or Spot()).workflow)


def usual_spot(repo: Repo, sha: str, path: str, job: str) -> Spot | None:
    """The job that tests this project, for when no failure points at one."""
    paths = [path] if path else workflow_paths(history.list_files(repo, sha))
    workflows = [workflow for path in paths if (workflow := workflow_at(repo, sha, path))]
    if job:
        named = [workflow for workflow in workflows if job in workflow.jobs]
        if named or (path and workflows):
            return Spot((named or workflows)[0].path, job)
    found = [
        (not candidate.tests, "push" not in workflow.triggers, Spot(workflow.path, job or candidate.key))
        for workflow in workflows
        for candidate in test_jobs(workflow)
        if not job or job.partition(" (")[0] == candidate.name.partition(" (")[0]
    ]
    return min(found, key=lambda row: row[:2])[2] if found else None


def conclusion_at(repo: Repo, spot: Spot, bad: str, run: Run, jobs: Sequence[Job]) -> str | None:
    """What another run says of the step that failed at `bad`, under whatever name it has there."""
    workflow = workflow_at(repo, bad, spot.workflow)
    if workflow is None or not spot.job or not jobs:
        return "failure" if run.conclusion in FAILED else run.conclusion
    outlines = [job.outline for job in jobs]
    step = spot.step if any(outline.steps for outline in outlines) else ""  # Some lists leave steps out.
    failed = Failed(ApiJob(spot.job, "failure"), step or None, spot.occurrence)
    return step_conclusion(workflow, failed, outlines, workflow_at(repo, run.sha, spot.workflow))


def step_log(api: Api, spot: Spot, jobs: Iterable[Job]) -> str:
    job = next((job for job in jobs if job.outline.name == spot.job and job.outline.conclusion), None)
    if job is None:
        return ""
    steps = zip(job.outline.steps, job.step_times, strict=True)
    times = [times for step, times in steps if step.name == spot.step][spot.occurrence :]
    return failed_step_output(api.job_log(job.outline.id), *(times[0] if times else ()))


def newest_red(api: Api, branch: str, workflow: str, ignored: str) -> Run | None:
    """The newest failed run of a branch that no later run of the same workflow has made good."""
    runs = [*next(api.runs(workflow, branch=branch)), *next(api.runs(workflow))]
    newest = {
        run.path or run.name: run
        for run in sorted(runs, key=lambda run: (run.created, run.id))
        if run.tested_its_commit and run.branch == branch and run.conclusion in (*FAILED, "success")
    }
    return _newest_failure(newest.values(), workflow, ignored)


def red_at(api: Api, sha: str, workflow: str, ignored: str) -> Run | None:
    runs = [*next(api.runs(head_sha=sha)), *next(api.runs())]
    in_order = sorted(runs, key=lambda run: (run.created, run.id))
    newest = {
        run.path or run.name: run
        for run in in_order
        if run.sha == sha and run.conclusion in (*FAILED, "success")
    }
    # The others carry the default branch's commit, whatever they worked on.
    own = [run for run in newest.values() if run.tested_its_commit or run.event == "pull_request"]
    return _newest_failure(own, workflow, ignored)


def _newest_failure(runs: Iterable[Run], workflow: str, ignored: str) -> Run | None:
    def is_watched(path: str) -> bool:
        return not path or (
            path == workflow if workflow else path != ignored and not path.startswith("dynamic/")
        )

    failed = [run for run in runs if run.conclusion in FAILED and is_watched(run.path)]
    return max(failed, key=lambda run: (run.created, run.id), default=None)


class RedRun:
    """`job` narrows the choice to a name, or to the id in a job's URL. The run's commit must be in `repo`."""

    def __init__(
        self, api: Api, repo: Repo, run: Run, job: str | int = "", jobs: Sequence[Job] | None = None
    ) -> None:
        self.run = with_path(repo, run)
        self._api, self._repo = api, repo
        self._notes: list[str] = []
        self.jobs = self._listed_jobs() if jobs is None else jobs
        named = (listed.outline.name for listed in self.jobs if listed.outline.id == job)
        self._wanted = job if isinstance(job, str) else next(named, "")

    @cached_property
    def spot(self) -> Spot | None:
        """None when the wanted job did not fail."""
        run, workflow = self.run, workflow_at(self._repo, self.run.sha, self.run.path)
        if workflow is None:
            return Spot(run.path)
        if not self.jobs:
            return usual_spot(self._repo, run.sha, run.path, self._wanted) or Spot(run.path)
        outlines = [
            replace(job.outline, conclusion="failure") if job.failed else job.outline for job in self.jobs
        ]
        failed = choose_failed(workflow, outlines, self._wanted or None, github=self._context)
        if failed is None:
            return None
        if failed.others:
            others = ", ".join(f"`{name}`" for name in failed.others[:5])
            self._notes.append(f"This search is about the job `{failed.job.name}`. Also failing: {others}.")
        return Spot(run.path, failed.job.name, failed.step or "", failed.occurrence)

    @cached_property
    def log(self) -> str:
        return step_log(self._api, self.spot, self.jobs) if self.spot else ""

    @cached_property
    def past(self) -> Past:
        spot = self.spot if self.spot and self.jobs else Spot()
        return look_back(
            self._api, self._repo, self.run, partial(conclusion_at, self._repo, spot, self.run.sha)
        )

    def search(self, good: str | None = None) -> Search:
        """`good` is the last green commit unless given; an empty one means searching back."""
        run, spot = self.run, self.spot
        if spot is None:
            cause = f"The job `{self._wanted}` did not fail" if self._wanted else "No job failed"
            raise FirstbadError(f"{cause} in run {run.id}.", "Name a job that failed, or another run.")
        past = self.past if good is None else Past()
        verdicts = {red.sha: Outcome.FAIL for red, _ in past.reds}
        return Search(
            bad=run.sha,
            good=good or (past.green.sha if past.green else ""),
            spot=spot,
            github=self._context,
            hints=Hints(self.log, ci_failed=True, verdicts=verdicts),
            notes=(*self._notes, *past.notes),
            run=run.id,
            fork=run.fork,
        )

    @property
    def _context(self) -> dict[str, str]:
        run = self.run
        names = {"ref": f"refs/heads/{run.branch}", "ref_name": run.branch}
        return {
            "event_name": run.event,
            "run_id": str(run.id),
            **({"head_ref": run.branch} if run.event == "pull_request" else names),
        }

    def _listed_jobs(self) -> list[Job]:
        """A re-run may have started since, so ask for the attempt that failed."""
        try:
            jobs = self._api.jobs(self.run.id)
            if any(job.attempt > self.run.attempt for job in jobs):
                return self._api.jobs(self.run.id, self.run.attempt)
        except ApiError as error:
            if not error.withheld:
                raise
            self._notes.append(f"The run's jobs cannot be read, so which one failed is not known. {error}")
            return []
        return jobs
