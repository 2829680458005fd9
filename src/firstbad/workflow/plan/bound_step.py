"""A step at its turn in a job, with the contexts that it sees, and what it leaves behind."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import Any

from firstbad.errors import FirstbadError
from firstbad.workflow.expressions.evaluate import Scope
from firstbad.workflow.expressions.pending import awaits_run
from firstbad.workflow.expressions.template import (
    condition_tree,
    fill,
    fill_text,
    fill_texts,
    holds,
    references,
)
from firstbad.workflow.expressions.values import truthy
from firstbad.workflow.jobs.legs import seconds
from firstbad.workflow.steps.ranges import StepStage, reports_result
from firstbad.workflow.steps.retries import retried_ids
from firstbad.workflow.steps.roles import CHECKS, Role, only_checks, role_of
from firstbad.workflow.syntax.model import ActionDefinition, StepDefinition


@dataclass(frozen=True)
class StepResult:
    outcome: str = "success"  # After `failure` the job goes on: a step that ends it raises.
    outputs: Mapping[str, str] = field(default_factory=dict)
    env: Mapping[str, str] = field(default_factory=dict)
    path: tuple[str, ...] = ()  # Goes in front of PATH, in this order.


class OnFailure(Enum):
    """What a step's failure means, for a run and for the script alike."""

    CONTINUE = auto()  # It has `continue-on-error`.
    VERDICT = auto()
    IGNORE = auto()  # An earlier check, on which the test does not depend.
    TRUST_ONLY_A_PASS = auto()  # An earlier check that may also install or build.
    UNTESTABLE = auto()


@dataclass(frozen=True, eq=False)
class BoundStep:
    """Nothing is evaluated until it is asked for."""

    definition: StepDefinition
    label: str
    index: int  # Of the job's own step that it is, or is part of.
    stage: StepStage
    outer: Scope
    path: tuple[str, ...]
    defaults: Mapping[str, Any] = field(default_factory=dict)
    parent: "BoundStep | None" = None  # The composite action's step.
    inner: tuple[str, ...] | None = ()  # As `StepRange.inner`.
    replaced: bool = False  # The user's `setup` takes its place.
    implied: bool = False  # It has the same `if` as the test, which always runs.
    runs_with_test: bool = False  # It has the same `if` as the step that is likeliest to be the test.
    action: ActionDefinition | None = None  # What it `uses`, where we have the `action.yml`.
    fault: FirstbadError | None = None  # Why we do not have it.
    has_stand_in: bool = False  # It gets the real action, and the stand-in should that fail.
    is_attempt: bool = False  # The test is its retry, and runs only when it has failed.
    fails_job_later: bool = False  # In spite of its `continue-on-error`, through a step that is not replayed.
    readers: Any = None  # The job or composite action that may read its outputs, as written.

    @property
    def script(self) -> str:
        return self.definition.run

    @property
    def role(self) -> Role:
        return role_of(self.definition)

    @property
    def is_composite(self) -> bool:
        return self.action is not None and self.action.using == "composite"

    @property
    def is_given_setup(self) -> bool:
        return self.definition.given and self.stage is StepStage.BEFORE_TEST

    @property
    def chain(self) -> tuple["BoundStep", ...]:
        return (*self.parent.chain, self) if self.parent else (self,)

    @cached_property
    def own_env(self) -> dict[str, str]:
        inherited = self.parent.own_env if self.parent else {}
        return inherited | fill_texts(self.definition.data.get("env"), self.outer)

    @cached_property
    def env(self) -> dict[str, str]:
        return {**self.outer.contexts["env"], **self.own_env}

    @cached_property
    def scope(self) -> Scope:
        return self.outer.with_env(self.env)

    @property
    def condition_scope(self) -> Scope:
        """A step that does not run may well have variables that cannot be evaluated."""
        return self.scope if "env" in self.definition.text("if").lower() else self.outer

    @property
    def is_forced(self) -> bool:
        """The failed step runs whatever its `if` says: a test that was skipped must not count as passed."""
        follows_failure = reports_result(self.definition) or retried_ids(self.definition)
        return self.implied or (self.stage is StepStage.TEST and not follows_failure)

    @property
    def runs(self) -> bool:
        return self.is_forced or holds(self.definition.data.get("if"), self.condition_scope)

    @property
    def condition_is_pending(self) -> bool:
        tree = condition_tree(self.definition.data.get("if"))
        return not self.is_forced and awaits_run(tree, self.condition_scope)

    @property
    def inputs(self) -> dict[str, str]:
        return fill_texts(self.definition.inputs, self.scope)

    @property
    def action_inputs(self) -> dict[str, str]:
        """With the defaults of its `action.yml`."""
        defaults = self.action.defaults if self.action else {}
        unset = {name: value for name, value in defaults.items() if name not in self.definition.inputs}
        return fill_texts(unset, self.scope) | self.inputs

    @property
    def outputs_read(self) -> list[str]:
        start = ("steps", self.definition.id.lower(), "outputs")
        read = references(self.readers) if self.definition.id else ()
        return sorted(path[3] for path in read if len(path) == 4 and path[:3] == start)

    @property
    def is_in_attempt(self) -> bool:
        return any(link.is_attempt for link in self.chain)

    @property
    def decides(self) -> bool:
        """Its result may be the verdict."""
        return (self.on_failure is OnFailure.VERDICT or self.is_in_attempt) and not self.in_background

    @property
    def timeout(self) -> float | None:
        return seconds(fill(self.definition.data.get("timeout-minutes"), self.scope))

    @property
    def in_background(self) -> bool:
        return truthy(self.definition.data.get("background"))

    @property
    def may_fail(self) -> bool:
        goes_on = truthy(fill(self.definition.data.get("continue-on-error"), self.outer))
        return goes_on and not self.fails_job_later

    @property
    def on_failure(self) -> OnFailure:
        if self.stage is StepStage.TEST:
            return OnFailure.VERDICT
        if any(link.may_fail for link in self.chain if link.stage is not StepStage.TEST):
            return OnFailure.CONTINUE
        if self.stage is StepStage.MAYBE_TEST:
            return OnFailure.VERDICT
        if self.role not in CHECKS:
            return OnFailure.UNTESTABLE
        return OnFailure.IGNORE if only_checks(self.definition) else OnFailure.TRUST_ONLY_A_PASS

    def setting(self, key: str) -> str:
        """`shell` or `working-directory`."""
        return fill_text(self.definition.data.get(key) or self.defaults.get(key), self.scope).strip()
