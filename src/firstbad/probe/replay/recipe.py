"""The recipe for `firstbad run --workflow` and for the action."""

import contextlib
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from firstbad.errors import FirstbadError, Unsupported, Untestable
from firstbad.git.repo import Repo
from firstbad.model import Failure, short
from firstbad.probe.contract import Exit, Install, Launch, Run
from firstbad.probe.replay.blueprint import Blueprint, read_workflow, repository_name
from firstbad.probe.replay.findings import Findings
from firstbad.probe.replay.jobs import Jobs
from firstbad.probe.replay.predicate import predicate_text
from firstbad.probe.replay.steps import Ended, Site, Steps
from firstbad.probe.replay.supplies import Supplies
from firstbad.probe.replay.workspace import Inventory
from firstbad.probe.toolchains import provides, version_files
from firstbad.request import Request, WorkflowCheck
from firstbad.workflow.choice import counterpart
from firstbad.workflow.course import Course, Part, may_run
from firstbad.workflow.expressions.pending import shown
from firstbad.workflow.expressions.template import fill_pieces
from firstbad.workflow.gates import sums_up
from firstbad.workflow.legs import Leg
from firstbad.workflow.names import name_scope
from firstbad.workflow.rehearsal import Rehearsal
from firstbad.workflow.roles import CHECKS, Role, role_of
from firstbad.workflow.shells import splice
from firstbad.workflow.walk import Move, Progress, Walk, start


@dataclass(frozen=True)
class _Installed:
    site: Site
    course: Course
    progress: Progress
    inventory: Inventory
    seconds: float
    suspect: str | None
    ended: Exit | None  # The failed step was being looked for, and is part of the install.


