"""What a search for a fix says on its way."""

from collections.abc import Sequence

from firstbad.model import Outcome, counted, short
from firstbad.report.figures import listed

PLAN = "Looking for: the commit that mended the failure"
NOT_RELEASED = "No release that is tagged in this clone has the fix."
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


def left_out_unloaded(files: Sequence[str]) -> str:
    return f"Left out, for not loading at the bad end: {listed(files)}."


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


def first_release(picked_as: str | None) -> str:
    return f"the first release with {f'its cherry-pick {short(picked_as)}' if picked_as else 'the fix'}"


def first_release_of_other(fix: str) -> str:
    return f"the first release with the other fix {short(fix)}"


def lacks_fix(now: Outcome | None, applies: bool, picked: Outcome | None) -> str:
    """`now` and `picked` are the outcomes on the branch, without the fix and with it."""
    state: dict[Outcome | None, str] = {
        Outcome.FAIL: " and has the bug",
        Outcome.SKIP: ", and cannot be tested",
        None: "",
    }
    after = {
        Outcome.PASS: " and mends it",
        Outcome.FAIL: ", but is not enough",
        Outcome.SKIP: ", but the result cannot be tested",
        None: "",
    }
    return f"lacks the fix{state[now]}; a cherry-pick {f'applies{after[picked]}' if applies else 'conflicts'}"


def already_picked(branches: Sequence[str]) -> str:
    return f"The same change is already on {listed(branches)}."


def passes_without(branch: str) -> str:
    return f"`{branch}` does not have this commit, nor the bug."


def more_branches(count: int) -> str:
    return f"Maintained branches that do not contain the commit and were not looked at: {count}."


def branches_not_read(error: Exception) -> str:
    return f"The releases and branches could not be read: {error}"
