"""Finds the failed step in another commit's version of the job."""

from dataclasses import replace
from difflib import SequenceMatcher

from firstbad.workflow.steps.ranges import StepRange
from firstbad.workflow.steps.roles import CHECKS, Role, role_of

_HARMLESS = (*CHECKS, Role.SETUP)  # These may have been moved behind the failed step.
_COMPARED = 500  # Characters of a script.


def counterpart(course: StepRange, other: StepRange, command: str | None) -> StepRange:
    """The other version of a job, ended at the step that stands for the one that ends `course`."""
    if (course.open and not command) or other.last < 0:
        return other
    place = _same_step(course, course.last, other)
    if place is None:
        # A step that comes after the failed one must not run in any version: it may publish.
        later = (_same_step(course, at, other) for at in range(course.last + 1, len(course.steps)))
        limits = [at for at in later if at is not None and role_of(other.steps[at]) not in _HARMLESS]
        end = min([other.last + 1, *limits])
        place = _likest_step(course, other, end)
        if place is None:  # The step does not exist yet, and so cannot fail.
            shorter = replace(other, steps=other.steps[:end], labels=other.labels[:end])
            return shorter.with_command(end, command or "true")
    return other.with_command(place, command) if command else other.ending_at(place, course.inner)


def _same_step(course: StepRange, place: int, other: StepRange) -> int | None:
    step = course.steps[place]
    if course.labels[place] in other.labels:
        return other.labels.index(course.labels[place])
    same = [at for at, each in enumerate(other.steps) if step.id and each.id == step.id] or [
        at for at, each in enumerate(other.steps) if (each.run, each.action) == (step.run, step.action)
    ]
    return same[0] if same else None


def _likest_step(course: StepRange, other: StepRange, end: int) -> int | None:
    """Of the steps before `end`: one that `course` no longer has if there is any, then by role and text."""
    step = course.steps[course.last]
    kept = {_same_step(course, at, other) for at in range(course.last)}

    def likeness(place: int) -> tuple[bool, bool, float, int]:
        each = other.steps[place]
        text = SequenceMatcher(None, step.run[:_COMPARED], each.run[:_COMPARED]).ratio()
        return place not in kept, role_of(each) is role_of(step), text, place

    places = [
        place
        for place, each in enumerate(other.steps[:end])
        if (each.run or each.is_local)
        and role_of(each) not in (Role.PUBLISH, Role.REPORT)
        and (role_of(each) in CHECKS or place not in kept)
    ]
    return max(places, key=likeness, default=None)
