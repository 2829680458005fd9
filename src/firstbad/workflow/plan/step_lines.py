"""What a planned step may run, given the steps before it and the action that it is part of."""

import re
from collections.abc import Sequence

from firstbad.workflow.plan.bound_step import BoundStep, OnFailure
from firstbad.workflow.steps.sure_lines import possible_lines, with_constants
from firstbad.workflow.syntax.model import StepDefinition

_FOLDER = r'("?)(?:\$\{\{ *github\.NAME *\}\}|\$\{GITHUB_NAME\}|\$GITHUB_NAME\b)\1(?=/)'
_ACTION_PATH = re.compile(_FOLDER.replace("NAME", "ACTION_PATH"), re.IGNORECASE)
_WORKSPACE = re.compile(_FOLDER.replace("NAME", "WORKSPACE"), re.IGNORECASE)
_IN_ACTION = ".action/"  # Stands for the action's folder, in a script that is only read.


def must_pass(step: BoundStep) -> bool:
    """Of a step that may run: it is sure to if the test does, and its failure ends the job."""
    ends_the_job = step.on_failure in (OnFailure.VERDICT, OnFailure.UNTESTABLE)
    return ends_the_job and all(link.runs_with_test or not link.condition_is_pending for link in step.chain)


def lines_of(step: BoundStep, earlier: Sequence[BoundStep]) -> StepDefinition:
    """As `possible_lines` gives them."""
    writers = (each for each in earlier if "GITHUB_ENV" in each.script)
    scope = with_constants(step.outer, ((each.definition, each.outer, must_pass(each)) for each in writers))
    if step.parent:  # The `env` of a composite action's step wins over what earlier steps wrote.
        scope = scope.with_env({**scope.contexts["env"], **step.parent.own_env})
    return possible_lines(with_files(step), scope)


def with_files(step: BoundStep) -> StepDefinition:
    """It can read the scripts that it calls, be they the repository's or its action's."""
    action, in_repository = step.parent and step.parent.action, step.chain[0].definition.read
    data = {"working-directory": step.defaults.get("working-directory"), **step.definition.data}
    script = step.script if data["working-directory"] else _WORKSPACE.sub(".", step.script)
    data |= {"run": script} if script else {}
    if not action:
        return StepDefinition(data, in_repository)
    in_action = action.source.read if action.source else in_repository

    def read(path: str) -> bytes | None:
        _, is_inside, name = path.partition(_IN_ACTION)
        files = in_action if is_inside else in_repository
        return files(action.beside(name) if is_inside else path) if files else None

    return StepDefinition({**data, "run": _ACTION_PATH.sub(_IN_ACTION[:-1], script)}, read)
