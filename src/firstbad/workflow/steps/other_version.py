"""Finds the failed step in another commit's version of the job."""

from difflib import SequenceMatcher

from firstbad.workflow.steps.ranges import StepRange
from firstbad.workflow.steps.roles import CHECKS, Role, role_of

_HARMLESS = (*CHECKS, Role.SETUP)  # These may have been moved behind the failed step.
_COMPARED = 500  # Characters of a script.


def matching_range(step_range: StepRange, other: StepRange, command: str | None) -> StepRange:
    """The other version of a job, ended at the step that stands for the one that ends `step_range`."""
    if (step_range.open and not command) or other.last < 0:
        return other
    index = _same_step(step_range, step_range.last, other)
    if index is None:
        # A step that comes after the failed one must not run in any version: it may publish.
        later = (
            _same_step(step_range, at, other) for at in range(step_range.last + 1, len(step_range.steps))
        )
        limits = [at for at in later if at is not None and role_of(other.steps[at]) not in _HARMLESS]
        end = min([other.last + 1, *limits])
        index = _most_similar_step(step_range, other, end)
        if index is None:  # The step does not exist yet, and so cannot fail.
            return other.cut_for_command(end, command or "true")
    return other.with_command(index, command) if command else other.ending_at(index, step_range.inner)


def _same_step(step_range: StepRange, index: int, other: StepRange) -> int | None:
    step = step_range.steps[index]
    if step_range.labels[index] in other.labels:
        return other.labels.index(step_range.labels[index])
    same = [at for at, each in enumerate(other.steps) if step.id and each.id == step.id] or [
        at for at, each in enumerate(other.steps) if (each.run, each.action) == (step.run, step.action)
    ]
    return same[0] if same else None


def _most_similar_step(step_range: StepRange, other: StepRange, end: int) -> int | None:
    """Of the steps before `end`: one that `step_range` no longer has if there is any, then by role and text."""
    step = step_range.steps[step_range.last]
    kept = {_same_step(step_range, at, other) for at in range(step_range.last)}

    def similarity(index: int) -> tuple[bool, bool, float, int]:
        each = other.steps[index]
        text = SequenceMatcher(None, step.run[:_COMPARED], each.run[:_COMPARED]).ratio()
        return index not in kept, role_of(each) is role_of(step), text, index

    indexes = [
        index
        for index, each in enumerate(other.steps[:end])
        if each.is_own
        and role_of(each) not in (Role.PUBLISH, Role.REPORT)
        and (role_of(each) in CHECKS or index not in kept)
    ]
    return max(indexes, key=similarity, default=None)
