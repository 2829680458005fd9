"""The executor for `firstbad run --workflow` and for the action."""

import contextlib
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from firstbad.errors import FirstbadError, Unsupported, Untestable
from firstbad.git.repo import Repo
from firstbad.model import Failure, short
from firstbad.replay import summary as outline
from firstbad.replay.jobs import Jobs
from firstbad.replay.limitations import Limitations
from firstbad.replay.predicate import predicate_text
from firstbad.replay.resources import JobResources
from firstbad.replay.steps import JobSteps, RunningJob, StepFailed
from firstbad.replay.workflow_plan import WorkflowPlan, read_workflow, repository_name
from firstbad.replay.workspace import InstalledFiles
from firstbad.request import Request, WorkflowCheck
from firstbad.sandbox.interfaces import Exit, Install, Launch, Run
from firstbad.workflow.jobs.legs import Leg
from firstbad.workflow.plan.job_plan import JobPlan
from firstbad.workflow.plan.step_loop import JobState, StepLoop, start
from firstbad.workflow.steps.other_version import counterpart
from firstbad.workflow.steps.ranges import StepRange, StepStage
from firstbad.workflow.steps.roles import CHECKS, role_of


@dataclass(frozen=True)
class _Installed:
    site: RunningJob
    course: StepRange
    progress: JobState
    inventory: InstalledFiles
    seconds: float
    suspect: str | None
    ended: Exit | None  # The failed step was being looked for, and is part of the install.


