"""The executor for `firstbad run --workflow` and for the action."""

import contextlib
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from firstbad.ecosystems.installs import changes_machine
from firstbad.errors import FirstbadError, Unsupported
from firstbad.git import history
from firstbad.git.repo import Repo
from firstbad.model import Failure
from firstbad.replay import handlers, summary
from firstbad.replay.dry_run import dry_run_lines, other_choices
from firstbad.replay.fetching import Fetcher
from firstbad.replay.job_setup import CommitJobs
from firstbad.replay.limitations import Limitations
from firstbad.replay.resources import JobResources
from firstbad.replay.running_job import RunningJob, StepFailed
from firstbad.replay.script import script_text
from firstbad.replay.tox_step import ToxInstall
from firstbad.replay.workflow_file import known_context, read_workflow
from firstbad.replay.workspace import InstalledFiles
from firstbad.report.errors.other_actions import action_fails
from firstbad.report.messages.other_actions import ActionNote
from firstbad.report.messages.replay import ReplayNote, replayed
from firstbad.report.reasons.replay import workflow_broken
from firstbad.request import Request, WorkflowCheck
from firstbad.sandbox.interfaces import Exit, Install, Launch, Run
from firstbad.workflow.jobs.host_needs import needs_root
from firstbad.workflow.jobs.legs import Leg
from firstbad.workflow.plan.bound_step import BoundStep
from firstbad.workflow.plan.earlier_checks import earlier_checks
from firstbad.workflow.plan.job_plan import JobPlan
from firstbad.workflow.plan.real_actions import temp_paths
from firstbad.workflow.plan.workflow_plan import WorkflowPlan
from firstbad.workflow.steps.called_files import called_scripts
from firstbad.workflow.steps.ranges import StepStage
from firstbad.workflow.steps.roles import CHECKS

MAX_VERSIONS_AHEAD = 20


@dataclass(frozen=True)
class _InstalledJob:
    job: RunningJob
    tox: ToxInstall | None
    files: InstalledFiles
    ended: Exit | None  # The failed step was being looked for, and is part of the install.


