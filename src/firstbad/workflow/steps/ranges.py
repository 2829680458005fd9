"""How far a replay goes through a list of steps, and which of them decide the verdict."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

from firstbad.workflow.expressions.evaluate import Scope
from firstbad.workflow.expressions.pending import awaits_run
from firstbad.workflow.expressions.template import condition_tree, holds, references
from firstbad.workflow.expressions.values import ExpressionError
from firstbad.workflow.steps.actions import is_incidental
from firstbad.workflow.steps.command_roles import command_roles
from firstbad.workflow.steps.names import step_name, with_known_values
from firstbad.workflow.steps.roles import (
    CHECKS,
    Role,
    is_harmless,
    may_publish,
    only_asserts,
    only_builds,
    role_of,
)
from firstbad.workflow.steps.wrappers import unwrap
from firstbad.workflow.syntax.model import StepDefinition

INSIDE = " › "  # Between a composite action's step and one of its own.
MAX_LABEL = 200


class StepStage(Enum):
    BEFORE_TEST = auto()  # It prepares the test: its failure says nothing of the commit.
    MAYBE_TEST = auto()  # The failed step is not known yet, and may be this one.
    TEST = auto()


@dataclass(frozen=True)
class StepRange:
    steps: tuple[StepDefinition, ...]
    labels: tuple[str, ...]  # The steps' names, made unique.
    first: int  # The steps before this one are the install.
    last: int  # Nothing after this one runs.
    open: bool = False  # Any step may turn out to be the failed one.
    inner: tuple[str, ...] | None = ()  # The failed step inside a composite; None while it is to be found.
    setup: str | None = None  # Takes the place of the `run` steps that prepare.
    skipped_inside: frozenset[str] = frozenset()  # As `Step › inner step`.

    def stage(self, index: int) -> StepStage:
        if self.open:
            return StepStage.MAYBE_TEST
        return StepStage.TEST if index >= self.first else StepStage.BEFORE_TEST

    def ending_at(self, index: int, inner: tuple[str, ...] | None = ()) -> "StepRange":
        return replace(self, first=index, last=index, open=False, inner=inner)

    def preparing(self, last: int) -> "StepRange":
        """The same steps as far as `last`, with none that is a test."""
        return replace(self, first=last + 1, last=last, open=False)

    def following(self, path: Sequence[str]) -> "StepRange":
        """Closed on the step that ended an earlier run, when there is one of that name."""
        if path and path[0] in self.labels:
            return self.ending_at(self.labels.index(path[0]), tuple(path[1:]))
        return self.ending_at(self.main_test)

    @cached_property
    def tests(self) -> list[int]:
        return [at for at in range(self.first, self.last + 1) if role_of(self.steps[at]) is Role.TEST]

    @property
    def main_test(self) -> int:
        return max(self.tests, default=self.last)

    def shares_test_condition(self, step: StepDefinition) -> bool:
        condition = step.text("if").strip()
        ends_in_test = not self.open and self.first == self.last
        shared = ends_in_test and condition == self.steps[self.last].text("if").strip()
        return (
            shared
            and bool(re.search(r"\.outputs\b|\b(?:github|env)\.", condition))
            and not reports_result(self.steps[self.last])
        )

    def fails_job_later(self, index: int) -> bool:
        """Whether a step that the replay stops short of does nothing but fail the job when this one has failed."""
        if not (self.open and (name := self.steps[index].id)):
            return False
        failed = rf"steps\.{re.escape(name)}\.outcome *(?:== *'failure'|!= *'success')"
        condition = rf"(?:\$\{{\{{ *)?(?:(?:always|!cancelled)\(\) *&& *)?{failed}(?: *\}}\}})?"
        return any(
            re.fullmatch(condition, step.text("if").strip())
            and re.fullmatch(r"(?:echo .*\n)*(?:exit +[1-9]\d*|false)", step.run.strip())
            and not step.data.get("continue-on-error")
            for step in self.steps[self.last + 1 :]
        )

    def with_command(self, index: int, command: str) -> "StepRange":
        """The command takes that step's place, variables and folder. One past the end adds a step."""
        old = self.steps[index].data if index < len(self.steps) else {}
        kept = {key: old[key] for key in ("env", "working-directory", "timeout-minutes") if key in old}
        shell = old.get("shell") if re.match(r"bash|sh|pwsh|powershell|cmd", str(old.get("shell"))) else None
        steps = (
            *self.steps[:index],
            literal_step("command", command, {**kept, "shell": shell}),
            *self.steps[index + 1 :],
        )
        labels = self.labels if old else (*self.labels, "command")
        return replace(self, steps=steps, labels=labels).ending_at(index)

    def inside(self, label: str, steps: Sequence[StepDefinition], scope: Scope) -> Sequence[StepDefinition]:
        """The steps of the composite action with that label, less those that are skipped."""
        paths = (path.rpartition(INSIDE) for path in self.skipped_inside)
        names = [name for outer, _, name in paths if outer == label]
        return without(steps, {at for name in names for at in inner_steps_named(steps, name, scope)}, scope)

    def with_command_after_setup(self, command: str) -> "StepRange":
        """For a job with no known test: the command takes the place of the first step after those that prepare."""
        roles = [role_of(step) for step in self.steps]
        end = roles.index(Role.PUBLISH) if Role.PUBLISH in roles else len(roles)
        installs = [at for at in range(end) if Role.SETUP in command_roles(self.steps[at].run)]
        for index in range(max([self.last, *installs]) + 1, end):
            step = self.steps[index]
            prepares = roles[index] in (Role.SETUP, Role.BUILD) or is_incidental(step) or step.skipped
            if not (prepares or is_harmless(step)):
                return self.with_command(index, command)
        return self.cut_for_command(end, command)

    def cut_for_command(self, end: int, command: str) -> "StepRange":
        """The steps before `end`, then the command."""
        return replace(self, steps=self.steps[:end], labels=self.labels[:end]).with_command(end, command)


