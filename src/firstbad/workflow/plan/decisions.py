"""Decides what becomes of each step: replayed, provided, passed over or refused."""

from collections.abc import Callable

from firstbad.errors import FirstbadError
from firstbad.report.errors.other_actions import ActionFault, NotFetched
from firstbad.report.messages.plan import Advice, Decision, Handling, Why
from firstbad.workflow.plan.bound_step import BoundStep
from firstbad.workflow.plan.credentials import decide_without_login
from firstbad.workflow.plan.publishing import decide_publishing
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
    if left_out := decide_publishing(step) or decide_without_login(step):
        return left_out
    if step.definition.uses:
        return _decide_action(step, offer(step))
    return Decision(Handling.PASSED_OVER, Why.REPLACED) if step.replaced else Decision(Handling.REPLAYED)


def _decide_action(step: BoundStep, offered: Decision | None) -> Decision:
    uses, is_test = step.definition.uses, step.stage is StepStage.TEST
    if step.replaced and not (step.is_composite or (offered and offered.handling is Handling.PROVIDED)):
        return Decision(Handling.PASSED_OVER, Why.REPLACED)
    if offered and (offered.handling is not Handling.PROVIDED or not is_test):
        return offered
    if isinstance(step.fault, NotFetched) and step.fault.offline:
        return out_of_reach(step, Why.ERROR, step.fault)
    if step.fault:
        return broken_action(step, step.fault)
    if offered:
        return Decision(Handling.REFUSED, Why.TEST_ONLY_PREPARES, step.definition.action)
    if step.action:
        fault = ActionFault.UNKNOWN_KIND if step.action.using else ActionFault.NO_KIND
        return broken_action(step, fault.error(uses=uses, using=step.action.using))
    if step.definition.is_local:
        return out_of_reach(step, Why.NO_ACTION_FILE, uses)
    return Decision(Handling.PASSED_OVER, Why.NO_EFFECT, step.definition.action)


def broken_action(step: BoundStep, fault: FirstbadError) -> Decision:
    return Decision(Handling.REFUSED, Why.ERROR, fault, way_round(step))


def out_of_reach(step: BoundStep, why: Why, subject: object) -> Decision:
    """For an action that this machine cannot run. The search goes on, unless it is the test."""
    handling = Handling.REFUSED if step.stage is StepStage.TEST else Handling.PASSED_OVER
    return Decision(handling, why, subject, way_round(step), doubt=True)


def way_round(step: BoundStep) -> Advice:
    may_be_test = step.stage is StepStage.MAYBE_TEST and step.role in (Role.TEST, Role.LINT)
    return Advice.COMMAND if step.stage is StepStage.TEST or may_be_test else Advice.SKIP
