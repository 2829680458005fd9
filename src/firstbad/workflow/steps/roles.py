"""Tells what a step is for, from its commands first and its name second."""

import re
from functools import lru_cache

from firstbad.workflow.steps.called_files import called_scripts
from firstbad.workflow.steps.command_roles import CHECKS as CHECKS
from firstbad.workflow.steps.command_roles import command_roles, is_plain_build, own_script
from firstbad.workflow.steps.commands import commands
from firstbad.workflow.steps.publishing import publishing, reporting, sounds_like_publishing
from firstbad.workflow.steps.role_patterns import ACTIONS, ASSERTIONS, HARMLESS, NAMES
from firstbad.workflow.steps.role_patterns import Role as Role
from firstbad.workflow.syntax.model import StepDefinition

_NAMES = {role: re.compile("|".join(patterns)) for role, patterns in NAMES.items()}
_ACTIONS = {role: re.compile("|".join(patterns)) for role, patterns in ACTIONS.items()}
_ASSERTION, _HARMLESS = re.compile(ASSERTIONS), re.compile(HARMLESS)


@lru_cache(maxsize=4096)
def role_of(step: StepDefinition) -> Role:
    done, named = command_roles(_script(step)), _named_role(step)
    if Role.TEST in done and named is not Role.LINT:
        return Role.TEST
    if Role.LINT in done:
        return Role.LINT
    if any(map(publishing, (step, *step.inner_steps))):
        return Role.PUBLISH
    if reporting(step) and (step.uses or named is not Role.TEST):
        return Role.REPORT
    for each in (step, *step.inner_steps):
        if (known := _action_role(each)) and (each is step or known in CHECKS):
            return known
    if named is Role.BUILD and Role.CHECK in done:
        return Role.CHECK
    if named is not Role.OTHER and done != {Role.SETUP}:
        return named
    if not all(map(is_plain_build, commands(step.run))):  # `make ci` and `./ci.sh` are what they call.
        done = done.union(*(command_roles(each.text) & set(CHECKS) for each in called_scripts(step)))
    return next((role for role in (*CHECKS, Role.BUILD, Role.SETUP) if role in done), Role.OTHER)


def _named_role(step: StepDefinition) -> Role:
    if sounds_like_publishing(step):  # "Deploy to the test server" is no test.
        return Role.OTHER
    written = (step.text("name"), step.action.rpartition("/")[2], step.id)
    names = [re.sub(r"[-_/.]", " ", name.lower()[:200]) for name in written]
    return next((role for name in names for role, words in _NAMES.items() if words.search(name)), Role.OTHER)


def _action_role(step: StepDefinition) -> Role | None:
    if any(step.inputs.get(name) == "test" for name in ("action", "task", "goal")):
        return Role.TEST
    if step.inputs.get("install-only") in (True, "true"):
        return Role.SETUP
    return next((role for role, known in _ACTIONS.items() if known.match(step.action)), None)


def _script(step: StepDefinition) -> str:
    return "\n".join(map(own_script, (step, *step.inner_steps)))


def only_checks(step: StepDefinition) -> bool:
    """Whether the steps after it are sure to work the same when it fails."""
    is_check = role_of(step) in (Role.TEST, Role.LINT)
    by_own_commands = _named_role(step) in CHECKS or command_roles(step.run) & set(CHECKS)
    scripts = [step.run, *(each.text for each in (() if by_own_commands else called_scripts(step)))]
    return is_check and not command_roles("\n".join(scripts)) & {Role.SETUP, Role.BUILD}


def only_builds(step: StepDefinition) -> bool:
    """Whether it is known to do nothing else, and so checks that the code builds."""
    found = commands(_script(step))
    is_plain = all(is_plain_build(command) or _HARMLESS.match(command) for command in found)
    builds = Role.BUILD in command_roles(_script(step)) or any(name.startswith("build") for name in found)
    return role_of(step) is Role.BUILD and (_action_role(step) is Role.BUILD or (builds and is_plain))


def only_asserts(step: StepDefinition) -> bool:
    """Whether it is made of the shell's own checks, such as `test`, `grep` and `diff`."""
    found = commands(_script(step))
    return any(map(_ASSERTION.match, found)) and is_harmless(step)


def is_harmless(step: StepDefinition) -> bool:
    """Whether its commands only look at the machine or handle its files."""
    found = commands(_script(step))
    return bool(found) and all(_ASSERTION.match(command) or _HARMLESS.match(command) for command in found)


def may_publish(step: StepDefinition) -> bool:
    """Only its name says so. It runs if a later step needs it, and the plan warns of that."""
    is_named = re.search(r"(?i)publish|deploy|release|push|ship", step.text("name"))
    return bool(is_named) and sounds_like_publishing(step) and not is_harmless(step) and not publishing(step)
