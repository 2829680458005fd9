"""What a search for a fix says on its way."""

from collections.abc import Sequence

from firstbad.model import counted, short
from firstbad.report.figures import listed

PLAN = "Looking for: the commit that mended the check"
IN_GIT_BISECT = "git bisect is looking for a fix, so it gets 0 for the bug and 1 for a pass."


def from_merge_base(bad: str, base: str) -> str:
    return f"{short(bad)} is on another branch. Its merge base {short(base)} fails too, so the search began there."


def did_not_last(fix: str, failing: str) -> str:
    return f"An earlier fix at {short(fix)} did not last: {short(failing)} fails again."


def test_gone_later(tests: Sequence[str], last: str, gone: str) -> str:
    return (
        f"{listed(tests) or 'The test'} is deleted, renamed or skipped from {short(gone)} on, "
        f"so the search ended at {short(last)}, where it passes."
    )


def renamed(old: Sequence[str], new: Sequence[str], sha: str) -> str:
    return f"From {short(sha)} on, {listed(old)} is called {listed(new)}."


def passes_only_alone(sha: str) -> str:
    return f"{short(sha)} mends the tests only when they run alone, so the search went on with the whole command."


def merge_not_entered(merge: str, commits: int) -> str:
    return (
        f"{short(merge)} is a merge of {counted(commits, 'commit')}, and no single one of them "
        "could be proved to be the fix."
    )


def not_traced(tests: Sequence[str]) -> str:
    return f"Also failing at the bad end, and not traced to a fix: {listed(tests)}."
