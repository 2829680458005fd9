"""What to do about a culprit (revert, pin or fix forward), and what a revert of it showed."""

from collections.abc import Sequence

from firstbad.model import Outcome
from firstbad.report.figures import first_few, listed
from firstbad.result import Result, Revert

_WITH_PREDICATE = "with `predicate.sh` as the failing test"
REVERT_CONFLICTS = "A revert conflicts with later changes."


def next_steps(
    result: Result,
    revert_command: str,
    code: Sequence[str],
    only_dependencies: bool,
    migrations: Sequence[str],
    new_tests: Sequence[str],
    pin: str = "",
) -> list[str]:
    """`code` are the paths of the result's hunks that are no tests. `only_dependencies` is of the hunks too.

    `new_tests` are the files to which the culprit adds tests, if the failing ones are older. `pin` is the advice
    of the search for a package, where that led to one.
    """
    if result.hunks and not code:
        return [
            f"Read the change to `{result.hunks[0].path}`. It fails with no change to other code: "
            "either the test is wrong, or it shows an older fault."
        ]
    pin = pin or (_pin(result) if only_dependencies else "")
    revert = result.revert
    where = f" in `{code[0]}`" if code else ""
    first = [pin] if pin else [deliberate(result, new_tests[0], where)] if new_tests else []
    if revert and revert.outcome is Outcome.PASS:
        others = " Each other culprit needs a fix of its own." if result.more else ""
        if first:
            steps = [*first, f"Or revert: `{revert_command}`.{others}"]
        else:
            steps = [f"Revert: `{revert_command}`.{others}", f"Or fix forward, {_WITH_PREDICATE}."]
        return steps + [f"A revert does not undo `{path}` where it has run." for path in migrations[:1]]
    why = f" {REVERT_CONFLICTS}" if revert and not revert.applies else ""
    return first or [f"Fix forward{where}, {_WITH_PREDICATE}.{why}"]


def deliberate(result: Result, new_tests: str, where: str = "") -> str:
    why = f"The commit adds tests of its own to `{new_tests}`, so its change looks deliberate."
    if not result.tests:
        return f"Fix forward{where}, {_WITH_PREDICATE}. {why}"
    old = f"test {listed(result.tests)}" if len(result.tests) == 1 else f"tests {listed(result.tests)}"
    return f"Update the old {old} if the new behaviour is right; if not, fix the code{where}. {why}"


def _pin(result: Result) -> str:
    moved = [bump for bump in result.bumps if bump.before and bump.after]
    pins = first_few(moved, 3, lambda bump: f"`{bump.package}` to `{bump.before}`")
    then = f"adapt to `{moved[0].after}`" if len(moved) == 1 else "move them one at a time"
    return pins and f"Pin {pins}, then {then}, {_WITH_PREDICATE}."


def revert_verdict(revert: Revert, result: Result) -> str:
    if not revert.applies:
        return "it conflicts"
    what = "the step" if result.step else "the command"
    if result.tests and not result.metric:
        what = "the test" if len(result.tests) == 1 else "the tests"
    passes = "pass" if what == "the tests" else "passes"
    return {
        Outcome.PASS: f"it applies, and {what} {passes}",
        Outcome.FAIL: "it applies, but does not give a passing run",
        Outcome.SKIP: "it applies, but the result cannot be tested",
        None: "it applies, and was not run",
    }[revert.outcome]
