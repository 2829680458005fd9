"""What to do about a culprit (revert, pin or fix forward), and what a revert of it showed."""

from collections.abc import Sequence

from firstbad.model import Outcome
from firstbad.report.figures import first_few
from firstbad.result import Result, Revert

_WITH_PREDICATE = "with `predicate.sh` as the failing test"


def next_steps(
    result: Result,
    revert_command: str,
    code: Sequence[str],
    only_dependencies: bool,
    migrations: Sequence[str],
) -> list[str]:
    """`code` are the paths of the result's hunks that are no tests. `only_dependencies` is of the hunks too."""
    if result.hunks and not code:
        return [
            f"Fix forward, {_WITH_PREDICATE}. Only tests changed in the guilty lines: "
            "either they are wrong, or they show an older fault."
        ]
    pin = _pin(result) if only_dependencies else ""
    if any(bump.proved for bump in result.bumps):  # The search for the package has put its advice first.
        pin = result.next_steps[0]
    revert = result.revert
    if revert and revert.outcome is Outcome.PASS:
        others = " Each other culprit needs a fix of its own." if result.more else ""
        if pin:
            steps = [pin, f"Or revert: `{revert_command}`.{others}"]
        else:
            steps = [f"Revert: `{revert_command}`.{others}", f"Or fix forward, {_WITH_PREDICATE}."]
        return steps + [f"A revert does not undo `{path}` where it has run." for path in migrations[:1]]
    why = ""
    if revert and not revert.applies:
        why = " A revert conflicts with later changes."
    elif revert and revert.outcome is Outcome.FAIL:
        why = " A revert is not enough."
    where = f" in `{code[0]}`" if code else ""
    return [pin or f"Fix forward{where}, {_WITH_PREDICATE}.{why}"]


def _pin(result: Result) -> str:
    moved = [bump for bump in result.bumps if bump.before and bump.after]
    pins = first_few(moved, 3, lambda bump: f"`{bump.package}` to `{bump.before}`")
    then = f"adapt to `{moved[0].after}`" if len(moved) == 1 else "move them one at a time"
    return pins and f"Pin {pins}, then {then}, {_WITH_PREDICATE}."


def revert_verdict(revert: Revert, result: Result) -> str:
    if not revert.applies:
        return "it conflicts"
    return {
        Outcome.PASS: f"applies, and {'the tests that it broke pass' if result.more else 'the check passes'}",
        Outcome.FAIL: "applies, but the check still fails",
        Outcome.SKIP: "applies, but the result cannot be tested",
        None: "applies; the check was not run",
    }[revert.outcome]
