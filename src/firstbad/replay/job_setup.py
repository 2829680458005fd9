"""All that comes before a job's first step: the jobs that it needs, its workspace, services and machine."""

import json
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from firstbad.errors import Unsupported, Untestable
from firstbad.replay import handlers
from firstbad.replay.resources import JobResources
from firstbad.replay.running_job import Artifacts, JobSetup, RunningJob
from firstbad.replay.services import RunningContainers
from firstbad.replay.workspace import hash_files, make_workspace
from firstbad.report.errors.other_actions import NotFetched
from firstbad.report.messages.other_actions import ActionNote
from firstbad.report.messages.replay import ReplayNote
from firstbad.report.reasons.replay import JobSkip, in_earlier_job, workflow_broken
from firstbad.sandbox.interfaces import Exit, Run
from firstbad.workflow.expressions.evaluate import Scope
from firstbad.workflow.expressions.template import fill_texts
from firstbad.workflow.expressions.values import member
from firstbad.workflow.jobs.choice import choose_leg, rank
from firstbad.workflow.jobs.contexts import run_scope
from firstbad.workflow.jobs.legs import Leg, all_legs, job_legs
from firstbad.workflow.jobs.needs import last_step_read, outputs_read
from firstbad.workflow.plan.job_plan import JobPlan
from firstbad.workflow.plan.workflow_plan import WorkflowPlan
from firstbad.workflow.syntax.model import Job, StepDefinition, declared, mapping


class NeededJobRun:
    """The `Run` of an earlier job, with its own copy of the commit and its own machine."""

    scratch = True
    leave_out: tuple[str, ...] = ()

    def __init__(self, run: Run, number: int) -> None:
        folder = run.state / "jobs" / str(number)
        self.sha, self.cache, self.user, self.failure = run.sha, run.cache, run.user, run.failure
        self.tree, self.state, self.temp = folder / "work" / run.tree.name, folder / "state", run.temp
        self.env = dict(run.env)
        self.note, self.share, self.defer, self._run = run.note, run.share, run.defer, run
        shutil.copytree(run.tree, self.tree, symlinks=True)
        self.state.mkdir()
        run.share(folder)

    def execute(self, argv: Sequence[str], *, cwd: Path | None = None, **settings: Any) -> Exit:
        return self._run.execute(argv, cwd=cwd or self.tree, **settings)


