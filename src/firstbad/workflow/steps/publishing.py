"""Finds what shows that a step publishes, deploys or sends a report. Its name alone never does."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from firstbad.workflow.expressions.template import references
from firstbad.workflow.expressions.values import to_text
from firstbad.workflow.steps.branches import by_place, taken_branches
from firstbad.workflow.steps.called_files import READS_ARGUMENTS, called_scripts
from firstbad.workflow.steps.command_roles import (
    CHECKS,
    command_role,
    command_roles,
    is_plain_build,
    own_script,
)
from firstbad.workflow.steps.commands import commands
from firstbad.workflow.steps.publishing_patterns import action_publishes, action_reports
from firstbad.workflow.steps.role_patterns import PUBLISHING_NAMES, Role
from firstbad.workflow.steps.sure_commands import sure_commands
from firstbad.workflow.syntax.model import StepDefinition

_PUBLISHING_NAME = re.compile("|".join(PUBLISHING_NAMES))
_RELEASE_TASK = re.compile(r"(?:make|npm run|pnpm(?: run)?|yarn(?: run)?) release")


@dataclass(frozen=True)
class Publishing:
    what: str  # A command or an action, or with `by_secret` the secret's name.
    file: str = ""  # The script, Makefile or `package.json` that holds the command.
    by_secret: bool = False


@lru_cache(maxsize=4096)
def publishing(step: StepDefinition) -> Publishing | None:
    if (
        step.uses
        and not step.is_local
        and not reporting(step)
        and action_publishes(step.action, _inputs(step))
    ):
        return Publishing(step.action)
    if (command := _first(own_script(step), Role.PUBLISH)) and not _is_release_build(step):
        return Publishing(command)
    # A test's own script may well push to a repository that it has made.
    reading = StepDefinition(step.data, step.read, narrow=_for_arguments)
    for called in called_scripts(reading, lambda command: not command_roles(command) & set(CHECKS)):
        if command := _first(called.text, Role.PUBLISH):
            return Publishing(command, called.file)
    secrets = sorted(path[1].upper() for path in references(step.data) if path[0] == "secrets" and path[1:])
    if sounds_like_publishing(step) and (secrets := [name for name in secrets if name != "GITHUB_TOKEN"]):
        return None if reporting(step) else Publishing(secrets[0], by_secret=True)
    return None


def _for_arguments(script: str, arguments: Sequence[str] | None, callers: str) -> str:
    """Of a script with subcommands, only what these arguments are sure to make it run."""
    if not (arguments and re.search(READS_ARGUMENTS, script)):
        return script
    return sure_commands(taken_branches(script, by_place(arguments)))


def reporting(step: StepDefinition) -> str | None:
    """The action or command with which it sends results or a message."""
    if step.uses:
        return step.action if not step.is_local and action_reports(step.action, _inputs(step)) else None
    return _first(step.run, Role.REPORT)


def sounds_like_publishing(step: StepDefinition) -> bool:
    """Its name says so, and its commands do not show otherwise."""
    script = own_script(step)
    is_known = command_roles(script) & set(CHECKS) or (script and all(map(is_plain_build, commands(script))))
    return (
        not is_known
        and "artifact" not in step.action
        and bool(_PUBLISHING_NAME.search(step.text("name").lower()[:200]))
    )


def _first(script: str, role: Role) -> str | None:
    if role not in command_roles(script):
        return None
    return next(command for command in commands(script) if command_role(command) is role)


def _is_release_build(step: StepDefinition) -> bool:
    """`make release` often only compiles with optimisation, which its rule shows."""
    named = [command for command in commands(step.run) if command_role(command) is Role.PUBLISH]
    if not named or not all(map(_RELEASE_TASK.fullmatch, named)):
        return False
    only = StepDefinition({**step.data, "run": "\n".join(named)}, step.read)
    done = [command for called in called_scripts(only) for command in commands(called.text)]
    return Role.BUILD in map(command_role, done) and all(map(is_plain_build, done))


def _inputs(step: StepDefinition) -> dict[str, str]:
    return {name: to_text(value) for name, value in step.inputs.items()}
