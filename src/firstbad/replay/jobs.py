"""One run's jobs: those that the chosen one needs, then its own machine, services and workspace."""

import json
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from firstbad.errors import Unsupported, Untestable
from firstbad.replay.artifacts import Artifacts
from firstbad.replay.resources import JobResources
from firstbad.replay.services import RunningContainers
from firstbad.replay.steps import JobSteps, RunningJob
from firstbad.replay.workflow_plan import WorkflowPlan, downloads
from firstbad.replay.workspace import hash_files, make_workspace
from firstbad.sandbox.interfaces import Exit, Run
from firstbad.workflow.expressions.evaluate import Scope
from firstbad.workflow.expressions.template import fill_texts
from firstbad.workflow.expressions.values import ExactNames, member
from firstbad.workflow.jobs.choice import choose_leg, rank
from firstbad.workflow.jobs.contexts import run_scope
from firstbad.workflow.jobs.legs import Leg, all_legs, job_legs
from firstbad.workflow.jobs.needs import last_step_read, outputs_read
from firstbad.workflow.plan.job_plan import JobPlan
from firstbad.workflow.plan.step_loop import StepLoop, start
from firstbad.workflow.steps.actions import is_checkout
from firstbad.workflow.steps.checkouts import read_checkout
from firstbad.workflow.syntax.model import Job, StepDefinition, mapping


class NeededJobRun:
    """The `Run` of an earlier job, with its own copy of the commit and its own machine."""

    def __init__(self, run: Run, number: int) -> None:
        folder = run.state / "jobs" / str(number)
        self.sha, self.cache, self.user, self.failure = run.sha, run.cache, run.user, run.failure
        self.tree, self.state, self.temp = folder / "work" / run.tree.name, folder / "state", run.temp
        self.env = dict(run.env)
        self._run = run
        shutil.copytree(run.tree, self.tree, symlinks=True)
        self.state.mkdir()
        run.share(folder)

    def execute(
        self,
        argv: Sequence[str],
        *,
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
        timeout: float | None = None,
    ) -> Exit:
        return self._run.execute(argv, cwd=cwd or self.tree, env=env, timeout=timeout)

    def note(self, text: str) -> None:
        self._run.note(text)

    def share(self, path: Path) -> None:
        self._run.share(path)

    def defer(self, action: Callable[[], None]) -> None:
        self._run.defer(action)


