"""A replay in a few words, for the engine and for reports."""

import posixpath
import re
from collections.abc import Iterator

from firstbad.replay.toolchains import version_files
from firstbad.replay.workflow_plan import WorkflowPlan
from firstbad.workflow.expressions.pending import shown
from firstbad.workflow.expressions.template import fill_pieces
from firstbad.workflow.jobs.gates import sums_up
from firstbad.workflow.jobs.names import name_scope
from firstbad.workflow.plan.decisions import Handling
from firstbad.workflow.plan.job_plan import JobPlan
from firstbad.workflow.plan.step_loop import BoundStep
from firstbad.workflow.steps.actions import is_checkout
from firstbad.workflow.steps.ranges import StepRange, StepStage, may_run
from firstbad.workflow.steps.roles import Role, role_of
from firstbad.workflow.steps.shells import splice

MAX_OFFERED_JOBS = 12


def deciding_command(rehearsal: JobPlan) -> str:
    moves = [move for move in rehearsal.happening() if move.part is not StepStage.BEFORE and move.step.run]
    if tests := [move for move in moves if role_of(move.step) is Role.TEST] or moves:
        return _script(tests[-1])
    return "".join(rehearsal.course.labels[rehearsal.course.last :][:1])


def install_text(rehearsal: JobPlan) -> str:
    """The scripts before the test, with a comment for each action that we stand in for."""
    lines = (
        f"# {entry.move.step.uses}" if entry.decision.fate is Handling.PROVIDED else _script(entry.move)
        for entry in rehearsal.entries
        if entry.happens and entry.move.place < rehearsal.course.first and not is_checkout(entry.move.step)
    )
    return "\n".join(lines)


def install_files(rehearsal: JobPlan) -> Iterator[str]:
    """Version files, local actions, and any word of an install step that may be a path."""
    yield from rehearsal.action_files
    checkout = f"{rehearsal.checkout.path}/"
    for move in rehearsal.happening():
        if move.place < rehearsal.course.first:
            folder = move.setting("working-directory") if not move.step.uses else ""
            words = [word.strip("'\";") for word in _script(move).split()]
            for name in (*version_files(move.step.uses, move.step.inputs), *words):
                yield posixpath.normpath(posixpath.join(folder, name)).removeprefix(checkout)


def checkout_extras(rehearsal: JobPlan) -> frozenset[str]:
    """Those that the checkout asks for or a step fetches. The user's own lines may rely on both."""
    inputs = rehearsal.checkout.inputs
    steps = [entry.move.step for entry in rehearsal.entries]
    text = "\n".join(step.run or step.uses for step in steps)
    return frozenset(
        name
        for name, mention in (("submodules", "submodule"), ("lfs", r"\blfs\b"))
        if inputs.get(name, "").lower() not in ("", "false")
        or re.search(mention, text)
        or any(step.given for step in steps)
    )


def other_choices(blueprint: WorkflowPlan, course: StepRange) -> Iterator[str]:
    """What else the user may have meant, where we chose for them."""
    check, chosen = blueprint.check, blueprint.leg
    jobs = list(
        dict.fromkeys(leg.key for leg in blueprint.legs if leg.key != chosen.key and not sums_up(leg.job))
    )
    if jobs and not check.job:
        more = ", ..." if len(jobs) > MAX_OFFERED_JOBS else "."
        yield f"`--job` chooses another job: {', '.join(jobs[:MAX_OFFERED_JOBS])}{more}"
    legs = sum(leg.key == chosen.key for leg in blueprint.legs)
    if legs > 1 and not check.matrix and check.job != chosen.name:
        yield f"`--matrix KEY=VALUE` chooses another of the job's {legs} legs."
    scope = name_scope(chosen)
    later = {role_of(step) for step in course.steps[course.last + 1 :] if step.run and may_run(step, scope)}
    if course.open and course.last >= 0 and later - {Role.PUBLISH, Role.REPORT}:
        yield f"No step after `{course.labels[course.last]}` runs, unless `--step` names it."


def _script(move: BoundStep) -> str:
    pieces = [] if move.step.uses else fill_pieces(move.step.run, move.scope)
    return shown(splice(pieces, posix=True)[0]).strip()
