"""Decides what becomes of each step: replayed, provided, passed over or refused."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from firstbad.errors import Unsupported
from firstbad.workflow.expressions.pending import awaits_run
from firstbad.workflow.expressions.template import condition_tree
from firstbad.workflow.plan.step_loop import BoundStep
from firstbad.workflow.steps.actions import (
    is_bystander,
    is_change_filter,
    is_checkout,
    is_download,
    is_upload,
)
from firstbad.workflow.steps.ranges import StepStage, reports_result
from firstbad.workflow.steps.roles import Role, publishing_command, role_of

Provides = Callable[[str], str | None]  # What we stand in for an action with, as a phrase.
GIVE_COMMAND = (
    "Give the line that runs the test: `-- LINE` after the options, or `command: LINE` in the action."
)
GIVE_SETUP = "Give the lines that prepare the test: `--setup 'LINE'`, or `setup: LINE` in the action."


class Handling(StrEnum):
    REPLAYED = "replayed"
    PROVIDED = "provided"
    PASSED_OVER = "passed over"
    REFUSED = "refused"


@dataclass(frozen=True)
class Decision:
    fate: Handling
    reason: str = ""
    doubt: bool = False  # Leaving it out may change the test's result.
    advice: str = GIVE_COMMAND

    def refusal(self, label: str) -> Unsupported:
        return Unsupported(f"Step `{label}` cannot be replayed: {self.reason}.", self.advice)


NOT_ACTIVE = Decision(Handling.PASSED_OVER, "its `if` is false")


def is_forced(move: BoundStep) -> bool:
    """The failed step runs whatever its `if` says: a test that was skipped must not count as passed."""
    return move.implied or (move.part is StepStage.TARGET and not reports_result(move.step))


def is_ruled_out(move: BoundStep) -> bool:
    condition = condition_tree(move.step.data.get("if"))
    return not (is_forced(move) or awaits_run(condition, move.condition_scope) or move.active)


def decide(move: BoundStep, provides: Provides) -> Decision:
    if move.step.given:
        return Decision(Handling.REPLAYED, "given")
    if is_ruled_out(move):
        return NOT_ACTIVE
    return _decide_action(move, provides) if move.step.uses else _decide_script(move)


def _decide_script(move: BoundStep) -> Decision:
    role, publishing = role_of(move.step), publishing_command(move.step.run)
    reports = role is Role.REPORT and not re.search(r"GITHUB_(?:ENV|OUTPUT|PATH)", move.step.run)
    if role is Role.PUBLISH or publishing or reports:
        reason = f"it publishes with `{publishing[:60]}`" if publishing else "it publishes or uploads"
        if move.part is StepStage.TARGET or (move.part is StepStage.CANDIDATE and role is Role.TEST):
            return Decision(Handling.REFUSED, reason)
        harmless = reports and re.search(r"(?i)cov|result|report|log|slack", move.label + move.step.run)
        return Decision(Handling.PASSED_OVER, reason, not harmless, GIVE_SETUP)
    if move.replaced:
        return Decision(Handling.PASSED_OVER, "`setup` takes its place")
    return Decision(Handling.REPLAYED)


def _decide_action(move: BoundStep, provides: Provides) -> Decision:
    step = move.step
    stand_ins = {
        "a checkout": is_checkout(step),
        "kept for the steps that download it": is_upload(step),
        "the artifact, built again from each commit": is_download(step),
        "every file counts as changed": is_change_filter(step),
    }
    phrase = next((phrase for phrase, applies in stand_ins.items() if applies), None)
    phrase = phrase or (None if step.is_local else provides(step.uses))
    if move.part is StepStage.TARGET:
        kind = "a step that only prepares the job" if phrase else "an action that firstbad cannot run"
        return Decision(Handling.REFUSED, f"the test is `{step.action}`, {kind}")
    if phrase:
        return Decision(Handling.PROVIDED, phrase)
    if is_bystander(step):
        return Decision(Handling.PASSED_OVER, f"`{step.action}` does not affect the test")
    advice = GIVE_COMMAND if role_of(step) in (Role.TEST, Role.LINT) else GIVE_SETUP
    return Decision(
        Handling.PASSED_OVER, f"`{step.action}` is an action that firstbad cannot run", True, advice
    )