class CommitJobs:
    """The jobs of one run of one commit."""

    def __init__(self, resources: JobResources, plan: WorkflowPlan, run: Run) -> None:
        self._resources = resources
        self._given = resources.request.options.env
        self._plan = plan
        self._run = run
        scope = run_scope(plan.workflow, plan.system, plan.check.github, self._given)
        self._scope = scope.extended(github={"sha": run.sha})
        self._artifacts: Artifacts | None = None
        self._replayed: dict[tuple[str, str], RunningJob | None] = {}  # None while it runs.
        self._count = 0
        self.self_contained = True  # False once the install holds something built from this commit.

    def set_up(self, job: JobPlan, run: Run) -> RunningJob:
        if job.downloads and not self._artifacts:
            self._artifacts = Artifacts(self._run.state / "artifacts")
            self._artifacts.folder.mkdir()
            self._run.share(self._artifacts.folder)
        for producer in self._plan.earlier_jobs(job):
            self._replay(producer)
        leg = self._with_needs(job.leg, [link.definition for step in job.steps for link in step.chain])
        others = [other for other in job.checkouts if other.path != job.checkout.path]
        workspace = make_workspace(run, job.checkout, others)
        containers = self._start_containers(leg, run)
        if job.downloads or containers or any(not other.repository for other in others):
            self.self_contained = False
        toolchains, history = self._resources.toolchains, self._resources.history
        scripts = [each.run for step in job.steps for each in (step.definition, *step.definition.known_steps)]
        env = (containers and containers.env) or toolchains.new_machine(
            run, scripts, [step.definition.uses for step in job.steps]
        )
        scope = _with_folders(leg.scope, run, workspace, env)
        leg = replace(leg, scope=scope.extended(job=containers.context if containers else {}))
        setup = JobSetup(
            leg, workspace, job.checkout.path, env, self._given, toolchains, self._artifacts, containers,
            self._resources.request, history, partial(handlers.offer, history=history), handlers.begin_step,
            handlers.run_step,
        )  # fmt: skip
        return RunningJob(run, setup, job.step_range)

    def _start_containers(self, leg: Leg, run: Run) -> RunningContainers | None:
        containers = self._resources.containers(leg)
        if run is self._run:  # Only this job's containers limit how many runs overlap.
            containers.clear_at_end(run)
        try:
            return containers.start(run) if containers else None
        except Unsupported as error:
            if not (containers.in_container and self._plan.check.command):
                raise
            run.note(ReplayNote.NO_CONTAINER.words(error=error))
            return None

    def _with_needs(self, leg: Leg, steps: Sequence[StepDefinition] = (), extra: Any = None) -> Leg:
        """The same leg, seeing this commit's real outputs in place of pending ones."""
        caller = leg.caller and self._with_needs(leg.caller)
        scope = caller.called_scope(leg.workflow) if caller else self._scope
        read = outputs_read(leg, steps, extra)
        needs = {key: self._outputs(leg, leg.workflow.jobs[key], names) for key, names in read.items()}
        legs = job_legs(leg.workflow, leg.job, scope, caller, needs)
        if leg.cell is not None:
            scope = legs[0].scope.but(matrix=leg.cell.values, strategy=leg.scope.contexts["strategy"])
            return replace(legs[0], cell=leg.cell, error=None, scope=scope)
        if legs[0].error:
            raise workflow_broken(legs[0].error)
        check = self._plan.check
        if leg.job is not self._plan.leg.job:
            check = replace(check, job=None, matrix={})
        return choose_leg(legs, replace(check, step=None), self._plan.system)

    def _outputs(self, reader: Leg, job: Job, names: set[str]) -> dict[str, str]:
        scope = reader.caller.called_scope(reader.workflow) if reader.caller else self._plan.scope
        legs = job_legs(reader.workflow, job, scope, reader.caller)
        leg = min(legs, key=lambda leg: rank(leg, self._plan.system))
        try:
            called = leg.workflow.called_by(job)
        except NotFetched as error:
            if not error.offline:
                raise
            self._resources.history.notes[ActionNote.NO_OUTPUTS.format(error=error, job=leg.name)] = None
            return {}
        if called:
            templates = _named(
                declared(called.triggers.get("workflow_call", {}).get("outputs"), "value"), names
            )
            inner = all_legs(called, leg.called_scope(called), leg)[0]
            inner = next(link for link in inner.chain if link.workflow is called)
            results = {
                key: {"outputs": self._outputs(inner, each, set())}
                for key, each in called.jobs.items()
                if f"jobs.{key}.".lower() in json.dumps(templates).lower()
            }
            return fill_texts(templates, self._with_needs(leg).called_scope(called).but(jobs=results))
        if leg.obstacle(self._plan.system):
            return {}
        templates = _named(mapping(job.data.get("outputs")), names)
        last = last_step_read(job.steps, templates)
        if last < 0:
            real = self._with_needs(leg, (), templates)
            return fill_texts(templates, real.scope.with_env(real.env))
        return fill_texts(templates, self._replay(self._plan.needed_job(leg, last)).scope)

    def _replay(self, job: JobPlan) -> RunningJob:
        """An earlier job runs once, unless more of its steps are needed later."""
        key = (job.leg.key, job.leg.name)
        if key in self._replayed:
            if not (done := self._replayed[key]):
                raise JobSkip.NEEDS_ITSELF.reason(job=job.leg.name)
            if done.step_range.last >= job.step_range.last:
                return done
        self._replayed[key] = None
        self._count += 1
        running = self.set_up(job, NeededJobRun(self._run, self._count))
        self._run.note(ReplayNote.JOB.words(job=running.leg.name))
        try:
            with running.finished_on_failure():
                running.install()
            running.finish("success")
        except Untestable as reason:
            raise in_earlier_job(job.leg.name, reason) from None
        self._replayed[key] = running
        self.self_contained = self.self_contained and not running.spans_install
        return running


def _named(templates: Mapping[str, Any], names: set[str]) -> dict[str, Any]:
    return {name: member(templates, name) for name in names or templates}


def _with_folders(scope: Scope, run: Run, workspace: Path, env: Mapping[str, str]) -> Scope:
    """They are under `state`, to last as long as the install."""
    temp, event = run.state / "runner-temp", run.state / "event.json"
    temp.mkdir()
    event.write_text(json.dumps(scope.contexts["github"]["event"]), encoding="ascii")
    for path in (temp, event):
        run.share(path)
    return replace(scope, hash_files=partial(hash_files, workspace=workspace, tree=run.tree)).extended(
        github={"workspace": str(workspace), "event_path": str(event)},
        runner={
            "temp": str(temp),
            "tool_cache": env.get("RUNNER_TOOL_CACHE", str(temp)),
            "workspace": str(workspace.parent),
        },
    )
