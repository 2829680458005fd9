"""The steps that `skip-step` leaves out of a job, and of the jobs that it needs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from firstbad.report.errors import steps as errors
from firstbad.report.errors.workflows import no_such_step
from firstbad.workflow.jobs.legs import Leg
from firstbad.workflow.jobs.names import steps_named
from firstbad.workflow.jobs.needs import earlier_legs
from firstbad.workflow.steps.ranges import INSIDE, StepRange, default_range, inner_steps_named, without
from firstbad.workflow.syntax.model import StepDefinition


@dataclass(frozen=True)
class Skips:
    own: tuple[str, ...] = ()  # Names of the job's steps.
    earlier: tuple[str, ...] = ()  # Names that only the jobs before it have.
    steps: tuple[
        StepDefinition, ...
    ] = ()  # What `own` meant, to know it in a commit that names it otherwise.

    def apply(self, leg: Leg, whole: StepRange, hunted: int | None, inner: Sequence[str] = ()) -> StepRange:
        """`hunted` is the step that was named as the test, and `inner` the way to it through composite actions."""
        indexes, inside = set[int](), set[str]()
        for name in self.own:
            rest = name.partition(INSIDE)[2]
            found = _indexes(leg, whole, name)
            if found == [hunted] and f"{INSIDE.join(inner)}{INSIDE}".startswith(rest and rest + INSIDE):
                raise errors.skips_hunted_step(name)
            if rest:
                inside |= {whole.labels[index] + INSIDE + rest for index in found}
            else:
                indexes |= set(found)
        if not all(_indexes(leg, whole, name) for name in self.own):
            known = {(step.run, step.action) for step in self.steps}
            indexes |= {at for at, step in enumerate(whole.steps) if (step.run, step.action) in known}
        if not (indexes or inside):
            return whole
        kept = without(whole.steps, indexes - {hunted}, leg.name_scope)
        return replace(default_range(kept, leg.name_scope), skipped_inside=frozenset(inside))

    def require_check(self, leg: Leg) -> None:
        """For a search that names no step, and so hunts the job's checks."""
        whole = default_range(leg.job.steps, leg.name_scope)
        if self.own and whole.last >= 0 and self.apply(leg, whole, None).last < 0:
            raise errors.skips_hunted_step(whole.labels[whole.last])

    def in_needed_job(self, leg: Leg) -> StepRange:
        return Skips(self.earlier).apply(leg, default_range(leg.job.steps, leg.name_scope), None)


NO_SKIPS = Skips()


def read_skips(names: Sequence[str], leg: Leg, legs: Sequence[Leg]) -> Skips:
    if not names:
        return NO_SKIPS
    whole = default_range(leg.job.steps, leg.name_scope)
    own = [name for name in names if has_step(leg, name)]
    earlier = [name for name in names if name not in own]
    for name in earlier:
        if not any(has_step(other, name) for other in earlier_legs(leg, legs)):
            raise errors.cannot_skip(no_such_step(leg.name, name, whole.labels))
    steps = [whole.steps[at] for name in own if INSIDE not in name for at in _indexes(leg, whole, name)]
    return Skips(tuple(own), tuple(earlier), tuple(steps))


def has_step(leg: Leg, name: str) -> bool:
    whole, inner = default_range(leg.job.steps, leg.name_scope), name.split(INSIDE)[1:]
    steps = [whole.steps[index] for index in _indexes(leg, whole, name)]
    # The steps of another repository's action are not known yet.
    return any(
        not (inner and (step.run or step.inner_steps))
        or inner_steps_named(step.inner_steps, inner[0], leg.name_scope)
        for step in steps
    )


def _indexes(leg: Leg, whole: StepRange, name: str) -> list[int]:
    """Every step of that name, or the one that a label such as `Test (2)` means."""
    name = name.partition(INSIDE)[0]
    if not name.strip():
        return []
    found = steps_named(leg, name)
    if name in whole.labels and whole.labels.index(name) not in found:
        return [whole.labels.index(name)]
    return found or [index for index, step in enumerate(leg.job.steps) if step.action == name.lower()]