class WorkflowRecipe:
    def __init__(self, request: Request, repo: Repo, bad: str) -> None:
        assert isinstance(request.check, WorkflowCheck)
        self._request = request
        self._repo = repo
        self._bad = bad
        known = {"repository": repository_name(repo), **request.check.github}
        self._check = replace(request.check, github=known)
        self._source = self._check.source or bad
        workflow = read_workflow(repo, self._source, self._check.path)
        self._blueprint = Blueprint(workflow, self._check, request.options)
        self._supplies = Supplies(request)
        self._failure = Failure()
        self._failure_output = ""
        self._as_run: Leg | None = None  # With the matrix and outputs that other jobs gave it.

    @property
    def command(self) -> str:
        moves = [
            move for move in self._rehearsal.happening() if move.part is not Part.BEFORE and move.step.run
        ]
        tests = [move for move in moves if role_of(move.step) is Role.TEST] or moves
        course = self._rehearsal.course
        return _script(tests[-1]) if tests else course.labels[course.last] if course.last >= 0 else ""

    @property
    def setup_text(self) -> str:
        first = self._rehearsal.course.first
        moves = [move for move in self._rehearsal.happening() if move.place < first]
        lines = (_script(move) or (provides(move.step.uses) and f"# {move.step.uses}") for move in moves)
        return "\n".join(filter(None, lines))

    @property
    def install_inputs(self) -> Sequence[str]:
        rehearsal = self._rehearsal
        named = [
            name for move in rehearsal.happening() for name in version_files(move.step.uses, move.step.inputs)
        ]
        named += [word.strip("'\"") for word in self.setup_text.split()]
        inside = [name.removeprefix("./").removeprefix(f"{rehearsal.checkout.path}/") for name in named]
        folders = {
            move.setting("working-directory").removeprefix("./").strip("/")
            for move in rehearsal.happening()
            if move.step.run
        }
        inside += [f"{folder}/{name}" for folder in folders - {"", "."} for name in inside]
        return [
            *inside,
            *rehearsal.action_files,
            *(link.workflow.path for link in rehearsal.leg.chain if self._check.own_workflow),
        ]

    @property
    def max_jobs(self) -> int | None:
        try:
            return self._supplies.containers(self._blueprint.leg).max_jobs
        except FirstbadError:
            return None

    def notes(self, proved: bool) -> Sequence[str]:
        findings, leg = self._findings, self._as_run or self._blueprint.leg
        source = "each commit's own copy of" if self._check.own_workflow else f"{short(self._source)}'s"
        step = f", up to step `{self._failure.step}`" if self._failure.step else ""
        notes = [f"Replayed job `{leg.name}` from {source} {leg.workflow.path}{step}."]
        if findings.refusal():
            return []
        if not proved:
            unreachable = None if self._failure.step else findings.unreachable_check()
            notes += [unreachable.cause] if unreachable else []
            notes += self._other_choices()
        ending = " The two ends show that it is not needed." if proved else ""
        notes += [doubt.cause + ending for doubt in findings.doubts(self._failure_output)]
        if leg.system not in (None, self._blueprint.system) and not leg.obstacle(self._blueprint.system):
            notes.append(f"The job is written for {leg.system}, and ran on {self._blueprint.system}.")
        return [*notes, *self._supplies.notes()]

    def refusal(self) -> Exception | None:
        findings = self._findings
        if not self._failure.step and (unreachable := findings.unreachable_check()):
            return unreachable
        return findings.refusal() or next(iter(findings.doubts(self._failure_output)), None)

    def plan(self) -> Sequence[str]:
        findings = self._findings
        refusal = findings.refusal()
        ending = (
            [f"Unsupported: {refusal}"]
            if refusal
            else [doubt.cause for doubt in findings.doubts() if "secret" in doubt.cause]
        )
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
        refusal = Findings(self._supplies, blueprint, rehearsal).refusal()
        if refusal:
            raise refusal if blueprint is self._blueprint else Untestable(refusal.cause)
        jobs = Jobs(self._supplies, blueprint, run)
        with _faults_of_the_commit():
            site = jobs.set_up(rehearsal, run)
            self._as_run = site.leg if run.sha == self._bad else self._as_run
            began, progress, steps = time.monotonic(), start(site.leg), Steps(run, site, site.leg.timeout)
            ended = _walked(Walk(site.leg, course, progress, steps).install)
        homes = [Path(site.env["HOME"])] if Path(site.env["HOME"]).is_relative_to(run.state) else []
        inventory = Inventory(
            [site.workspace, Path(site.leg.scope.contexts["runner"]["temp"]), *homes], run.tree
        )
        installed = _Installed(
            site, course, progress, inventory, time.monotonic() - began, steps.suspect, ended
        )
        return Install(jobs.self_contained and not ended and not steps.suspect, installed)

    def test(self, run: Run, install: Install, prepare: Callable[[Launch], Launch]) -> Exit:
        installed: _Installed = install.memo
        ended = installed.ended or self._test(run, installed, prepare)
        if ended.code == 0 and run.sha == self._bad and not self._has_own_check():
            if unreachable := self._findings.unreachable_check():
                raise unreachable
        elif ended.code != 0:
            self._failure_output = ended.output
            if run.sha == self._bad and not self._failure.step:
                self._failure = Failure(step=ended.step, timed_out=ended.timed_out)
        return ended

    def _test(self, run: Run, installed: _Installed, prepare: Callable[[Launch], Launch]) -> Exit:
        installed.inventory.restore()
        scope, course = installed.site.leg.scope, installed.course
        leg = replace(installed.site.leg, scope=scope.but(github=scope.contexts["github"] | {"sha": run.sha}))
        if course.inner is None:
            course = self._way_for(run)[1]
        steps = Steps(run, installed.site, leg.timeout and leg.timeout - installed.seconds, installed.suspect)
        steps.prepare = prepare
        walk = Walk(leg, course, installed.progress.copy(), steps)
        with _faults_of_the_commit():
            ended = _walked(lambda: walk.test(min(installed.course.first, course.first)))
        return ended or steps.passed

    def _has_own_check(self) -> bool:
        return any(move.step.run and role_of(move.step) in CHECKS for move in self._rehearsal.happening())

    def _way_for(self, run: Run) -> tuple[Blueprint, Course]:
        if run.failure.step:
            self._failure = run.failure
        course = self._blueprint.course_to(run.failure.step)
        if not self._check.own_workflow or run.sha == self._source:
            return self._blueprint, course
        try:
            workflow = read_workflow(self._repo, run.sha, self._blueprint.workflow.path)
            own = self._blueprint.in_version(workflow, self._request.options)
        except FirstbadError as error:
            raise Untestable(error.cause) from None
        return own, counterpart(course, own.course, self._check.command)

    @property
    def _rehearsal(self) -> Rehearsal:
        blueprint = self._blueprint
        return blueprint.rehearse(blueprint.leg, blueprint.course_to(self._failure.step))

    @property
    def _findings(self) -> Findings:
        return Findings(self._supplies, self._blueprint, self._rehearsal)

    def _other_choices(self) -> list[str]:
        """What else the user may have meant, where we chose for them."""
        blueprint, check, course = self._blueprint, self._check, self._rehearsal.course
        jobs = dict.fromkeys(
            leg.key for leg in blueprint.legs if leg.key != blueprint.leg.key and not sums_up(leg.job)
        )
        legs = sum(leg.key == blueprint.leg.key for leg in blueprint.legs)
        lines = []
        if jobs and not check.job:
            lines.append(
                f"`--job` chooses another job: {', '.join(list(jobs)[:12])}{', ...' * (len(jobs) > 12)}."
            )
        if legs > 1 and not check.matrix and check.job != blueprint.leg.name:
            lines.append(f"`--matrix KEY=VALUE` chooses another of the job's {legs} legs.")
        scope = name_scope(blueprint.leg)
        later = [step for step in course.steps[course.last + 1 :] if step.run and may_run(step, scope)]
        later = [step for step in later if role_of(step) not in (Role.PUBLISH, Role.REPORT)]
        if later and course.open:
            lines.append(f"No step after `{course.labels[course.last]}` runs, unless `--step` names it.")
        return lines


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
    except Ended as ended:
        return ended.exit
    return None


def _script(move: Move) -> str:
    return shown(splice(fill_pieces(move.step.run, move.scope), posix=True)[0]).strip()
