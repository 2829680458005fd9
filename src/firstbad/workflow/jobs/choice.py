"""Turns what a user or the API named into one leg and its course, with defaults for what was not named."""

import difflib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from firstbad.errors import FirstbadError
from firstbad.request import WorkflowCheck
from firstbad.workflow.expressions.values import member, read_number, to_text
from firstbad.workflow.jobs.gates import sums_up
from firstbad.workflow.jobs.legs import Leg
from firstbad.workflow.jobs.matrix import Cell
from firstbad.workflow.jobs.names import legs_named, name_scope, steps_named
from firstbad.workflow.jobs.runners import is_arm, this_architecture
from firstbad.workflow.steps.actions import is_download
from firstbad.workflow.steps.ranges import INSIDE, StepRange, may_run, open_course
from firstbad.workflow.steps.roles import CHECKS, Role, role_of
from firstbad.workflow.syntax.model import StepDefinition, mapping

_UNUSUAL = re.compile(
    r"pypy|graal|nightly|beta|alpha|-dev|\brc\d|canary|\bnext\b|\btip\b|\d\.\d+t\b|musl|i686|wasm"
)
_SIDE_JOBS = re.compile(
    r"release|publish|deploy|bench|fuzz|docs?\b|nightly|miri|wasm|cross|downstream|third.party|coverage|native"
    r"|integration|e2e|smoke"
)


def choose_leg(legs: Sequence[Leg], check: WorkflowCheck, system: str) -> Leg:
    found = legs_named(legs, check.job) if check.job else list(legs)
    if not found:
        keys = list(dict.fromkeys(leg.key for leg in legs))
        raise FirstbadError(f"{check.path} has no job `{check.job}`.", _offer("jobs", keys, check.job or ""))
    if check.job and all(sums_up(leg.job) for leg in found):
        found = [leg for leg in legs if leg.chain[0].job.key in found[0].chain[0].job.needs] or found
    found = with_matrix(found, check.matrix)
    if check.step:
        name = check.step.partition(INSIDE)[0]
        found = [leg for leg in found if steps_named(leg, name)] or found
    return min(found, key=lambda leg: rank(leg, system, check.step))


def with_matrix(legs: Sequence[Leg], wanted: Mapping[str, str]) -> list[Leg]:
    found = [leg for leg in legs if all(_has(leg, name, text) for name, text in wanted.items())]
    found = found or [_assuming(leg, wanted) for leg in legs if leg.cell is None and not leg.error]
    if not found:
        asked = ", ".join(f"{name}={text}" for name, text in wanted.items())
        cells = [
            " ".join(f"{name}={text}" for name, text in settings(leg.matrix)) for leg in legs if leg.matrix
        ]
        advice = (
            _offer("legs", list(dict.fromkeys(cells)), asked)
            if cells
            else "There is no matrix: leave it out."
        )
        raise FirstbadError(f"No leg of the job has {asked}.", advice)
    return found


def settings(values: Mapping[str, object], prefix: str = "") -> Iterable[tuple[str, str]]:
    """A cell's values as `--matrix` names them."""
    for name, value in values.items():
        yield from (
            settings(value, f"{name}.") if isinstance(value, Mapping) else [(prefix + name, to_text(value))]
        )


def _has(leg: Leg, name: str, text: str) -> bool:
    value = member(leg.matrix, name, ...)
    if value is ...:
        value = leg.matrix
        for key in name.split("."):
            value = member(mapping(value), key, ...)
    if value is ...:
        return False
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return to_text(value).lower() == text.lower() or (is_number and value == read_number(text))


def _assuming(leg: Leg, values: Mapping[str, str]) -> Leg:
    """A matrix that another job computes is taken to have the cell that the user describes."""
    return replace(leg, cell=Cell(values, tuple(values.values())), scope=leg.scope.but(matrix=values))


def rank(leg: Leg, system: str, step: str | None = None) -> tuple[bool, ...]:
    """Lower is a better leg to replay."""
    scope = name_scope(leg)
    steps = [each for each in open_course(leg.job.steps, scope).steps if may_run(each, scope)]
    roles = {role_of(each) for each in steps if each.run or each.is_local}
    title = f"{leg.key} {leg.job.data.get('name', '')}".lower()
    named = [leg.job.steps[place] for place in steps_named(leg, step)] if step else []
    return (
        sums_up(leg.job),
        leg.obstacle(system) is not None,
        bool(named) and not any(may_run(each, scope) for each in named),
        Role.TEST not in roles and not (roles and re.search(r"test", title)),
        not roles & set(CHECKS),
        not all(may_run(StepDefinition(link.job.data), link.scope) for link in leg.chain),
        Role.PUBLISH in roles and Role.TEST not in roles,
        bool(_SIDE_JOBS.search(title)),
        Role.TEST not in roles,
        any(map(is_download, steps)),
        not re.search(r"test|unit", title),
        leg.system != system,
        leg.loose_value("continue-on-error") is True,
        is_arm(leg.labels) != (this_architecture() == "ARM64"),
        bool(leg.job.data.get("container") or leg.job.data.get("services")),
        bool(_UNUSUAL.search(" ".join(text for _, text in settings(leg.matrix)).lower())),
    )


def choose_course(leg: Leg, check: WorkflowCheck, setup: str | None) -> StepRange:
    scope = name_scope(leg)
    course = replace(open_course(leg.job.steps, scope), setup=setup)
    if check.step:
        name, *inner = check.step.split(INSIDE)
        course = course.ending_at(_named_step(leg, course, name, check.step_occurrence), tuple(inner) or None)
    if not check.command:
        return course
    if check.step:
        return course.with_command(course.last, check.command)
    tests = [
        place for place in range(course.first, course.last + 1) if role_of(course.steps[place]) is Role.TEST
    ]
    if not tests and (course.last < 0 or role_of(course.steps[course.last]) in (Role.SETUP, Role.BUILD)):
        return _with_added_command(course, check.command)
    return course.with_command((tests or [course.last])[0], check.command)


def _with_added_command(course: StepRange, command: str) -> StepRange:
    """The job has no test step, so the command follows all that prepares."""
    after = [at for at, step in enumerate(course.steps) if at > course.last and role_of(step) is Role.PUBLISH]
    end = min(after, default=len(course.steps))
    return replace(course, steps=course.steps[:end], labels=course.labels[:end]).with_command(end, command)


def _named_step(leg: Leg, course: StepRange, name: str, occurrence: int) -> int:
    numbered = name in course.labels and not occurrence and re.search(r" \(\d+\)$", name)
    places = [course.labels.index(name)] if numbered else steps_named(leg, name)
    if not places:
        raise FirstbadError(f"Job `{leg.name}` has no step `{name}`.", _offer("steps", course.labels, name))
    running = [place for place in places[occurrence:] if may_run(course.steps[place], name_scope(leg))]
    return (running or places[occurrence:] or places[-1:])[0]


def _offer(kind: str, names: Sequence[str], asked: str) -> str:
    close = difflib.get_close_matches(asked, names, n=12, cutoff=0) if len(names) > 12 else names
    more = f", and {len(names) - len(close)} more" if len(names) > len(close) else ""
    return f"Its {kind} are: {', '.join(f'`{name}`' for name in close)}{more}."