class WorkflowExecutor:
    def __init__(self, request: Request, repo: Repo, bad: str) -> None:
        assert isinstance(request.check, WorkflowCheck)
        self._request = request
        self._repo = repo
        self._bad = bad
        known = {"repository": repository_name(repo), **request.check.github}
        self._check = replace(request.check, github=known)
        self._source = self._check.source or bad
        workflow = read_workflow(repo, self._source, self._check.path)
        self._blueprint = WorkflowPlan(workflow, self._check, request.options)
        self._supplies = JobResources(request)
        self._failure = Failure()
        self._failure_output = ""
        self._as_run: Leg | None = None  # With the matrix and outputs that other jobs gave it.

    @property
    def command(self) -> str:
        return outline.deciding_command(self._rehearsal)

    @property
    def setup_text(self) -> str:
        return outline.install_text(self._rehearsal)

    @property
    def install_inputs(self) -> Sequence[str]:
        return [*outline.install_files(self._rehearsal), *(self.files if self._check.own_workflow else ())]

    @property
    def files(self) -> Sequence[str]:
        """The workflow file, and the reusable ones on the way to the job."""
        return [link.workflow.path for link in self._blueprint.leg.chain]

    @property
    def max_jobs(self) -> int | None:
        if (
            sum(
                move.part is StepStage.CANDIDATE and bool(move.step.run)
                for move in self._rehearsal.happening()
            )
            > 1
        ):
            return 1  # Until the bad commit shows which step fails, a good one would run past it.
        try:
            return self._supplies.containers(self._blueprint.leg).max_jobs
        except FirstbadError:
            return None

    def extras(self, sha: str) -> frozenset[str]:
        """Which of `submodules` and `lfs` the job's checkout of this commit has."""
        blueprint, course = self._way_at(sha, self._failure.step)
        jobs = blueprint.with_earlier_jobs(blueprint.rehearse(blueprint.leg, course))
        return frozenset().union(*map(outline.checkout_extras, jobs))

    def notes(self, proved: bool) -> Sequence[str]:
        findings, leg, system = self._findings, self._as_run or self._blueprint.leg, self._blueprint.system
        if findings.refusal():
            return []
        source = "each commit's own copy of" if self._check.own_workflow else f"{short(self._source)}'s"
        step = f", up to step `{self._failure.step}`" if self._failure.step else ""
        notes = [f"Replayed job `{leg.name}` from {source} {leg.workflow.path}{step}."]
        if not proved and not self._failure.step:
            notes += [unreachable.cause] if (unreachable := findings.unreachable_check()) else []
        notes += [] if proved else self._other_choices()
        notes += [doubt.cause for doubt in findings.doubts(self._failure_output)]
        if leg.system not in (None, system) and not leg.obstacle(system):
            notes.append(f"The job is written for {leg.system}, and ran on {system}.")
        return [*notes, *self._supplies.notes()]

    def refusal(self) -> Exception | None:
        findings = self._findings
        if not self._failure.step and (unreachable := findings.unreachable_check()):
            return unreachable
        return findings.refusal() or next(iter(findings.doubts(self._failure_output)), None)

    def plan(self) -> Sequence[str]:
        findings = self._findings
        if refusal := findings.refusal():
            ending = [f"Unsupported: {refusal}"]
        else:
            ending = [use.refusal().cause for use in findings.missing_secrets()]
        return [*findings.lines(), *ending, *self._other_choices()]

    def script(self) -> str:
        if self._findings.refusal():
            return "echo 'This job cannot be replayed.' >&2\nexit 125"
        in_place = bool(self._request.options.metric_file or self._request.options.image)
        return predicate_text(
            self._blueprint, self._rehearsal, self._as_run, self._failure.timed_out, in_place
        )

    def install(self, run: Run) -> Install:
        blueprint, course = self._way_for(run)
        rehearsal = blueprint.rehearse(blueprint.leg, course)
        refusal = Limitations(self._supplies, blueprint, rehearsal).refusal()
        if refusal:
            raise refusal if blueprint is self._blueprint else Untestable(refusal.cause)
        jobs = Jobs(self._supplies, blueprint, run)
        with _faults_of_the_commit():
            site = jobs.set_up(rehearsal, run)
            self._as_run = site.leg if run.sha == self._bad else self._as_run
            began, progress, steps = time.monotonic(), start(site.leg), JobSteps(run, site, site.leg.timeout)
            ended = _walked(StepLoop(site.leg, course, progress, steps).install)
        homes = [Path(site.env["HOME"])] if Path(site.env["HOME"]).is_relative_to(run.state) else []
        inventory = InstalledFiles(
            [site.workspace, Path(site.leg.scope.contexts["runner"]["temp"]), *homes], run.tree
        )
        installed = _Installed(
            site, course, progress, inventory, time.monotonic() - began, steps.suspect, ended
        )
        return Install(jobs.self_contained and not ended and not steps.suspect, installed)

    def test(self, run: Run, install: Install, prepare: Callable[[Launch], Launch]) -> Exit:
        installed: _Installed = install.memo
        ended = installed.ended or self._test(run, installed, prepare)
        if run.sha == self._bad:
            self._learn(ended)
        return ended

    def _learn(self, at_bad: Exit) -> None:
        """A result at the bad commit that is our own doing must not start a search."""
        if at_bad.code == 0:
            own_checks = [
                move for move in self._rehearsal.happening() if move.step.run and role_of(move.step) in CHECKS
            ]
            refusal = None if own_checks else self._findings.unreachable_check()
        else:
            self._failure_output = at_bad.output
            if not self._failure.step:
                self._failure = Failure(step=at_bad.step, timed_out=at_bad.timed_out)
            refusal = self._findings.evident_cause(at_bad.output)
        if refusal:
            raise refusal

    def _test(self, run: Run, installed: _Installed, prepare: Callable[[Launch], Launch]) -> Exit:
        installed.inventory.restore()
        scope, course = installed.site.leg.scope, installed.course
        leg = replace(installed.site.leg, scope=scope.but(github=scope.contexts["github"] | {"sha": run.sha}))
        if course.inner is None:
            course = self._way_for(run)[1]
        steps = JobSteps(
            run, installed.site, leg.timeout and leg.timeout - installed.seconds, installed.suspect
        )
        steps.prepare = prepare
        walk = StepLoop(leg, course, installed.progress.copy(), steps)
        with _faults_of_the_commit():
            ended = _walked(lambda: walk.test(min(installed.course.first, course.first)))
        return ended or steps.passed

    def _way_for(self, run: Run) -> tuple[WorkflowPlan, StepRange]:
        if run.failure.step:
            self._failure = run.failure
        return self._way_at(run.sha, run.failure.step)

    def _way_at(self, sha: str, failed_step: str | None) -> tuple[WorkflowPlan, StepRange]:
        course = self._blueprint.course_to(failed_step)
        if not self._check.own_workflow or sha == self._source:
            return self._blueprint, course
        try:
            workflow = read_workflow(self._repo, sha, self._blueprint.workflow.path)
            own = self._blueprint.in_version(workflow, self._request.options)
        except FirstbadError as error:
            raise Untestable(error.cause) from None
        return own, counterpart(course, own.course, self._check.command)

    @property
    def _rehearsal(self) -> JobPlan:
        blueprint = self._blueprint
        return blueprint.rehearse(blueprint.leg, blueprint.course_to(self._failure.step))

    @property
    def _findings(self) -> Limitations:
        return Limitations(self._supplies, self._blueprint, self._rehearsal)

    def _other_choices(self) -> list[str]:
        return list(outline.other_choices(self._blueprint, self._rehearsal.course))


@contextlib.contextmanager
def _faults_of_the_commit() -> Iterator[None]:
    """A local action or an output that is broken here may be sound at other commits."""
    try:
        yield
    except Unsupported:
        raise
    except FirstbadError as error:
        raise Untestable(error.cause.rstrip(".")) from None


def _walked(walk: Callable[[], None]) -> Exit | None:
    try:
        walk()
    except StepFailed as ended:
        return ended.exit
    return None
