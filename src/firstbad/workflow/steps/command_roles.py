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
    if command.partition(" ")[0] == "test":
        return Role.OTHER
    if DRY_RUN.search(command):
        return Role.LINT if _formats_dry(command) else Role.OTHER
    role, inner = _listed_role(command), _listed_role(as_program(command))
    if inner is Role.PUBLISH or (role is not Role.REPORT and calls_publishing_task(command)):
        return Role.PUBLISH
    return inner if role is Role.OTHER and inner in (Role.TEST, Role.LINT) else role


def _formats_dry(command: str) -> bool:
    """`--dry-run` is how a formatter is told to check."""
    return "--dry-run" in command and _listed_role(command) is Role.LINT


def _listed_role(command: str) -> Role:
    return next((role for role, known in _COMMANDS.items() if known.match(command)), Role.OTHER)


@lru_cache(maxsize=1024)
def command_roles(script: str) -> frozenset[Role]:
    acting = (each for each in commands(script) if not DRY_RUN.search(each) or _formats_dry(each))
    return frozenset(map(command_role, acting))


def is_plain_build(command: str) -> bool:
    """It is known to build, install or check, and to do nothing else. `make ship` and a script may publish."""
    role = command_role(command)
    return role in (Role.SETUP, *CHECKS) or (role is not Role.PUBLISH and bool(_PLAIN_BUILD.match(command)))


def own_script(step: StepDefinition) -> str:
    """Its `run`, or the lines that it hands to an action that runs them in a machine or an emulator."""
    if step.action == "actions/github-script":
        return ""
    return step.run or "\n".join(str(step.inputs[name]) for name in _SCRIPT_INPUTS if step.inputs.get(name))
