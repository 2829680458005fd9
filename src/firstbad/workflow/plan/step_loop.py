"""Goes through a job's steps as the runner does. A plan and a real run differ in what they do with each."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from firstbad.errors import FirstbadError
from firstbad.report.errors.other_actions import ActionFault
from firstbad.report.errors.workflows import WorkflowFault
from firstbad.report.messages.plan import Decision
from firstbad.workflow.expressions.evaluate import Scope
from firstbad.workflow.expressions.template import fill_texts
from firstbad.workflow.jobs.legs import Leg
from firstbad.workflow.plan.bound_step import BoundStep, StepResult
from firstbad.workflow.plan.real_actions import with_real_action
from firstbad.workflow.steps.identity import action_context, step_references
from firstbad.workflow.steps.ranges import (
    INSIDE,
    StepRange,
    StepStage,
    default_range,
    literal_step,
    reports_result,
)
from firstbad.workflow.steps.retries import earlier_attempts
from firstbad.workflow.steps.roles import Role, role_of
from firstbad.workflow.syntax.model import ActionDefinition, mapping
from firstbad.workflow.syntax.remote import RemoteFiles

MAX_COMPOSITE_DEPTH = 9
MAX_STEPS_RUN = 5000


@dataclass
class JobState:
    env: dict[str, str]  # The workflow's and the job's variables, then what steps added.
    path: tuple[str, ...] = ()
    steps: dict[str, Any] = field(default_factory=dict)

    def copy(self) -> "JobState":
        return JobState(dict(self.env), self.path, dict(self.steps))


class StepLoop(ABC):
    def __init__(self, leg: Leg, step_range: StepRange, state: JobState) -> None:
        self.leg = leg
        self.step_range = step_range
        self.state = state
        self._count = 0

    @abstractmethod
    def read_action(self, step: BoundStep) -> ActionDefinition | None:
        """The local action that the step uses; None when it is missing."""

    @abstractmethod
    def action_folder(self, source: RemoteFiles) -> str:
        """Where the job finds these files of another repository."""

    @abstractmethod
    def will_run(self, step: BoundStep) -> bool: ...

    @abstractmethod
    def offer(self, step: BoundStep) -> Decision | None: ...

    @abstractmethod
    def run_step(self, step: BoundStep) -> StepResult: ...

    @property
    def scope(self) -> Scope:
        return self.leg.scope.with_env(self.state.env).but(steps=self.state.steps)

    @cached_property
    def first_test(self) -> int:
        """The steps before this one are the install."""
        return min([self.step_range.first, *self._attempts])

    @cached_property
    def _attempts(self) -> set[int]:
        own = self.step_range
        is_known = not own.open and own.first == own.last >= 0 and not reports_result(own.steps[own.last])
        return earlier_attempts(own.steps, own.last) if is_known else set()

    @cached_property
    def _references(self) -> list[str]:
        return step_references([step.real or step for step in self.step_range.steps])

    def install(self) -> None:
        self._run_steps(range(self.first_test))
        if self.step_range.setup:
            setup = literal_step("setup", self.step_range.setup, {})
            self._visit(BoundStep(setup, "setup", -1, StepStage.BEFORE_TEST, self.scope, self.state.path), {})

    def test(self, first: int) -> None:
        self._run_steps(range(first, self.step_range.last + 1))

    def run_composite(self, step: BoundStep) -> StepResult:
        action = step.action
        assert action
        if len(step.chain) > MAX_COMPOSITE_DEPTH:
            raise WorkflowFault.COMPOSITE_LIMIT.error(limit=MAX_COMPOSITE_DEPTH)
        results: dict[str, Any] = {}
        scope = step.scope.extended(github={"action_path": action.folder})
        scope = scope.but(inputs=step.action_inputs, steps=results)
        inner, outcome = _inner_range(step, self.step_range, action, scope), "success"
        for index, definition in enumerate(inner.steps[: inner.last + 1]):
            child = BoundStep(
                definition, step.label + INSIDE + inner.labels[index], step.index, inner.stage(index),
                scope.with_env(self.state.env | step.own_env), self.state.path,
                parent=step, inner=inner.inner, replaced=step.replaced, readers=[action.runs, action.outputs],
            )  # fmt: skip
            if self._visit(child, results).outcome == "failure" and not child.may_fail:
                outcome = "failure"
                if step.may_fail:
                    break
        return StepResult(outcome, fill_texts(action.outputs, scope.with_env(self.state.env)))

    def bound(self, index: int) -> BoundStep:
        """One of the job's own steps, as things stand."""
        own, defaults = self.step_range, dict[str, Any]()
        for owner in (self.leg.workflow, self.leg.job):
            defaults |= mapping(mapping(owner.data.get("defaults")).get("run"))
        definition = own.steps[index]
        prepares = index < self.first_test or (
            index < own.last
            and index not in self._attempts
            and role_of(definition) in (Role.SETUP, Role.OTHER)
        )
        scope = self.scope.extended(github={"action": self._references[index]})
        return BoundStep(
            definition, own.labels[index], index, own.stage(index), scope, self.state.path, defaults,
            inner=own.inner, replaced=bool(own.setup) and prepares,
            implied=own.shares_test_condition(definition), is_attempt=index in self._attempts,
            readers=self.leg.job.data, fails_job_later=own.fails_job_later(index),
            runs_with_test=own.open and definition.text("if") == own.steps[own.main_test].text("if"),
        )  # fmt: skip

    def with_action(self, step: BoundStep) -> BoundStep:
        """The step with the action that it uses, or with the reason why that cannot be had."""
        if not step.definition.is_local:
            step = with_real_action(step, self.offer, self.leg.workflow.fetch, self.action_folder)
            return replace(step, outer=step.outer.extended(github=action_context(step.definition)))
        try:
            return replace(step, action=self.read_action(step))
        except FirstbadError as error:
            return replace(step, fault=ActionFault.UNREADABLE.error(uses=step.definition.uses, error=error))

    def take_in(self, result: StepResult) -> None:
        self.state.env.update(result.env)
        self.state.path = tuple(dict.fromkeys((*result.path, *self.state.path)))

    def _run_steps(self, indexes: range) -> None:
        for index in indexes:
            self._visit(self.bound(index), self.state.steps)

    def _visit(self, step: BoundStep, results: dict[str, Any]) -> StepResult:
        self._count += 1
        if self._count > MAX_STEPS_RUN:
            raise WorkflowFault.COMPOSITE_STEP_LIMIT.error(limit=MAX_STEPS_RUN)
        definition = step.definition
        if (definition.uses or definition.real) and self.will_run(step):
            step = self.with_action(step)
        result = self.run_step(step)
        self.take_in(result)
        if definition.id:
            conclusion = "skipped" if result.outcome == "skipped" else "success"
            results[definition.id] = {
                "outputs": result.outputs,
                "outcome": result.outcome,
                "conclusion": conclusion,
            }
        return result


def _inner_range(step: BoundStep, outer: StepRange, action: ActionDefinition, scope: Scope) -> StepRange:
    default = default_range(outer.inside(step.label, action.steps, scope), scope)
    last = len(default.steps) - 1
    if step.stage is StepStage.BEFORE_TEST:
        return default.preparing(last)
    # Later steps may need all that it sets up. Another repository's action is one check, whatever it holds.
    prepares = step.stage is StepStage.MAYBE_TEST and step.index < outer.last
    if prepares or default.last < 0 or not all(link.definition.is_local for link in step.chain):
        default = StepRange(default.steps, default.labels, 0, last, open=True, inner=None)
    # In this commit's copy the failed step may have another name, so any step may be it.
    is_unknown = step.inner is None or (step.inner and step.inner[0] not in default.labels)
    return default if is_unknown else default.following(step.inner or ())
