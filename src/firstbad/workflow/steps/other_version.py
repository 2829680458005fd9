"""Finds the failed step in another commit's version of the job."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from firstbad.workflow.steps.ranges import StepRange
from firstbad.workflow.steps.roles import CHECKS, Role, role_of
from firstbad.workflow.syntax.model import StepDefinition

_HARMLESS = (*CHECKS, Role.SETUP)  # These may have been moved behind the failed step.
_COMPARED = 500  # Characters of a script.
_ALIKE = 0.7


def matching_range(
    step_range: StepRange, other: StepRange, command: str | None, has_failed: bool = False
) -> StepRange:
    """The other version of a job, ended at the step that stands for the one that ends `step_range`."""
    if (step_range.open and not command) or not other.steps:
        return other
    index = _same_step(step_range, step_range.last, other)
    if index is None:
        # A step that comes after the failed one must not run in any version: it may publish.
        later = (
            _same_step(step_range, at, other) for at in range(step_range.last + 1, len(step_range.steps))
        )
        limits = [at for at in later if at is not None and role_of(other.steps[at]) not in _HARMLESS]
        end = min([_last_known_step(step_range, other) + 1, *limits])
        gone = _checks_gone(step_range, other, end)
        if has_failed and len(gone) > 1 and not command:  # The failed step may do the work of any of them.
            return replace(other, first=gone[0], last=gone[-1], open=True, inner=None)
        index = _most_similar_step(step_range, other, end)
        if index is None:  # The step does not exist yet, and so cannot fail.
            return other.cut_for_command(end, command or "true")
    return other.with_command(index, command) if command else other.ending_at(index, step_range.inner)


def has_step(steps: Sequence[StepDefinition], step: StepDefinition) -> bool:
    """Whether one of them has its name, or runs the same script or action."""
    name = step.text("name")
    return any(
        (name and each.text("name") == name) or (each.run, each.action) == (step.run, step.action)
        for each in steps
    )


def _same_step(step_range: StepRange, index: int, other: StepRange) -> int | None:
    step = step_range.steps[index]
    if step_range.labels[index] in other.labels:
        return other.labels.index(step_range.labels[index])
    same = [at for at, each in enumerate(other.steps) if step.id and each.id == step.id] or [
        at for at, each in enumerate(other.steps) if (each.run, each.action) == (step.run, step.action)
    ]
    return same[0] if same else None


def _checks_gone(step_range: StepRange, other: StepRange, end: int) -> list[int]:
    """Those of `other` before `end` that `step_range` no longer has."""
    kept = {_same_step(step_range, at, other) for at in range(len(step_range.steps))}
    return [at for at, each in enumerate(other.steps[:end]) if at not in kept and role_of(each) in CHECKS]


def _last_known_step(step_range: StepRange, other: StepRange) -> int:
    """Of `other`: a check, a step that `step_range` runs too, or one that reads much like the failed step."""
    kept = (_same_step(step_range, at, other) for at in range(step_range.last))
    failed = step_range.steps[step_range.last]
    alike = (at for at, each in enumerate(other.steps) if failed.run and _likeness(failed, each) > _ALIKE)
    return max([other.last, *(at for at in kept if at is not None), *alike])


def _likeness(step: StepDefinition, other: StepDefinition) -> float:
    return SequenceMatcher(None, step.run[:_COMPARED], other.run[:_COMPARED]).ratio()


def _most_similar_step(step_range: StepRange, other: StepRange, end: int) -> int | None:
    """Of the steps before `end`: one that `step_range` no longer has if there is any, then by role and text."""
    step = step_range.steps[step_range.last]
    kept = {_same_step(step_range, at, other) for at in range(step_range.last)}

    def similarity(index: int) -> tuple[bool, bool, float, int]:
        each = other.steps[index]
        return index not in kept, role_of(each) is role_of(step), _likeness(step, each), index

    indexes = [
        index
        for index, each in enumerate(other.steps[:end])
        if each.is_own
        and role_of(each) not in (Role.PUBLISH, Role.REPORT)
        and (role_of(each) in CHECKS or index not in kept)
    ]
    return max(indexes, key=similarity, default=None)
