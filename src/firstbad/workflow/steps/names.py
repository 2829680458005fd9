"""A step's name, as GitHub shows it."""

import re

from firstbad.errors import FirstbadError
from firstbad.workflow.expressions.evaluate import Scope
from firstbad.workflow.expressions.pending import shown
from firstbad.workflow.expressions.template import fill_text
from firstbad.workflow.expressions.values import ExpressionError, to_text
from firstbad.workflow.syntax.model import StepDefinition, mapping

_PROGRAM_IN_VARIABLE = re.compile(r"""(?m)((?:^|&&|;)[ \t]*)("?)\$\{?(\w+)\}?\2(?!\S)""")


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
    """The step with the matrix, inputs and `env` written in: `${{ matrix.command }}` and `$TOOL` say nothing."""
    if not ("${{" in step.run or "tox" in step.run or _PROGRAM_IN_VARIABLE.search(step.run)):
        return step
    env = mapping(step.data.get("env"))

    def variable(name: str) -> str:
        return fill_text(env[name], scope) if name in env else to_text(scope.contexts["env"].get(name))

    def program(found: re.Match[str]) -> str:
        value = variable(found[3])
        is_known = re.fullmatch(r"[\w./ -]+", value) and f"{found[3]}=" not in step.run
        return found[1] + value if is_known else found[0]

    try:
        known: dict[str, object] = {
            "run": _PROGRAM_IN_VARIABLE.sub(program, shown(fill_text(step.run, scope)))
        }
        if chosen := variable("TOXENV"):
            known["env"] = {**env, "TOXENV": shown(chosen)}
    except FirstbadError:
        return step
    data = {**step.data, **known}
    return step if data == step.data else StepDefinition(data, step.read)


def first_line(text: str) -> str:
    return text.strip().partition("\n")[0].strip()
