"""Decides what becomes of each step: replayed, provided, passed over or refused."""

import re
from collections.abc import Callable

from firstbad.report.messages.plan import Advice, Decision, Handling, Why
from firstbad.workflow.plan.bound_step import BoundStep
from firstbad.workflow.steps.actions import only_reports
from firstbad.workflow.steps.ranges import StepStage
from firstbad.workflow.steps.roles import Role, publishing_command

Offer = Callable[[BoundStep], Decision | None]  # What the handler of such a step would do, if there is one.
IF_FALSE = Decision(Handling.PASSED_OVER, Why.IF_FALSE)


def decide(step: BoundStep, offer: Offer) -> Decision:
    """For a step whose `if` holds, or may."""
    if step.definition.given:
        return Decision(Handling.REPLAYED, Why.GIVEN)
    return _decide_action(step, offer(step)) if step.definition.uses else _decide_script(step)


def _decide_script(step: BoundStep) -> Decision:
    publishing = publishing_command(step.script)
    reports = step.role is Role.REPORT and not re.search(r"GITHUB_(?:ENV|OUTPUT|PATH)", step.script)
    if step.role is Role.PUBLISH or publishing or reports:
        why = Why.PUBLISHES_WITH if publishing else Why.PUBLISHES
        if step.stage is StepStage.TEST or (step.stage is StepStage.MAYBE_TEST and step.role is Role.TEST):
            return Decision(Handling.REFUSED, why, publishing)
        harmless = reports and re.search(r"(?i)cov|result|report|log|slack", step.label + step.script)
        return Decision(Handling.PASSED_OVER, why, publishing, Advice.SETUP, doubt=not harmless)
    return Decision(Handling.PASSED_OVER, Why.REPLACED) if step.replaced else Decision(Handling.REPLAYED)


def _decide_action(step: BoundStep, offered: Decision | None) -> Decision:
    action = step.definition.action
    if offered and (offered.handling is Handling.REPLAYED or step.stage is not StepStage.TEST):
        return offered
    if step.stage is StepStage.TEST:
        why = Why.TEST_ONLY_PREPARES if offered else Why.TEST_IS_UNKNOWN_ACTION
        return Decision(Handling.REFUSED, why, action)
    if only_reports(step.definition):
        return Decision(Handling.PASSED_OVER, Why.NO_EFFECT, action)
    advice = Advice.COMMAND if step.role in (Role.TEST, Role.LINT) else Advice.SETUP
    return Decision(Handling.PASSED_OVER, Why.UNKNOWN_ACTION, action, advice, doubt=True)
