"""The steps before the test that it can probably do without. Runs then show whether it can."""

import re
from functools import lru_cache

from firstbad.workflow.expressions.template import references
from firstbad.workflow.plan.bound_step import BoundStep
from firstbad.workflow.plan.job_plan import JobPlan
from firstbad.workflow.steps.command_roles import command_roles
from firstbad.workflow.steps.ranges import StepStage
from firstbad.workflow.steps.roles import CHECKS, Role, only_checks

_FOR_LATER_STEPS = re.compile(r"GITHUB_(?:ENV|PATH)|::(?:set-env|add-path)")
_MAKES_REPORT = re.compile(r"(?i)\b(?:docs?|documentation|coverage|audit|security|scan|analy[sz]\w+)\b")
_READS_COVERAGE = re.compile(
    r"\b(?:(?:coverage|c8|nyc) (?:report|combine|xml|html|json|check-coverage)|diff-cover|go tool cover|lcov)\b"
)


@lru_cache(maxsize=8)  # Every run asks, and a plan never changes.
def earlier_checks(job: JobPlan) -> tuple[str, ...]:
    """Their labels. Another repository's action goes whole; the project's own goes step by step."""
    tests = [step.script for step in job.steps if step.stage is not StepStage.BEFORE_TEST]
    needs_tests = any(_READS_COVERAGE.search(text) and Role.TEST not in command_roles(text) for text in tests)
    units = (next((link for link in step.chain if not link.definition.is_local), step) for step in job.steps)
    needless = (step for step in units if _is_needless(step) and not (needs_tests and step.role is Role.TEST))
    return tuple(dict.fromkeys(step.label for step in needless))


def _is_needless(step: BoundStep) -> bool:
    definition = step.definition
    if step.stage is not StepStage.BEFORE_TEST or definition.given or step.is_in_attempt:
        return False
    is_read = any(path[:2] == ("steps", definition.id.lower()) for path in references(step.readers))
    if is_read or definition.data.get("background") or _FOR_LATER_STEPS.search(step.script):
        return False
    if step.role in (Role.TEST, Role.LINT):
        return only_checks(definition)
    commands = command_roles(step.script)
    if Role.SETUP in {step.role, *commands} or not step.script:
        return False
    is_check = step.role in CHECKS and Role.BUILD not in commands
    return is_check or bool(_MAKES_REPORT.search(definition.text("name")))
