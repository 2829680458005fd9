"""Decides what becomes of each step: replayed, provided, passed over or refused."""

from collections.abc import Callable

from firstbad.report.messages.plan import Advice, Decision, Handling, Why
from firstbad.workflow.plan.bound_step import BoundStep
from firstbad.workflow.plan.publishing import decide_publishing
from firstbad.workflow.steps.actions import only_reports
from firstbad.workflow.steps.ranges import StepStage
from firstbad.workflow.steps.roles import Role

Offer = Callable[[BoundStep], Decision | None]  # What the handler of such a step would do, if there is one.


def not_run(step: BoundStep) -> Decision:
    """For a step whose `if` does not hold."""
    return Decision(Handling.PASSED_OVER, Why.SKIPPED if step.definition.skipped else Why.IF_FALSE)


def decide(step: BoundStep, offer: Offer) -> Decision:
    """For a step whose `if` holds, or may."""
    if step.definition.given:
        return Decision(Handling.REPLAYED, Why.GIVEN)
    if left_out := decide_publishing(step):
        return left_out
    if step.definition.uses:
        return _decide_action(step, offer(step))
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