def reports_result(step: StepDefinition) -> bool:
    """A step that only fails the job for what earlier steps found. Its `if` is the test."""
    fails = role_of(step) is not Role.TEST and re.search(r"\bexit +[1-9]|^\s*false\s*$", step.run)
    return bool(fails and re.search(r"\b(?:steps|env)\.|hashFiles", step.text("if")))


def literal_step(name: str, script: str, settings: dict[str, object]) -> StepDefinition:
    """A step made of the user's own line, which holds no expressions."""
    return StepDefinition(
        {**settings, "name": name, "run": script.replace("${{", "${{ '${{' }}")}, given=True
    )


def step_labels(steps: Sequence[StepDefinition], scope: Scope) -> tuple[str, ...]:
    """The steps' names, made unique."""
    names = [step_name(step, scope).replace(INSIDE, " > ") for step in steps]
    names = [name if len(name) <= MAX_LABEL else f"{name[: MAX_LABEL - 3]}..." for name in names]
    return tuple(
        f"{name} ({n + 1})" if (n := names[:at].count(name)) else name for at, name in enumerate(names)
    )


def inner_steps_named(steps: Sequence[StepDefinition], name: str, scope: Scope) -> set[int]:
    labels = step_labels(steps, scope)
    return {at for at, step in enumerate(steps) if name.lower() in (labels[at].lower(), step.id.lower())}


def without(
    steps: Sequence[StepDefinition], indexes: Collection[int | None], scope: Scope
) -> list[StepDefinition]:
    """Each of those steps keeps its place, name and id, and never runs."""
    return [
        StepDefinition(
            {"name": step_name(step, scope).replace("${{", "${{ '${{' }}"), "id": step.id, "if": False},
            skipped=True,
        )
        if index in indexes
        else step
        for index, step in enumerate(steps)
    ]


def default_range(written: Sequence[StepDefinition], scope: Scope) -> StepRange:
    """Goes as far as the last step that is known to be a check. With none, `last` is -1."""
    steps = tuple(map(unwrap, written))
    running = {
        index: with_known_values(step, scope)
        for index, step in enumerate(steps)
        if may_run(step, scope) and (not is_incidental(step) or role_of(step) is Role.PUBLISH)
    }
    roles = {index: role_of(step) for index, step in running.items()}
    # What follows a step that publishes belongs to the release, unless the job's tests are still to come.
    checks = [index for index in roles if roles[index] is Role.TEST] or [
        index for index in roles if roles[index] is Role.LINT
    ]
    start = checks[0] if checks else -1
    ends = (at for at, step in running.items() if roles[at] is Role.PUBLISH or (checks and may_publish(step)))
    end = next((index for index in ends if index > start), len(steps))
    known = [index for index, step in running.items() if index < end and is_known_check(step)]
    strict = [index for index in known if steps[index].data.get("continue-on-error") is not True]
    last = max(strict or known, default=-1)
    if strict and not any(roles[index] in CHECKS or reports_result(steps[index]) for index in strict):
        last = max(known)
    first = next((index for index, role in roles.items() if role in CHECKS and index < last), last)
    return StepRange(steps, step_labels(steps, scope), max(first, 0), last, open=True, inner=None)


def is_known_check(step: StepDefinition) -> bool:
    """It tests, lints or checks, or is made of commands that only build or compare."""
    if role_of(step) in CHECKS or (reports_result(step) and only_asserts(step)):
        return True
    return (only_builds(step) or only_asserts(step)) and not _is_seldom_test(step)


def _is_seldom_test(step: StepDefinition) -> bool:
    """Steps that tidy up, run on some branches only or hold a secret are seldom the test."""
    guarded = bool(re.search(r"always\(|cancelled\(|github\.(?:ref|event)", step.text("if")))
    return guarded or ("secrets",) in references(step.data)


def may_run(step: StepDefinition, scope: Scope) -> bool:
    """False when the step's `if` cannot hold, whatever the steps before it do."""
    condition = step.data.get("if")
    try:
        read = {path[0] for path in references({"if": condition})}
        return (
            bool(read & {"steps", "env"})
            or awaits_run(condition_tree(condition), scope)
            or holds(condition, scope)
        )
    except ExpressionError:
        return True
