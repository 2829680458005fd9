"""Guesses what a step is for, from its commands first and its name second."""

import re
from functools import lru_cache

from firstbad.workflow.steps.role_patterns import COMMANDS, NAMES, PLAIN_BUILDS, PREFIXES
from firstbad.workflow.steps.role_patterns import Role as Role
from firstbad.workflow.syntax.model import StepDefinition

CHECKS = (Role.TEST, Role.LINT, Role.CHECK)
_COMMANDS = {role: re.compile("|".join(patterns)) for role, patterns in COMMANDS.items()}
_NAMES = {role: re.compile("|".join(patterns)) for role, patterns in NAMES.items()}
_PREFIX = re.compile(f"(?:(?:{'|'.join(PREFIXES)}) )*")
_PLAIN_BUILD = re.compile("|".join(PLAIN_BUILDS))
_EXPRESSION = re.compile(r"\$\{\{.{0,300}?\}\}", re.DOTALL)


def commands(script: str) -> list[str]:
    """Each simple command, from the name of the program that does the work."""
    text = _EXPRESSION.sub("X", script).replace("\\\n", " ")
    found = []
    for part in re.split(r"\n|&&|\|\||[;|]", re.sub(r"(?m)(?:^|\s)#.*", "", text)):
        command = " ".join(part[:400].strip(" \t(){}").split()) + " "
        prefix = _PREFIX.match(command)
        program, _, rest = command[prefix.end() if prefix else 0 :].partition(" ")
        if (name := program.rpartition("/")[2]) and program != "test":  # The shell's `test` is no suite.
            found.append(f"{name} {rest}".strip())
    return found


@lru_cache(maxsize=1024)
def command_roles(script: str) -> frozenset[Role]:
    found = set()
    for command in commands(script):
        if not re.search(r" (?:--dry-run|--version|--help|version)$| --dry-run ", command):
            found.add(next((role for role, known in _COMMANDS.items() if known.match(command)), Role.OTHER))
    return frozenset(found)


@lru_cache(maxsize=4096)
def role_of(step: StepDefinition) -> Role:
    done = command_roles("\n".join(each.run for each in (step, *step.inner_steps)))
    name = step.text("name").lower() or re.sub(
        r"[-_/.]", " ", step.action.rpartition("/")[2] or step.id.lower()
    )
    named = next((role for role, words in _NAMES.items() if words.search(name[:200])), Role.OTHER)
    if Role.TEST in done and named not in (Role.PUBLISH, Role.LINT):
        return Role.TEST
    if named is Role.PUBLISH or Role.PUBLISH in done:
        return Role.PUBLISH
    if Role.LINT in done:
        return Role.LINT
    if named is Role.REPORT or (Role.REPORT in done and named is not Role.TEST):
        return Role.REPORT
    if named is not Role.OTHER and done != {Role.SETUP}:
        return named
    return next((role for role in (Role.CHECK, Role.BUILD, Role.SETUP) if role in done), Role.OTHER)


def only_checks(step: StepDefinition) -> bool:
    """Whether the steps after it are sure to work the same when it fails."""
    return role_of(step) in (Role.TEST, Role.LINT) and not command_roles(step.run) & {Role.SETUP, Role.BUILD}


def only_builds(step: StepDefinition) -> bool:
    """Whether its commands are known to do nothing else. `make ship` and a script may publish."""
    found = commands("\n".join(each.run for each in (step, *step.inner_steps)))
    return role_of(step) is Role.BUILD and all(
        _PLAIN_BUILD.match(command) or command_roles(command) <= {Role.SETUP, *CHECKS} for command in found
    )


def publishing_command(script: str) -> str | None:
    return next((command for command in commands(script) if Role.PUBLISH in command_roles(command)), None)
