"""What a search says on its way. Most of it becomes the result's notes."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from firstbad.errors import Stopped
from firstbad.model import Commit, Outcome, counted, short
from firstbad.report.figures import listed
from firstbad.report.messages.checkpoints import path_lines
from firstbad.request import Request

LOOKING_BACK = "Looking back for a commit that passes."
NOT_NARROWED = "The failing tests did not fail by themselves, so every run was of the whole command."
MISLED = "Fresh runs contradicted a shortcut, so the search was made again without any."
SHARED_STATE = "Runs share outside state, so they were made one at a time."
ONE_AT_A_TIME = "Commits were measured one at a time: runs that overlap disturb each other."
OVERLAP_FAILED = "Simultaneous runs of the good end did not both pass, so runs were made one at a time."
SET_UP_BUILDS = "The set-up builds the commit's own code, so it ran for every commit."
NO_PREDICATE = "There is no predicate: a replayed job's script would time its set-up too."
_VERBS = {Outcome.PASS: "passes", Outcome.FAIL: "fails", Outcome.SKIP: "cannot be tested"}


def still_shallow(problem: str) -> str:
    return f"This clone is shallow and could not be deepened ({problem}): older commits are missing."


def submodule_left_empty(path: str, problem: str) -> str:
    return f"Submodule `{path}` cannot be fetched, so it was empty at every commit ({problem})."


def left_out_of_checkpoints(paths: Mapping[str, str]) -> str:
    return f"Left out of the checkpoints: {'; '.join(path_lines(paths))}."


def journal_holds(runs: int) -> str:
    return f"The journal holds {counted(runs, 'finished run')}."


def left_out_at_good(tests: Sequence[str], outcome: Outcome) -> str:
    why = "failing at the good end too" if outcome is Outcome.FAIL else "giving no verdict at the good end"
    return f"Left out, for {why}: {listed(tests)}."


def steps_left_out(steps: Sequence[str]) -> str:
    return f"The failure shows without {listed(steps)}, which most runs therefore left out."


def own_workflows(path: str) -> str:
    return f"The good end does not pass with the bad end's `{path}`, so each commit ran with its own copy."


def passes_with_own_workflow(sha: str, path: str) -> str:
    return (
        f"With the bad end's `{path}`, the failure goes back to {short(sha)}. "
        "That commit passes with its own copy, so each later one ran with its own too."
    )


def fails_with_own_workflow(sha: str, path: str) -> str:
    return f"{short(sha)} passes with the bad end's `{path}` but not with its own, so each commit ran with its own."


def older_than_workflow(sha: str, path: str) -> str:
    return (
        f"{short(sha)} has no `{path}`. Unless that file had another name, CI did not run this check there."
    )


def merge_bases(good: str, tested: Mapping[str, Outcome]) -> str:
    told = ", ".join(f"{short(sha)} {_VERBS[outcome]}" for sha, outcome in tested.items())
    return f"The good end {short(good)} is no ancestor of the bad end. Of their merge bases, {told}."


def looked_back(commits: int) -> str:
    return f"The good end was found by looking back {counted(commits, 'commit')}."


def picture_partly_ignored(sha: str, share: float) -> str:
    return f"Two runs of {short(sha)} differ in {max(share, 0.001):.1%} of the picture, which was not judged."


def picture_undone(sha: str) -> str:
    return (
        f"{short(sha)} differs from the baseline in a way that was undone later, "
        "so the search was made again for the bad end's difference alone."
    )


def report_is_in(out: Path) -> str:
    return f"The report is in {out}"


def plan(
    request: Request, ends: Sequence[Commit], size: int | None, runs: int, overlays: Sequence[str]
) -> list[str]:
    """The start of a dry run. `size` is None when there is no good end yet."""
    options = request.options
    good, bad = (f"{end.id or short(end.sha)} {end.subject}" for end in (ends[0], ends[-1]))
    if size is None:
        lines = [f"Good: to be found by looking back from {options.since or 'the bad end'}"]
    else:
        cost = (
            "; the number of runs depends on the noise"
            if options.flaky or options.measures
            else f", about {runs} runs"
        )
        lines = [f"Good: {good}", f"Range: {counted(size, 'checkpoint' if request.line else 'commit')}{cost}"]
    return [f"Bad:  {bad}", *lines, *(f"Overlay: {path}" for path in overlays)]


START_AGAIN = "Start it again, with a larger budget if it had one."


def stopped_before_any_run(reason: Stopped) -> str:
    return f"{reason} while the history or the workflow was being read, before any run."
