"""Paths that a job spells out, and that are right only on a new runner with one commit checked out."""

import re
from collections.abc import Sequence

from firstbad.workflow.plan.bound_step import BoundStep
from firstbad.workflow.steps.commands import commands, started_commands
from firstbad.workflow.syntax.model import StepDefinition

_CHECKOUT = re.compile(r"/home/runner/work/([\w.-]+)/\1(?![\w.-])")
_MAKES_FOLDER = re.compile(
    r"""(?:mkdir(?!.* (?:-\w*p|--parents))|git clone)(?: \S+)* ["']?(/tmp/[\w./-]*\w)/?["']?"""
)


def runners_checkout(step: BoundStep, lines: StepDefinition) -> str | None:
    """Through this path the step would read or change the user's checkout, whichever commit is under test."""
    # `sed` only rewrites the path in a report.
    started = (each for each in started_commands(lines.run) if not each.startswith("sed "))
    texts = [*started, *step.env.values(), *step.inputs.values()]
    return next((found[0] for text in texts if (found := _CHECKOUT.search(text))), None)


def lasting_folder(sure: StepDefinition, steps: Sequence[BoundStep]) -> str | None:
    """One that the step fails to make a second time, and that none of `steps` takes away."""
    for made in filter(None, map(_MAKES_FOLDER.fullmatch, commands(sure.run))):
        top = re.escape("/".join(made[1].split("/")[:3]))
        if not any(re.search(rf"\b(?:rm|rmdir|mv) .*(?:{top}|/tmp/\w*\*)", each.script) for each in steps):
            return made[1]
    return None
