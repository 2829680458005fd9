"""The package at fault in a culprit that moves several, or why none is named."""

from collections.abc import Sequence
from typing import NamedTuple

from firstbad.errors import Cause, Untestable
from firstbad.model import counted
from firstbad.report.figures import first_few
from firstbad.result import Bump

SUBJECT = (
    "The culprit with some packages moved back"  # It goes into commit ids, by which `--resume` finds runs.
)
NO_PACKAGE_CURES = "No package is at fault: the culprit fails with all of them moved back too."
FAILS_OTHERWISE = "it failed in another way"
MOST_NAMED = 5


class Fault(NamedTuple):
    """The check failed with these packages new, and passed with them moved back."""

    packages: tuple[Bump, ...]  # Several when they could not be moved apart. Then none of them is proved.
    along: tuple[Bump, ...] = ()  # Dependencies of the one package, which could only move with it.
    held: tuple[Bump, ...] = ()  # Moved back on both sides.


def searching(count: int) -> str:
    return f"Looking for the one at fault among {counted(count, 'package')}."


def proving(bumps: Sequence[Bump]) -> str:
    return f"Confirming with {_names(bumps)} moved back."


def summary(before: str, faults: Sequence[Fault], only_together: bool, runs: int) -> str:
    passed = f"it passed {counted(runs, 'fresh run')}"
    moves = _joined([_fault(fault) for fault in faults])
    if len(faults) > 1 and only_together:
        return f"{before} {moves} break it only together: with any one of them moved back, {passed}."
    if len(faults) > 1:
        return f"{before} {moves} each break it: with all of them moved back, {passed}."
    (fault,) = faults
    if len(fault.packages) > 1:
        return f"{before} The fault is in {moves}: with them moved back, {passed}."
    held = f" ({_names(fault.held)} had to be moved back on both sides)" if fault.held else ""
    return f"{before} The package at fault is {moves}: with only that moved back, {passed}{held}."


def _fault(fault: Fault) -> str:
    if len(fault.packages) > 1:
        return f"one of {first_few(fault.packages, MOST_NAMED, _move)}, which could not be moved apart"
    along = f", which brings {first_few(fault.along, 3, _move)} with it" if fault.along else ""
    return _move(fault.packages[0]) + along


def _move(bump: Bump) -> str:
    if bump.before is None or bump.after is None:
        return f"`{bump.package}` ({'added' if bump.before is None else 'removed'})"
    return f"`{bump.package}` {bump.after or 'unpinned'} (was {bump.before or 'unpinned'})"


def advice(faults: Sequence[Fault], only_together: bool) -> str:
    needed = faults[:1] if only_together else faults
    bumps = list(
        dict.fromkeys(bump for fault in needed for bump in (*fault.packages, *fault.along, *fault.held))
    )
    first, others = bumps[0], [bump for fault in faults[len(needed) :] for bump in fault.packages]
    steps = [_undo(bump) for bump in bumps[:MOST_NAMED]]
    steps += [f"move back {len(bumps) - MOST_NAMED:,} more"] if bumps[MOST_NAMED:] else []
    undo = _joined(steps) + (f" (or {' or '.join(map(_undo, others))})" if others else "")
    is_one = len(faults) == 1 and len(faults[0].packages) == 1
    goal = f"`{first.after}`" if is_one and first.before and first.after else "the change"
    return f"{undo[0].upper()}{undo[1:]}, then adapt to {goal}, with `predicate.sh` as the failing test."


def _undo(bump: Bump) -> str:
    if bump.before is None:
        return f"remove `{bump.package}`"
    if bump.after is None:
        return f"add `{bump.package}` {bump.before} again" if bump.before else f"add `{bump.package}` again"
    return f"pin `{bump.package}` to `{bump.before}`" if bump.before else f"unpin `{bump.package}`"


def _joined(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(parts[:-1]), parts[-1])))


def _names(bumps: Sequence[Bump]) -> str:
    return first_few(bumps, MOST_NAMED, lambda bump: f"`{bump.package}`")


def not_narrowed(left: Sequence[Bump], reason: str) -> str:
    among = f" The fault seems to be among {_names(left)}." if left else ""
    why = (
        f"with some of them moved back, {reason}"
        if reason
        else "no set of them moved back gave a passing run"
    )
    return f"No package is proved to be at fault: {why}.{among}"


def not_confirmed(bumps: Sequence[Bump], reason: str) -> str:
    return f"The search led to {_names(bumps)}, which is not proved: {reason or 'fresh runs disagreed'}."


def versions_refused() -> Untestable:
    return Untestable("the package manager refused those versions", Cause.SET_UP)


def other_version(package: str, found: Sequence[str], where: str) -> Untestable:
    has = f"`{package}` {', '.join(found)}" if found else f"no `{package}`"
    return Untestable(f"`{where}` had {has} after the install, which is not what was asked for", Cause.SET_UP)


def other_installed(package: str, found: Sequence[str]) -> Untestable:
    return Untestable(f"`{package}` {', '.join(found)} was installed all the same", Cause.SET_UP)
