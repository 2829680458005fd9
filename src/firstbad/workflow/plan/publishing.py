"""Keeps the steps that publish, deploy or send a report from running."""

import re

from firstbad.report.messages.plan import Advice, Decision, Handling, Why
from firstbad.workflow.plan.bound_step import BoundStep
from firstbad.workflow.steps.names import with_known_values
from firstbad.workflow.steps.publishing import Publishing, publishing, reporting
from firstbad.workflow.steps.ranges import StepStage
from firstbad.workflow.steps.roles import CHECKS, Role


def decide_publishing(step: BoundStep) -> Decision | None:
    """Such a step is refused where it may be the test, and else passed over. None for any other step."""
    is_test = step.stage is StepStage.TEST or (step.stage is StepStage.MAYBE_TEST and step.role in CHECKS)
    # A composite action that was named as the test, and that only publishes.
    is_test |= any(link.stage is StepStage.TEST and link.role is Role.PUBLISH for link in step.chain)
    handling, advice = (Handling.REFUSED, Advice.COMMAND) if is_test else (Handling.PASSED_OVER, Advice.SETUP)
    if found := publishing(step.definition) or publishing(with_known_values(step.definition, step.outer)):
        return publishing_decision(found, handling, advice)
    if step.role is Role.REPORT and not re.search(r"GITHUB_(?:ENV|OUTPUT|PATH)", step.script):
        return Decision(handling, Why.SENDS_REPORT, reporting(step.definition), advice)
    return None


def publishing_decision(found: Publishing, handling: Handling, advice: Advice) -> Decision:
    if found.file:
        return Decision(handling, Why.PUBLISHES_THROUGH, found, advice, doubt=True)
    why = Why.PUBLISHES_WITH_SECRET if found.by_secret else Why.PUBLISHES_WITH
    return Decision(handling, why, found.what, advice, doubt=True)
