"""Goes through a job's steps as the runner does. A plan and a real run differ in their performer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

from firstbad.errors import FirstbadError
from firstbad.workflow.expressions.evaluate import Scope
from firstbad.workflow.expressions.template import fill, fill_text, fill_texts, holds
from firstbad.workflow.expressions.values import ExactNames, truthy
from firstbad.workflow.jobs.legs import Leg, seconds
from firstbad.workflow.steps.ranges import INSIDE, StepRange, StepStage, literal_step, may_run, open_course
from firstbad.workflow.steps.roles import Role, role_of
from firstbad.workflow.steps.wrappers import COMPOSITES
from firstbad.workflow.syntax.model import LocalAction, StepDefinition, mapping

MAX_COMPOSITE_DEPTH = 9
MAX_MOVES = 5000


@dataclass(frozen=True)
class StepResult:
    """What a step leaves to the steps after it."""

    outcome: str = "success"
    outputs: Mapping[str, str] = field(default_factory=dict)
    env: Mapping[str, str] = field(default_factory=dict)
    path: tuple[str, ...] = ()  # Goes in front of PATH, in this order.


SKIPPED = StepResult("skipped")


@dataclass
class JobState:
    env: dict[str, str]  # The workflow's and the job's variables, then what steps added.
    path: tuple[str, ...] = ()
    steps: dict[str, Any] = field(default_factory=dict)

    def copy(self) -> "JobState":
        return JobState(dict(self.env), self.path, dict(self.steps))


@dataclass(frozen=True, eq=False)
class BoundStep:
    """One step, about to be performed. Nothing is evaluated until it is asked for."""

    step: StepDefinition
    label: str
    place: int  # Of the job's own step that it is, or is part of.
    part: StepStage
    parent: "BoundStep | None"  # The composite action's step.
    outer: Scope
    defaults: Mapping[str, Any]
    path: tuple[str, ...]
    replaced: bool = False  # The user's `setup` takes its place.
    implied: bool = False  # It has the same `if` as the test, which always runs.

    @property
    def chain(self) -> tuple["BoundStep", ...]:
        return (*self.parent.chain, self) if self.parent else (self,)

    @cached_property
    def own_env(self) -> dict[str, str]:
        return {
            **(self.parent.own_env if self.parent else {}),
            **fill_texts(self.step.data.get("env"), self.outer),
        }

    @cached_property
    def env(self) -> dict[str, str]:
        return {**self.outer.contexts["env"], **self.own_env}

    @cached_property
    def scope(self) -> Scope:
        return self.outer.but(env=ExactNames(self.env))

    @property
    def condition_scope(self) -> Scope:
        """A step that does not run may well have variables that cannot be evaluated."""
        return self.scope if "env" in self.step.text("if").lower() else self.outer

    @property
    def active(self) -> bool:
        return holds(self.step.data.get("if"), self.condition_scope)

    @property
    def inputs(self) -> dict[str, str]:
        return fill_texts(self.step.inputs, self.scope)

    @property
    def timeout(self) -> float | None:
        return seconds(fill(self.step.data.get("timeout-minutes"), self.scope))

    @property
    def may_fail(self) -> bool:
        return truthy(fill(self.step.data.get("continue-on-error"), self.outer))

    def setting(self, key: str) -> str:
        """`shell` or `working-directory`."""
        return fill_text(self.step.data.get(key) or self.defaults.get(key), self.scope).strip()


class StepRunner(Protocol):
    def open(self, move: BoundStep) -> tuple[LocalAction, str] | None:
        """The composite action to go into, and its folder; None has the step performed as a whole."""

    def perform(self, move: BoundStep) -> StepResult:
        """Raises to end the job. An outcome of `failure` is one that the job goes on after."""


def start(leg: Leg) -> JobState:
    env = fill_texts(leg.workflow.data.get("env"), leg.scope)
    return JobState(env | fill_texts(leg.job.data.get("env"), leg.scope.but(env=ExactNames(env))))


class StepLoop:
    def __init__(self, leg: Leg, course: StepRange, progress: JobState, performer: StepRunner) -> None:
        self.leg = leg
        self.course = course
        self.progress = progress
        self.performer = performer
        self.moves = 0
        self.defaults = {
            key: value
            for owner in (leg.workflow.data, leg.job.data)
            for key, value in mapping(mapping(owner.get("defaults")).get("run")).items()
        }

    @property
    def scope(self) -> Scope:
        return self.leg.scope.but(env=ExactNames(self.progress.env), steps=self.progress.steps)

    def install(self) -> None:
        self.through(range(self.course.first))
        if self.course.setup:
            step = literal_step("setup", self.course.setup, {})
            self.visit(
                BoundStep(step, "setup", -1, StepStage.BEFORE, None, self.scope, {}, self.progress.path),
                (),
                {},
            )

    def test(self, first: int | None = None) -> None:
        self.through(range(self.course.first if first is None else first, self.course.last + 1))

    def through(self, places: range) -> None:
        course = self.course
        for place in places:
            step = course.steps[place]
            prepares = place < course.first or (
                place < course.last and role_of(step) in (Role.SETUP, Role.OTHER)
            )
            move = BoundStep(
                step, course.labels[place], place, course.part(place), None, self.scope, self.defaults,
                self.progress.path, replaced=bool(course.setup) and prepares,
                implied=course.shares_test_condition(step),
            )  # fmt: skip
            self.visit(move, course.inner, self.progress.steps)

    def visit(self, move: BoundStep, inner: tuple[str, ...] | None, steps: dict[str, Any]) -> StepResult:
        self.moves += 1
        if self.moves > MAX_MOVES:
            raise FirstbadError(
                f"The job is past the limit of {MAX_MOVES:,} steps, counting composite actions."
            )
        opened = self.performer.open(move) if move.step.is_local else None
        if move.step.action in COMPOSITES and (move.implied or may_run(move.step, move.outer)):
            opened = COMPOSITES[move.step.action], ""
        effects = self.enter(move, *opened, inner) if opened else self.performer.perform(move)
        self.progress.env.update(effects.env)
        self.progress.path = tuple(dict.fromkeys((*effects.path, *self.progress.path)))
        if move.step.id:
            conclusion = "skipped" if effects.outcome == "skipped" else "success"
            steps[move.step.id] = {
                "outputs": effects.outputs,
                "outcome": effects.outcome,
                "conclusion": conclusion,
            }
        return effects

    def enter(
        self, move: BoundStep, action: LocalAction, folder: str, inner: tuple[str, ...] | None
    ) -> StepResult:
        if len(move.chain) > MAX_COMPOSITE_DEPTH:
            raise FirstbadError(
                f"Composite actions are nested past the limit of {MAX_COMPOSITE_DEPTH} levels."
            )
        unset = {name: default for name, default in action.defaults.items() if name not in move.step.inputs}
        steps: dict[str, Any] = {}
        own = move.scope.but(
            inputs=fill_texts(unset, move.scope) | move.inputs,
            github={**move.scope.contexts["github"], "action_path": folder},
            steps=steps,
        )
        course = _inner_course(move, open_course(action.steps, own), inner)
        outcome = "success"
        for place, step in enumerate(course.steps[: course.last + 1]):
            child = BoundStep(
                step, move.label + INSIDE + course.labels[place], move.place, course.part(place), move,
                own.but(env=ExactNames(self.progress.env | move.own_env)), {}, self.progress.path,
                move.replaced,
            )  # fmt: skip
            if self.visit(child, course.inner, steps).outcome == "failure" and not child.may_fail:
                outcome = "failure"
                if move.may_fail:
                    break
        return StepResult(outcome, fill_texts(action.outputs, own.but(env=ExactNames(self.progress.env))))


def _inner_course(move: BoundStep, course: StepRange, inner: tuple[str, ...] | None) -> StepRange:
    whole = len(course.steps) - 1
    if move.part is StepStage.BEFORE:
        return course.preparing(whole)
    if move.part is StepStage.CANDIDATE and role_of(move.step) in (Role.SETUP, Role.BUILD, Role.OTHER):
        publishes = [place for place, step in enumerate(course.steps) if role_of(step) is Role.PUBLISH]
        if not publishes:  # Later steps may need all that it sets up.
            return StepRange(course.steps, course.labels, 0, whole, open=True, inner=None)
    return course if inner is None else course.following(inner)
