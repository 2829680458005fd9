"""What one command is for."""

import re
from functools import lru_cache

from firstbad.workflow.steps.commands import as_program, commands
from firstbad.workflow.steps.publishing_patterns import DRY_RUN, calls_publishing_task
from firstbad.workflow.steps.role_patterns import COMMANDS, PLAIN_BUILDS, Role
from firstbad.workflow.syntax.model import StepDefinition

CHECKS = (Role.TEST, Role.LINT, Role.CHECK)
_COMMANDS = {role: re.compile("|".join(patterns)) for role, patterns in COMMANDS.items()}
_PLAIN_BUILD = re.compile("|".join(PLAIN_BUILDS))
_SCRIPT_INPUTS = ("run", "script", "command", "commands", "cmd")


@lru_cache(maxsize=4096)
def command_role(command: str) -> Role:
    # The shell's `test` is no suite.
    if DRY_RUN.search(command) or command.partition(" ")[0] == "test":
        return Role.OTHER
    role, inner = _listed_role(command), _listed_role(as_program(command))
    if inner is Role.PUBLISH or (role is not Role.REPORT and calls_publishing_task(command)):
        return Role.PUBLISH
    return inner if role is Role.OTHER and inner in (Role.TEST, Role.LINT) else role


def _listed_role(command: str) -> Role:
    return next((role for role, known in _COMMANDS.items() if known.match(command)), Role.OTHER)


@lru_cache(maxsize=1024)
def command_roles(script: str) -> frozenset[Role]:
    return frozenset(command_role(command) for command in commands(script) if not DRY_RUN.search(command))


def is_plain_build(command: str) -> bool:
    """It is known to build, install or check, and to do nothing else. `make ship` and a script may publish."""
    role = command_role(command)
    return role in (Role.SETUP, *CHECKS) or (role is not Role.PUBLISH and bool(_PLAIN_BUILD.match(command)))


def own_script(step: StepDefinition) -> str:
    """Its `run`, or the lines that it hands to an action that runs them in a machine or an emulator."""
    if step.action == "actions/github-script":
        return ""
    return step.run or "\n".join(str(step.inputs[name]) for name in _SCRIPT_INPUTS if step.inputs.get(name))
