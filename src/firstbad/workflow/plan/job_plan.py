"""A walk that runs nothing, and records what a replay would do."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from firstbad.errors import FirstbadError
from firstbad.workflow.expressions.pending import Pending, pending
from firstbad.workflow.expressions.template import fill_pieces, fill_texts
from firstbad.workflow.jobs.legs import Leg
from firstbad.workflow.plan.decisions import Decision, Handling, Provides, decide, is_ruled_out
from firstbad.workflow.plan.step_loop import SKIPPED, BoundStep, StepLoop, StepResult, start
from firstbad.workflow.steps.actions import AllChanged, is_change_filter, is_checkout, moves_files
from firstbad.workflow.steps.checkouts import Checkout, main_checkout, read_checkout
from firstbad.workflow.steps.ranges import StepRange
from firstbad.workflow.steps.shells import default_shell, shell_for
from firstbad.workflow.syntax.model import LocalAction, load_action

TREE = pending("FIRSTBAD_TREE")


@dataclass(frozen=True)
class PlannedStep:
    move: BoundStep
    decision: Decision
    output_prefix: str  # Of the variables that a predicate keeps the step's outputs in.

    @property
    def happens(self) -> bool:
        return self.decision.fate in (Handling.REPLAYED, Handling.PROVIDED)


@dataclass(eq=False)
class JobPlan:
    leg: Leg
    course: StepRange
    provides: Provides
    entries: list[PlannedStep] = field(default_factory=list)
    action_files: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)  # The job's, before any step.
    error: FirstbadError | None = None

    def __post_init__(self) -> None:
        try:
            progress = start(self.leg)
            self.env = dict(progress.env)
            walk = StepLoop(self.leg, self.course, progress, self)
            walk.install()
            walk.test()
        except FirstbadError as error:
            self.error = error

    def happening(self) -> Iterator[BoundStep]:
        return (entry.move for entry in self.entries if entry.happens)

    @property
    def checkout(self) -> Checkout:
        moves = (move for move in self.happening() if is_checkout(move.step))
        return main_checkout([read_checkout(move.inputs, move.scope) for move in moves])

    def open(self, move: BoundStep) -> tuple[LocalAction, str] | None:
        folder = action_folder(move.step.uses, self.checkout.path)
        action = None if folder is None or is_ruled_out(move) else load_action(folder, self.leg.workflow.read)
        if action is None or action.using != "composite":
            return None
        self.action_files.append(action.path)
        return action, f"{TREE}/{folder}"

    def perform(self, move: BoundStep) -> StepResult:
        try:
            decision = decide(move, self.provides)
            if decision.fate is Handling.REPLAYED:
                _try_settings(move)
            elif decision.fate is Handling.PROVIDED and moves_files(move.step):
                fill_texts(move.step.inputs, move.scope)
        except FirstbadError as error:
            decision = Decision(Handling.REFUSED, error.cause[0].lower() + error.cause[1:].rstrip("."))
        entry = PlannedStep(move, decision, f"STEP{len(self.entries) + 1}_")
        self.entries.append(entry)
        if not entry.happens:
            return SKIPPED
        if is_change_filter(move.step):
            return StepResult(outputs=AllChanged())
        if "cache" in move.step.action:
            return StepResult(outputs={"cache-hit": "false"})
        written = re.findall(r"(\w+)(?:=|<<)", move.step.run) if "GITHUB_ENV" in move.step.run else []
        outcome = pending(f"{entry.output_prefix}_OUTCOME") if move.step.run else "success"
        return StepResult(outcome, Pending(entry.output_prefix), {name: pending(name) for name in written})


def _try_settings(move: BoundStep) -> object:
    """Evaluates all that the step needs, so that a fault shows in the plan."""
    shell = shell_for(move.setting("shell"), default_shell("Linux"))
    settings = move.setting("working-directory"), move.timeout, [link.may_fail for link in move.chain]
    return fill_pieces(move.step.run, move.scope), shell, settings


def action_folder(uses: str, checkout_path: str) -> str | None:
    """Where a local action is in the repository; None when it is in some other checkout."""
    folder = posixpath.normpath(uses[2:] or ".")
    if not uses.startswith("$/"):
        folder = posixpath.relpath(f"/{folder}", f"/{checkout_path}")
    return None if folder.split("/")[0] == ".." else folder
