"""What a search says of its proof, and of the failures that it does not answer for."""

from collections.abc import Sequence

from firstbad.conclusions import Conclusion, NeedsIgnoredFile, NeverPassed
from firstbad.model import Observation, Symptom, counted, short
from firstbad.report.figures import listed

OTHER_TESTS_DO_NOT_LOAD = "the failure depends on other tests, and some of them do not load"


def quoted(text: str) -> str:
    line = " ".join(text.replace("`", "'").split())
    return f"`{line if len(line) <= 160 else line[:159] + '…'}`" if line else "no message"


def failure_of(test: str, symptom: Symptom) -> str:
    how = "" if symptom.message and symptom.message in test else _error(symptom)
    return f"{test}: {how}" if how else test


def _error(symptom: Symptom) -> str:
    kind = "" if symptom.kind in symptom.message else symptom.kind
    return ": ".join(filter(None, (kind, symptom.message)))


def not_as_in_ci(tests: Sequence[str]) -> str:
    return f"Left out, for failing here and not so in CI: {listed(tests)}."


def only_in_ci(tests: Sequence[str]) -> str:
    return f"Left out, for failing in CI and not when run alone here: {listed(tests)}."


def unsteady(tests: Sequence[str]) -> str:
    return f"Left out as flaky, for both passing and failing with the same code: {listed(tests)}."


def never_passed(tests: Sequence[str]) -> str:
    return f"Left out, for failing at every earlier commit that was tried: {listed(tests)}."


def set_aside(tests: Sequence[str], why: Conclusion) -> str:
    if isinstance(why, NeedsIgnoredFile):
        cure = f"To search with it, add `--overlay {why.path}`."
        return f"Left out, for needing the ignored `{why.path}`: {listed(tests)}. {cure}"
    if isinstance(why, NeverPassed):
        return f"Left out, for never passing here since {short(why.added_by)} added it: {listed(tests)}."
    return f"Left out, for having failed before under another id, with no commit to blame: {listed(tests)}."


def flips_only_alone(sha: str) -> str:
    return (
        f"The tests break at {short(sha)} only when run alone, so the search went on with the whole command."
    )


def mended_since(broken: str, passing: str) -> str:
    return f"An earlier failure at {short(broken)} was mended by {short(passing)}, so it is not today's."


def not_all_undoing_tested(sha: str, commits: int, tested: int) -> str:
    return (
        f"{counted(commits, 'later commit')} touch the lines of {short(sha)} or the failing test. "
        f"The {tested} likeliest to have undone it were tested."
    )


def symptom_changed(first: Observation, today: Observation, tests: Sequence[str]) -> str:
    changed = [
        test for test in tests if first.verdict.symptoms.get(test) != today.verdict.symptoms.get(test)
    ][:1]
    errors = [
        _error(seen.verdict.symptoms.get(changed[0], Symptom()))
        if changed
        else _own_line(seen.verdict.error_lines, other.verdict.error_lines)
        for seen, other in ((first, today), (today, first))
    ]
    return (
        f"{listed(changed) or 'The command'} has failed since {short(first.sha)}, at first with {quoted(errors[0])}. "
        f"Today's error, {quoted(errors[1])}, begins at {short(today.sha)}: read that commit too."
    )


def _own_line(lines: Sequence[str], others: Sequence[str]) -> str:
    """The last that tells the two apart."""
    return " ".join(([line for line in lines if line not in others] or lines)[-1:])


def moved(sha: str, old: Sequence[str], new: Sequence[str]) -> str:
    return f"The failure of {listed(new)} was there at {short(sha)} already, as {listed(old)}."


def merge_not_entered(merge: str, commits: int) -> str:
    return (
        f"{short(merge)} is a merge of {counted(commits, 'commit')}. It is named because no single one of them "
        "could be proved to be the culprit."
    )


def not_hunted(tests: Sequence[str]) -> str:
    return f"Failing at the culprit and at the bad end too, and not hunted one by one: {listed(tests)}."


def also_failing(tests: Sequence[str]) -> str:
    return f"Also failing at the bad end, and not through this commit: {listed(tests)}."


def no_culprit_for(tests: Sequence[str]) -> str:
    return f"No culprit was confirmed for {listed(tests)}, also failing at the bad end."
