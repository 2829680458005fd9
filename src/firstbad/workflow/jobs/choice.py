"""Turns what a user or the API named into one leg and its steps, with defaults for what was not named."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from firstbad.report.errors import workflows as errors
from firstbad.request import WorkflowCheck
from firstbad.workflow.expressions.values import member, read_number, to_text
from firstbad.workflow.jobs.gates import is_gate
from firstbad.workflow.jobs.host_needs import php_distance
from firstbad.workflow.jobs.legs import Leg
from firstbad.workflow.jobs.matrix import Cell
from firstbad.workflow.jobs.names import legs_named, steps_named
from firstbad.workflow.jobs.runners import is_other_architecture
from firstbad.workflow.jobs.skips import NO_SKIPS, Skips
from firstbad.workflow.steps.actions import is_download, is_third_party
from firstbad.workflow.steps.names import with_known_values
from firstbad.workflow.steps.ranges import INSIDE, StepRange, default_range, may_run
from firstbad.workflow.steps.roles import CHECKS, Role, role_of
from firstbad.workflow.syntax.model import StepDefinition, mapping

_UNUSUAL = re.compile(
    r"pypy|graal|nightly|beta|alpha|-dev|\brc\d|canary|\bnext\b|\btip\b|\d\.\d+t\b|musl|i686|wasm"
    r"|jruby|truffleruby|\bhead\b|\b(?:aarch64|arm|armv\d|powerpc\w*|riscv\w*|s390x)-unknown"
)
_SIDE_JOBS = re.compile(
    r"release|publish|deploy|bench|fuzz|docs?\b|nightly|miri|wasm|cross|downstream|third.party|coverage|native"
    r"|integration|e2e|smoke|doctest|documentation|emulat|\bold\b|legacy|msrv"
    r"|android|\bios\b|qemu|browser|bsd\b|saniti[sz]|valgrind|slow"
)
_MAIN_JOB = re.compile(r"(?i)(?:run[-_ ])?(?:unit[-_ ]?|py)?tests?")
_SIDE_SETTING = re.compile(r"(?i)coverage|experimental|allow.?fail")  # Such a leg uploads, or may fail.


def choose_leg(legs: Sequence[Leg], check: WorkflowCheck, system: str) -> Leg:
    found = legs_named(legs, check.job) if check.job else list(legs)
    if not found:
        raise errors.no_such_job(check.path, check.job or "", [leg.key for leg in legs])
    if check.job and all(is_gate(leg.job) for leg in found):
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
        cells = (settings(leg.matrix) for leg in legs if leg.matrix)
        raise errors.no_such_leg(asked, [" ".join(map("=".join, cell)) for cell in cells])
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


def rank(leg: Leg, system: str, step: str | None = None) -> tuple[int, ...]:
    """Lower is a better leg to replay."""
    scope = leg.name_scope
    steps = [each for each in default_range(leg.job.steps, scope).steps if may_run(each, scope)]
    roles = {role_of(with_known_values(each, scope)) for each in steps if each.is_own or is_third_party(each)}
    title = re.sub(r"\$\{\{.*?\}\}", "", f"{leg.key} {leg.job.data.get('name', '')}".lower()[:1000])
    named = [leg.job.steps[index] for index in steps_named(leg, step)] if step else []
    return (
        is_gate(leg.job),
        leg.obstacle(system) is not None,
        bool(named) and not any(may_run(each, scope) for each in named),
        Role.TEST not in roles and not (roles and re.search(r"test", title)),
        not roles & set(CHECKS),
        not all(may_run(StepDefinition(link.job.data), link.scope) for link in leg.chain),
        Role.PUBLISH in roles and Role.TEST not in roles,
        bool(_SIDE_JOBS.search(title)),
        Role.TEST not in roles,
        not any(map(_MAIN_JOB.fullmatch, (leg.job.key, leg.job.name))),
        any(map(is_download, steps)),
        not re.search(r"test|unit", title),
        leg.system != system,
        leg.loose_value("continue-on-error") is True,
        is_other_architecture(leg.labels),
        leg.job.has_containers,
        bool(_UNUSUAL.search(" ".join(text for _, text in settings(leg.matrix)).lower())),
        any(text == "true" and _SIDE_SETTING.search(name) for name, text in settings(leg.matrix)),
        max((php_distance(each, scope) for each in steps), default=0),
    )


def choose_steps(leg: Leg, check: WorkflowCheck, setup: str | None, skips: Skips = NO_SKIPS) -> StepRange:
    step_range = default_range(leg.job.steps, leg.name_scope)
    name, *inner = (check.step or "").split(INSIDE)
    hunted = _named_step(leg, step_range, name, check.step_occurrence) if check.step else None
    step_range = replace(skips.apply(leg, step_range, hunted, inner), setup=setup)
    if hunted is not None:
        step_range = step_range.ending_at(hunted, tuple(inner) or None)
    elif not check.command:
        skips.require_check(leg)
    if not check.command:
        return step_range
    if check.step or step_range.tests:
        return step_range.with_command(step_range.last if check.step else step_range.tests[0], check.command)
    if step_range.last >= 0 and role_of(step_range.steps[step_range.last]) is not Role.BUILD:
        return step_range.with_command(step_range.last, check.command)
    return step_range.with_command_after_setup(check.command)


def _named_step(leg: Leg, step_range: StepRange, name: str, occurrence: int) -> int:
    numbered = name in step_range.labels and not occurrence and re.search(r" \(\d+\)$", name)
    indexes = [step_range.labels.index(name)] if numbered else steps_named(leg, name)
    if not indexes:
        raise errors.no_such_step(leg.name, name, step_range.labels)
    running = [index for index in indexes[occurrence:] if may_run(step_range.steps[index], leg.name_scope)]
    return (running or indexes[occurrence:] or indexes[-1:])[0]
