"""What the engine asks about a job: its test command, its install, and what that depends on."""

import posixpath
import re
from collections.abc import Iterator

from firstbad.replay.toolchains import version_files
from firstbad.workflow.expressions.pending import shown
from firstbad.workflow.expressions.template import fill_pieces
from firstbad.workflow.plan.bound_step import BoundStep
from firstbad.workflow.plan.job_plan import JobPlan
from firstbad.workflow.steps.actions import is_checkout
from firstbad.workflow.steps.ranges import StepStage
from firstbad.workflow.steps.roles import Role
from firstbad.workflow.steps.shells import splice


def deciding_command(job: JobPlan) -> str:
    steps = [step for step in job.steps if step.stage is not StepStage.BEFORE_TEST and step.script]
    if tests := [step for step in steps if step.role is Role.TEST] or steps:
        return _script(tests[-1])
    return "".join(job.step_range.labels[job.step_range.last :][:1])


def install_text(job: JobPlan) -> str:
    """The scripts before the test, with a comment for each action."""
    steps = (step for step in _install_steps(job) if not is_checkout(step.definition))
    return "\n".join(f"# {step.definition.uses}" if step.definition.uses else _script(step) for step in steps)


def install_files(job: JobPlan) -> Iterator[str]:
    """Version files, local actions, and any word of an install step that may be a path."""
    yield from job.action_files
    checkout = f"{job.checkout.path}/"
    for step in _install_steps(job):
        if uses := step.definition.uses:
            folder, names = "", version_files(uses, step.definition.inputs)
            if step.action:
                names = tuple(word for text in step.action_inputs.values() for word in text.split())
        else:
            folder = step.setting("working-directory")
            names = tuple(word.strip("'\";") for word in _script(step).split())
        yield from (posixpath.normpath(posixpath.join(folder, name)).removeprefix(checkout) for name in names)


def checkout_extras(job: JobPlan) -> frozenset[str]:
    """Those that the checkout asks for or a step fetches. The user's own lines may rely on both."""
    steps = [planned.step.definition for planned in job.planned]
    text = "\n".join(step.run or step.uses for step in steps)
    return frozenset(
        name
        for name, mention in (("submodules", "submodule"), ("lfs", r"\blfs\b"))
        if job.checkout.inputs.get(name, "").lower() not in ("", "false")
        or re.search(mention, text)
        or any(step.given for step in steps)
    )


def _install_steps(job: JobPlan) -> list[BoundStep]:
    return [step for step in job.steps if step.index < job.first_test]


def _script(step: BoundStep) -> str:
    return shown(splice(fill_pieces(step.script, step.scope), posix=True)[0]).strip()
