"""How far a replay goes through a list of steps, and which of them decide the verdict."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from firstbad.workflow.expressions.evaluate import Scope
from firstbad.workflow.expressions.pending import awaits_run
from firstbad.workflow.expressions.template import condition_tree, holds, references
from firstbad.workflow.expressions.values import ExpressionError
from firstbad.workflow.steps.actions import is_incidental, is_third_party
from firstbad.workflow.steps.names import step_name
from firstbad.workflow.steps.roles import CHECKS, Role, only_builds, role_of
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

    @property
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


def default_range(written: Sequence[StepDefinition], scope: Scope) -> StepRange:
    """Goes as far as the last step that checks or builds something, and stops short of publishing."""
    steps = tuple(map(unwrap, written))
    names = [step_name(step, scope).replace(INSIDE, " > ") for step in steps]
    names = [name if len(name) <= MAX_LABEL else f"{name[: MAX_LABEL - 3]}..." for name in names]
    labels = tuple(
        f"{name} ({n + 1})" if (n := names[:at].count(name)) else name for at, name in enumerate(names)
    )
    roles: dict[int, Role] = {}
    for index, step in enumerate(steps):
        if not may_run(step, scope) or is_incidental(step):
            continue
        if role_of(step) is Role.PUBLISH or (role_of(step) is Role.REPORT and not step.uses):
            if roles and (role_of(step) is Role.PUBLISH or not _checks_follow(steps[index + 1 :])):
                break
        elif role_of(step) is not Role.REPORT:
            roles[index] = role_of(step)
    last = _last(steps, roles)
    first = next((index for index, role in roles.items() if role in CHECKS and index < last), last)
    step_range = StepRange(steps, labels, max(first, 0), last, open=True, inner=None)
    return step_range.ending_at(last) if last >= 0 and is_third_party(steps[last]) else step_range


def _checks_follow(steps: Sequence[StepDefinition]) -> bool:
    return any(role_of(step) in CHECKS for step in steps)


def _last(steps: Sequence[StepDefinition], roles: dict[int, Role]) -> int:
    ours = [index for index in roles if steps[index].is_own]
    strict = [index for index in ours if steps[index].data.get("continue-on-error") is not True]
    checks = [at for at in strict if roles[at] in CHECKS] or [at for at in ours if roles[at] in CHECKS]
    working = [at for at in strict if roles[at] is not Role.SETUP and not _is_seldom_test(steps[at])]
    if checks:
        only_lint = all(roles[index] is Role.LINT for index in checks)
        return max([*checks, *(index for index in working if only_lint or only_builds(steps[index]))])
    theirs = [index for index in roles if index not in ours]
    likely = [index for index in theirs if roles[index] in CHECKS]
    unexplained = [index for index in working if roles[index] is Role.OTHER]
    return (working if unexplained else likely or working or sorted(theirs + ours) or [-1])[-1]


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