class Jobs:
    def __init__(self, supplies: JobResources, blueprint: WorkflowPlan, run: Run) -> None:
        self._supplies = supplies
        self._given = supplies.request.options.env
        self._blueprint = blueprint
        self._run = run
        scope = run_scope(blueprint.workflow, blueprint.system, blueprint.check.github, self._given)
        self._scope = scope.but(github=scope.contexts["github"] | {"sha": run.sha})
        self._artifacts: Artifacts | None = None
        self._replayed: dict[tuple[str, str], tuple[int, Scope]] = {}
        self._count = 0
        self.self_contained = True  # False once the install holds something built from this commit.

    def set_up(self, rehearsal: JobPlan, run: Run) -> RunningJob:
        """Everything that comes before a job's first step."""
        if downloads(rehearsal):
            self._artifacts = self._artifacts or Artifacts(self._run)
            self.self_contained = False
        moves = list(rehearsal.happening())
        for producer in self._blueprint.earlier_jobs(rehearsal):
            self._replay(producer)
        leg = self._with_needs(rehearsal.leg, [link.step for move in moves for link in move.chain])
        others = [read_checkout(move.inputs, move.scope) for move in moves if is_checkout(move.step)]
        others = [other for other in others if other.path != rehearsal.checkout.path]
        workspace = make_workspace(run, rehearsal.checkout.path, [other.path for other in others])
        started = self._start_containers(leg, run)
        if started or any(not other.repository for other in others):
            self.self_contained = False
        env = (started and started.env) or self._supplies.toolchains.new_machine(
            run, [move.step.run for move in moves], [move.step.uses for move in moves]
        )
        scope = _placed(leg.scope, run, workspace, env).but(
            job={"status": "success", **(started.context if started else {})}
        )
        given = self._given
        return RunningJob(
            replace(leg, scope=scope),
            workspace,
            rehearsal.checkout,
            env,
            given,
            self._supplies.toolchains,
            self._artifacts,
            started,
        )

    def _start_containers(self, leg: Leg, run: Run) -> RunningContainers | None:
        containers = self._supplies.containers(leg)
        try:
            return containers.start(run) if containers else None
        except Unsupported as error:
            if not (containers.in_container and self._blueprint.check.command):
                raise
            run.note(f"{error.cause} Running the command on this machine.")
            return None

    def _with_needs(self, leg: Leg, steps: Sequence[StepDefinition], extra: Any = None) -> Leg:
        """The same leg, seeing this commit's real outputs in place of pending ones."""
        caller = leg.caller and self._with_needs(leg.caller, ())
        scope = caller.called_scope(leg.workflow) if caller else self._scope
        read = outputs_read(leg, steps, extra)
        needs = {key: self._outputs(leg, leg.workflow.jobs[key], names) for key, names in read.items()}
        legs = job_legs(leg.workflow, leg.job, scope, caller, needs)
        if leg.cell is not None:
            return replace(legs[0], cell=leg.cell, error=None, scope=legs[0].scope.but(
                matrix=leg.cell.values, strategy=leg.scope.contexts["strategy"]
            ))  # fmt: skip
        if legs[0].error:
            raise Untestable(legs[0].error.cause)
        check = self._blueprint.check
        if leg.job is not self._blueprint.leg.job:
            check = replace(check, job=None, matrix={})
        return choose_leg(legs, replace(check, step=None), self._blueprint.system)

    def _outputs(self, reader: Leg, job: Job, names: set[str]) -> dict[str, str]:
        scope = reader.caller.called_scope(reader.workflow) if reader.caller else self._blueprint.scope
        legs = job_legs(reader.workflow, job, scope, reader.caller)
        leg = min(legs, key=lambda leg: rank(leg, self._blueprint.system))
        called = leg.workflow.called_by(job)
        if called:
            declared = mapping(called.triggers.get("workflow_call", {}).get("outputs"))
            templates = _named({name: mapping(spec).get("value") for name, spec in declared.items()}, names)
            inner = all_legs(called, leg.called_scope(called), leg)[0]
            inner = next(link for link in inner.chain if link.workflow is called)
            results = {
                key: {"outputs": self._outputs(inner, each, set())}
                for key, each in called.jobs.items()
                if f"jobs.{key}.".lower() in json.dumps(templates).lower()
            }
            return fill_texts(templates, self._with_needs(leg, ()).called_scope(called).but(jobs=results))
        if leg.obstacle(self._blueprint.system):
            return {}
        templates = _named(mapping(job.data.get("outputs")), names)
        last = last_step_read(job.steps, templates)
        if last < 0:
            real = self._with_needs(leg, (), templates)
            return fill_texts(templates, real.scope.but(env=ExactNames(start(real).env)))
        return fill_texts(templates, self._replay(self._blueprint.preparation(leg, last)))

    def _replay(self, rehearsal: JobPlan) -> Scope:
        """Replay an earlier job, once. Returns what its `outputs` can see."""
        leg, last = rehearsal.leg, rehearsal.course.last
        key = (leg.key, leg.name)
        if key not in self._replayed or self._replayed[key][0] < last:
            if key in self._replayed and self._replayed[key][0] < 0:
                raise Untestable(f"job `{leg.name}` needs itself")
            self._replayed[key] = (-1, leg.scope)
            self._count += 1
            run = NeededJobRun(self._run, self._count)
            site = self.set_up(rehearsal, run)
            run.note(f"=== Job {site.leg.name}")
            walk = StepLoop(
                site.leg, rehearsal.course, start(site.leg), JobSteps(run, site, site.leg.timeout)
            )
            try:
                walk.install()
            except Untestable as reason:
                raise Untestable(f"in job `{leg.name}`, {reason}") from None
            self._replayed[key] = (last, walk.scope)
        return self._replayed[key][1]


def _named(templates: Mapping[str, Any], names: set[str]) -> dict[str, Any]:
    return {name: member(templates, name) for name in names or templates}


def _placed(scope: Scope, run: Run, workspace: Path, env: Mapping[str, str]) -> Scope:
    """The scope with this job's folders in it. They are under `state`, to last as long as the install."""
    github, temp, event = scope.contexts["github"], run.state / "runner-temp", run.state / "event.json"
    temp.mkdir()
    event.write_text(json.dumps(github["event"]), encoding="ascii")
    for path in (temp, event):
        run.share(path)
    return replace(scope, hash_files=partial(hash_files, workspace=workspace, tree=run.tree)).but(
        github=github | {"workspace": str(workspace), "event_path": str(event)},
        runner=scope.contexts["runner"]
        | {"temp": str(temp), "tool_cache": env.get("RUNNER_TOOL_CACHE", str(temp))},
    )
