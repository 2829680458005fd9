"""A leg is one job as the API lists it: one matrix cell, under the jobs that call its workflow."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

from firstbad.errors import FirstbadError, Unsupported
from firstbad.report.errors.workflows import JobRefusal, WorkflowFault
from firstbad.workflow.expressions.evaluate import Scope
from firstbad.workflow.expressions.pending import Pending, awaits_run, shown
from firstbad.workflow.expressions.template import fill, fill_text, fill_texts, trees
from firstbad.workflow.expressions.values import ExpressionError, to_number, to_text
from firstbad.workflow.jobs.contexts import run_scope, typed_inputs
from firstbad.workflow.jobs.matrix import Cell, expand
from firstbad.workflow.jobs.runners import can_stand_in, system_of
from firstbad.workflow.syntax.model import Job, Workflow, declared, listed, mapping

MAX_CALL_DEPTH = 10
MAX_LEGS = 4096
MAX_STEPS_IN_ALL = 50_000
_LATEST_IMAGES = {"ubuntu": "24", "macos": "15", "win": "25"}


@dataclass(frozen=True, eq=False)
class Leg:
    workflow: Workflow
    job: Job
    caller: "Leg | None"
    scope: Scope
    cell: Cell | None = None  # None while the matrix is unknown.
    error: FirstbadError | None = None  # A fault in one job leaves the others usable.

    @property
    def chain(self) -> tuple["Leg", ...]:
        return (*self.caller.chain, self) if self.caller else (self,)

    @property
    def key(self) -> str:
        return "/".join(link.job.key for link in self.chain)

    @cached_property
    def own_name(self) -> str:
        name = self.loose_text(self.job.name).strip()
        if "${{" not in self.job.name and self.cell and self.cell.shown:
            name += f" ({', '.join(self.cell.shown)})"
        return name if len(name) <= 100 else f"{name[:97]}..."

    @property
    def name(self) -> str:
        return shown(" / ".join(link.own_name for link in self.chain))

    @property
    def matrix(self) -> Mapping[str, Any]:
        return {name: value for link in self.chain if link.cell for name, value in link.cell.values.items()}

    @cached_property
    def labels(self) -> tuple[str, ...]:
        runs_on = self.loose_value("runs-on")
        return tuple(map(to_text, listed(runs_on.get("labels") if isinstance(runs_on, Mapping) else runs_on)))

    @property
    def system(self) -> str | None:
        return system_of(self.labels)

    @property
    def image_variables(self) -> dict[str, str]:
        """What a hosted runner's image says of itself."""
        for label in self.labels:
            if found := re.match(
                r"(ubuntu|macos|win)(?:dows)?-(?:latest|(?:20(?=\d\d))?(\d\d))", label.lower()
            ):
                return {"ImageOS": found[1] + (found[2] or _LATEST_IMAGES[found[1]])}
        return {}

    @property
    def timeout(self) -> float | None:
        return seconds(self.loose_value("timeout-minutes"))

    @cached_property
    def env(self) -> Mapping[str, str]:
        """The workflow's variables and the job's."""
        outer = fill_texts(self.workflow.data.get("env"), self.scope)
        return outer | fill_texts(self.job.data.get("env"), self.scope.with_env(outer))

    @cached_property
    def name_scope(self) -> Scope:
        """What a step's name can see before any step has run."""
        written = {**mapping(self.workflow.data.get("env")), **mapping(self.job.data.get("env"))}
        return self.scope.with_env({name: self.loose_text(to_text(item)) for name, item in written.items()})

    def obstacle(self, system: str) -> Unsupported | None:
        """Why a runner of that system cannot replay this leg, whichever step failed."""
        if self.error:
            return Unsupported(self.error.cause)
        if can_stand_in(system, self.system):
            return None
        label = self.labels[0]
        return JobRefusal.OTHER_SYSTEM.error(job=self.name, wanted=self.system, system=system, label=label)

    def loose_value(self, key: str) -> Any:
        """A setting of the job; None when it cannot be computed."""
        try:
            return fill(self.job.data.get(key), self.scope)
        except ExpressionError:
            return None

    def loose_text(self, template: str) -> str:
        try:
            return fill_text(template, self.scope)
        except ExpressionError:
            return template

    def called_scope(self, called: Workflow) -> Scope:
        """What the workflow that this job calls starts with."""
        trigger = called.triggers.get("workflow_call", {})
        defaults = declared(trigger.get("inputs"), "default")
        given = fill({**defaults, **mapping(self.job.data.get("with"))}, self.scope)
        secrets = self.scope.contexts["secrets"]
        if renamed := fill_texts(mapping(self.job.data.get("secrets")), self.scope):
            secrets = {**secrets, **renamed}
        return self.scope.but(inputs=typed_inputs(trigger, given), secrets=secrets, matrix={}, strategy={})


