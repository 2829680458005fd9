"""What to do about a culprit: revert, pin or fix forward. These are words only; nothing is changed."""

from firstbad.explain.files import Role, is_test, role
from firstbad.model import Outcome
from firstbad.result import Result

WITH_PREDICATE = "with `predicate.sh` as the failing test"


def fix_route(result: Result, revert_command: str) -> list[str]:
    """`revert_command` is what a person would type."""
    code = [hunk for hunk in result.hunks if not is_test(hunk.path)]
    if result.hunks and not code:
        first = (
            f"Fix forward, {WITH_PREDICATE}. Only tests changed in the guilty lines: "
            "either they are wrong, or they show an older fault."
        )
        return [first]
    pin = _pin(result)
    revert = result.revert
    if revert and revert.outcome is Outcome.PASS:
        others = " Each other culprit needs a fix of its own." if result.more else ""
        if pin:
            steps = [pin, f"Or revert: `{revert_command}`.{others}"]
        else:
            steps = [f"Revert: `{revert_command}`.{others}", f"Or fix forward, {WITH_PREDICATE}."]
        migrations = [item.target for item in result.blast_radius if item.kind == "changed"]
        migrations = [path for path in migrations if role(path) is Role.MIGRATION]
        return steps + [f"A revert does not undo `{path}` where it has run." for path in migrations[:1]]
    if pin:
        return [pin]
    why = ""
    if revert and not revert.applies:
        why = " A revert conflicts with later changes."
    elif revert and revert.outcome is Outcome.FAIL:
        why = " A revert is not enough."
    where = f" in `{code[0].path}`" if code else ""
    return [f"Fix forward{where}, {WITH_PREDICATE}.{why}"]


def _pin(result: Result) -> str:
    moved = [bump for bump in result.bumps if bump.before and bump.after]
    if not moved or not result.hunks or any(role(hunk.path) is not Role.DEPENDENCY for hunk in result.hunks):
        return ""
    pins = ", ".join(f"`{bump.package}` to `{bump.before}`" for bump in moved[:3])
    if len(moved) == 1:
        return f"Pin {pins}, then adapt to `{moved[0].after}`, {WITH_PREDICATE}."
    rest = f" and {len(moved) - 3:,} more" if moved[3:] else ""
    return f"Pin {pins}{rest}, then move them one at a time, {WITH_PREDICATE}."
