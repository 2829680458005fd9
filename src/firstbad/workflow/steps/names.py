"""A step's name, as GitHub shows it."""

from firstbad.errors import FirstbadError
from firstbad.workflow.expressions.evaluate import Scope
from firstbad.workflow.expressions.pending import shown
from firstbad.workflow.expressions.template import fill_text
from firstbad.workflow.expressions.values import ExpressionError
from firstbad.workflow.syntax.model import StepDefinition


def step_template(step: StepDefinition) -> str:
    return step.text("name").strip() or f"Run {step.uses or step.run.strip()}"


def step_name(step: StepDefinition, scope: Scope) -> str:
    """The name as GitHub shows it."""
    template = step_template(step)
    try:
        text = fill_text(template, scope)
    except ExpressionError:
        text = template
    return shown(first_line(text))


def with_known_values(step: StepDefinition, scope: Scope) -> StepDefinition:
    """The step with the matrix and inputs written into its script: `run: ${{ matrix.command }}` says nothing."""
    if "${{" not in step.run:
        return step
    try:
        return StepDefinition({**step.data, "run": shown(fill_text(step.run, scope))}, step.read)
    except FirstbadError:
        return step


def first_line(text: str) -> str:
    return text.strip().partition("\n")[0].strip()