def seconds(minutes: Any) -> float | None:
    number = to_number(minutes)
    return number * 60 if 0 < number < 1e9 else None


def job_legs(
    workflow: Workflow,
    job: Job,
    scope: Scope,
    caller: Leg | None = None,
    needs: Mapping[str, Any] | None = None,
) -> list[Leg]:
    """One job's own legs. `needs` holds the outputs of the jobs before it; without it they are pending."""
    outputs = needs if needs is not None else {key: Pending(f"NEEDS_{key.upper()}_") for key in job.needs}
    scope = scope.but(
        needs={key: {"result": "success", "outputs": outputs.get(key, {})} for key in job.needs}
    ).extended(github={"job": job.key})
    unknown = Leg(workflow, job, caller, scope.but(matrix=Pending("MATRIX_")))
    strategy = job.data.get("strategy")
    written = strategy.get("matrix") if isinstance(strategy, Mapping) else strategy
    if any(awaits_run(tree, scope) for tree in trees(written)):
        return [unknown]
    try:
        matrix = fill(written, scope)
        matrix = mapping(matrix).get("matrix") if written is strategy else matrix
        cells = expand(matrix, job.key) if matrix else []
    except FirstbadError as error:
        return [replace(unknown, error=error)]
    cells = cells or [Cell({})]
    return [
        Leg(workflow, job, caller, scope.but(matrix=cell.values, strategy=_strategy(index, len(cells))), cell)
        for index, cell in enumerate(cells)
    ]


def _strategy(index: int, total: int) -> dict[str, Any]:
    return {"job-index": index, "job-total": total, "fail-fast": True, "max-parallel": total}


def all_legs(workflow: Workflow, scope: Scope, caller: Leg | None = None) -> list[Leg]:
    """Every leg that has steps, through reusable workflows, in the file's order."""
    legs = list(islice(_leaves(workflow, scope, caller), MAX_LEGS + 1))
    if len(legs) > MAX_LEGS or sum(len(leg.job.steps) for leg in legs) > MAX_STEPS_IN_ALL:
        raise WorkflowFault.LEG_LIMIT.error(path=workflow.path, legs=MAX_LEGS, steps=MAX_STEPS_IN_ALL)
    return legs


def written_legs(workflow: Workflow, system: str, github: Mapping[str, Any] | None = None) -> list[Leg]:
    """The legs that the file gives by itself, with no secrets and no run."""
    return all_legs(workflow, run_scope(workflow, system, github or {}, {}))


def _leaves(workflow: Workflow, scope: Scope, caller: Leg | None) -> Iterator[Leg]:
    for job in workflow.jobs.values():
        for leg in job_legs(workflow, job, scope, caller):
            try:
                called = None if leg.error else workflow.called_by(job)
                if called and len(leg.chain) >= MAX_CALL_DEPTH:
                    raise WorkflowFault.CALL_LIMIT.error(limit=MAX_CALL_DEPTH)
                yield from _leaves(called, leg.called_scope(called), leg) if called else [leg]
            except FirstbadError as error:
                yield replace(leg, error=error)