class WorkflowExecutor:
    def __init__(self, request: Request, repo: Repo, bad: str) -> None:
        assert isinstance(request.check, WorkflowCheck)
        self._repo = repo
        self._bad = bad
        self._good = history.find(repo, request.options.good) if request.options.good else None
        known = known_context(repo, request.check, self._good, bad)
        self._check = replace(request.check, github=known)
        self._source = self._check.source or bad
        self._fetcher = Fetcher(
            repo, known["repository"] or "", known["server_url"], request.hints.red.actions
        )
        workflow = read_workflow(repo, self._source, self._check.path, self._fetcher)
        self._resources = JobResources(request)
        offer = partial(handlers.offer, history=self._resources.history)
        self._plan = WorkflowPlan(workflow, self._check, request.options, offer)
        self._fetching, self._has_fetched = threading.Lock(), False
        self._failure = Failure()
        self._failure_output = ""
        self._as_run: Leg | None = None  # With the matrix and outputs that other jobs gave it.

    @property
    def command(self) -> str:
        return summary.deciding_command(self._job)

    @property
    def setup_text(self) -> str:
        return summary.install_text(self._job)

    @property
    def install_inputs(self) -> Sequence[str]:
        return [*summary.install_files(self._job), *(self.files if self._check.own_workflow else ())]

    @property
    def files(self) -> Sequence[str]:
        """The workflow file, and the reusable ones on the way to the job."""
        return [link.workflow.path for link in self._plan.leg.chain if not link.workflow.origin]

    @property
    def max_jobs(self) -> int | None:
        if sum(step.stage is StepStage.MAYBE_TEST and _starts_program(step) for step in self._job.steps) > 1:
            return 1  # Until the bad commit shows which step fails, a good one would run past it.
        try:
            if any(temp_paths(action) for job in self._plan.all_jobs(self._job) for action in job.fetched):
                return 1
            return self._resources.containers(self._plan.leg).max_jobs
        except FirstbadError:
            return None

    @property
    def installs_apart(self) -> bool:
        job, optional = self._job, earlier_checks(self._job)
        steps = [step for step in job.steps if step.index < job.first_test and step.label not in optional]
        ends_with_run = job.downloads or any(step.action and step.action.setting("post") for step in steps)
        try:
            is_shared = self._resources.containers(self._plan.leg) or any(map(temp_paths, job.fetched))
        except FirstbadError:
            return False
        called = (script.text for step in steps for script in called_scripts(step.definition))
        return not (ends_with_run or is_shared or changes_machine("\n".join([self.setup_text, *called])))

    def earlier_checks(self, failure: Failure) -> tuple[str, ...]:
        return () if self._check.own_workflow else earlier_checks(self._plan.job(failure.step))

    def extras(self, sha: str) -> frozenset[str]:
        plan, job = self._plan_at(sha, self._failure.step)
        return frozenset().union(*map(summary.checkout_extras, plan.with_earlier_jobs(job)))

    def notes(self, proved: bool) -> Sequence[str]:
        limitations, leg, system = self._limitations, self._as_run or self._plan.leg, self._plan.system
        if limitations.refusal():
            return []
        source = None if self._check.own_workflow else self._source
        notes = [replayed(leg.name, leg.workflow.path, source, self._failure.step)]
        if not proved:
            notes += [unreachable.cause] if (unreachable := self._unreachable_check()) else []
            notes += other_choices(self._plan, self._job.step_range)
        notes += [doubt.cause for doubt in limitations.doubts(self._failure_output)]
        if leg.system not in (None, system) and not leg.obstacle(system):
            notes.append(ReplayNote.OTHER_SYSTEM.words(wanted=leg.system, system=system))
        return [*notes, *self._fetcher.notes, *self._resources.notes()]

    def refusal(self) -> Unsupported | None:
        certain = self._unreachable_check() or self._limitations.refusal()
        certain = certain or self._resources.toolchains.refusal()
        doubts = self._limitations.doubts(self._failure_output)
        by_commit = self._resources.history.failed
        failed = by_commit.get(self._bad) or self._failing_action() or by_commit.get(self._good or "")
        return certain or failed or next(iter(doubts), None)

    def lacks(self, code: Callable[[], str]) -> Unsupported | None:
        missing = self._limitations.missing_secrets(self._failure_output)
        return next((use.refusal() for use in missing if use.is_named_in(code())), None)

    def _failing_action(self) -> Unsupported | None:
        """Another repository's action that only prepares, and that we alone saw fail."""
        for step in self._job.steps if self._failure.step and not self._check.step else ():
            theirs = next((link for link in step.chain if link.action and link.action.source), None)
            if step.label == self._failure.step and theirs and not {step.role, theirs.role} & set(CHECKS):
                needs_host = self._resources.request.run_as is not None and needs_root(theirs.definition)
                return action_fails(theirs.label, theirs.definition.uses, needs_host=needs_host)
        return None

    def action_commits(self) -> Mapping[str, str]:
        with contextlib.suppress(FirstbadError):
            self._plan.all_jobs(self._job)
        return dict(self._fetcher.fetched)

    def toolchain_in_place_of(self, name: str, older: str) -> str:
        return self._resources.toolchains.in_place_of(name, older)

    def _fetch_ahead(self) -> None:
        """Plans every version of the job in the range, so that nothing is fetched once tested code has run."""
        with self._fetching:
            if self._has_fetched:
                return
            self._has_fetched = True
            paths = [*self.files, *self._job.action_files]
            if not (self.action_commits() and self._good):
                return
            edits = list(history.files_touched(self._repo, self._good, self._bad, paths))
            for sha in [self._good, *edits[:MAX_VERSIONS_AHEAD]] if edits else ():
                with contextlib.suppress(FirstbadError):
                    workflow = read_workflow(self._repo, sha, self._plan.workflow.path, self._fetcher)
                    plan, job = self._plan.in_version(workflow, None)
                    plan.all_jobs(job)

    def plan(self) -> Sequence[str]:
        fetched = (
            ActionNote.FETCHED.format(name=name, commit=sha) for name, sha in self.action_commits().items()
        )
        return [*dry_run_lines(self._limitations), *fetched, *self._fetcher.notes]

    def script(self, judge: str = "") -> str:
        if self._limitations.refusal():
            return f"echo '{ReplayNote.SCRIPT_REFUSED.words()}' >&2\nexit 125"
        if not all(self._resources.history.works.values()):
            self._plan.forget_plans()  # They have a real action where the search went on with its stand-in.
        jobs = self._plan.with_earlier_jobs(self._job)
        return script_text(jobs, self._as_run, self._failure.timed_out, judge)

    def install(self, run: Run) -> Install:
        self._fetch_ahead()
        plan, planned = self._plan_for(run)
        if refusal := Limitations(self._resources, plan, planned).refusal():
            raise refusal if plan is self._plan else workflow_broken(refusal)
        jobs, ended, tox = CommitJobs(self._resources, plan, run), None, None
        with _faults_of_the_commit():
            job = jobs.set_up(planned, run)
            if run.sha == self._bad:
                self._as_run = job.leg
            try:
                with job.finished_on_failure():
                    job.install()
                tox = ToxInstall(job)
            except StepFailed as failed:
                ended = failed.exit
        home, temp = Path(job.setup.env["HOME"]), Path(job.leg.scope.contexts["runner"]["temp"])
        folders = [job.setup.workspace, temp, *([home] if home.is_relative_to(run.state) else [])]
        installed = _InstalledJob(job, tox, InstalledFiles(folders, run.tree), ended)
        left_out = run.leave_out if self.earlier_checks(run.failure) else None
        return Install(jobs.self_contained and job.is_sound and not ended, left_out, installed)

    def test(self, run: Run, install: Install, prepare: Callable[[Launch], Launch]) -> Exit:
        installed: _InstalledJob = install.memo
        ended = installed.ended or self._test(run, installed, prepare)
        if run.sha == self._bad:
            self._check_bad_end(ended)
        return ended

    def _test(self, run: Run, installed: _InstalledJob, prepare: Callable[[Launch], Launch]) -> Exit:
        installed.files.restore()
        before = installed.job.step_range
        steps = self._plan_for(run)[1].step_range if before.inner is None else before
        prepare = installed.tox.keeping_package(run, prepare) if installed.tox else prepare
        job = installed.job.continued(run, steps, prepare)
        try:
            with _faults_of_the_commit():
                with job.finished_on_failure():
                    job.test(min(installed.job.first_test, job.first_test))
                job.finish("success")
        except StepFailed as failed:
            return failed.exit
        return job.passed

    def _check_bad_end(self, ended: Exit) -> None:
        """A result at the bad commit that is our own doing must not start a search."""
        if ended.code == 0:
            has_checks = any(_starts_program(step) and step.role in CHECKS for step in self._job.steps)
            refusal = None if has_checks else self._limitations.unreachable_check()
        else:
            self._failure_output = ended.output
            if not self._failure.step:
                self._failure = Failure(step=ended.step, timed_out=ended.timed_out)
            refusal = self._limitations.evident_cause(ended.output)
        if refusal:
            raise refusal

    def _plan_for(self, run: Run) -> tuple[WorkflowPlan, JobPlan]:
        if run.failure.step:
            self._failure = run.failure
        return self._plan_at(run.sha, run.failure.step)

    def _plan_at(self, sha: str, failed_step: str | None) -> tuple[WorkflowPlan, JobPlan]:
        if not self._check.own_workflow or sha == self._source:
            return self._plan, self._plan.job(failed_step)
        try:
            return self._plan.in_version(
                read_workflow(self._repo, sha, self._plan.workflow.path, self._fetcher), failed_step
            )
        except FirstbadError as error:
            raise workflow_broken(error) from None

    def _unreachable_check(self) -> Unsupported | None:
        return None if self._failure.step else self._limitations.unreachable_check()

    @property
    def _job(self) -> JobPlan:
        return self._plan.job(self._failure.step)

    @property
    def _limitations(self) -> Limitations:
        return Limitations(self._resources, self._plan, self._job)


def _starts_program(step: BoundStep) -> bool:
    return bool(step.script or step.action)


@contextlib.contextmanager
def _faults_of_the_commit() -> Iterator[None]:
    """A local action or an output that is broken here may be sound at other commits."""
    try:
        yield
    except Unsupported:
        raise
    except FirstbadError as error:
        raise workflow_broken(error) from None
