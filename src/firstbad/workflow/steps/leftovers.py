"""Steps that count on a new machine: what they leave behind gets in their own way at the next commit."""

import re

from firstbad.workflow.steps.called_files import called_scripts
from firstbad.workflow.steps.commands import commands, started_commands
from firstbad.workflow.syntax.model import StepDefinition

_STARTS_CONTAINER = re.compile(
    r"docker (?:container )?(?:run(?: \S+)*? (?:-[it]*d[it]*|--detach)(?!\S)|(?:run|create) (?!.*--rm).*--name)"
    r"|docker[ -]compose(?: \S+)*? up(?!\S)|docker (?:network|volume) create|(?:kind create|k3d cluster create)"
)
_CONTAINER_ACTIONS = re.compile(r"supercharge/|.*compose-action|helm/kind-action|.*/setup-(?:kind|k3d)")
_FAILS_WHEN_DONE = re.compile(
    r"sudo(?: -[ug] \S+| -\w+)* (?:createdb |createuser |mkdir (?!.*(?:-\w*p|--parents))(?:-\S+ )*/"
    r"|(?:psql|mysql) .*(?i:create (?:database|user|role) (?!if )))"
)


def lasting_container(step: StepDefinition) -> str | None:
    """The action or command that leaves a container, a network or a volume with the Docker engine."""
    if step.uses:
        return step.action if not step.is_local and _CONTAINER_ACTIONS.match(step.action) else None
    scripts = (step.run, *(called.text for called in called_scripts(step)))
    return next((each for text in scripts for each in commands(text) if _STARTS_CONTAINER.match(each)), None)


def fails_when_repeated(step: StepDefinition) -> str | None:
    """A command of root's that makes something outside the run's folders, and fails if that exists."""
    return next(filter(_FAILS_WHEN_DONE.match, started_commands(step.run)), None)
