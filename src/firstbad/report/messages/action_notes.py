"""What the action adds to a result: how the ends were chosen, and what a pull request's base has to do with it."""

from collections.abc import Mapping, Sequence

from firstbad.model import counted, short

RUNS_UNREADABLE = "Earlier runs cannot be read, so the search stepped back by itself. {error}"
JOBS_UNREADABLE = "The run's jobs cannot be read, so which one failed is not known. {error}"
NO_GREEN_RUN = "No earlier run shows this step passing, so the search stepped back by itself."
UNKNOWN_STEP = "The workflow has no step `{step}`, which failed in CI, so the job's test step was replayed."
BASE_WORKFLOW = "CI ran the workflow as it is with the base merged in, at `{sha}`."
OWN_WORKFLOW = "That workflow does not work on these commits, so the pull request's own was used."
ENV_WITHHELD = "`{option}` was withheld, because these commits come from a fork."
WRITTEN_BY_FORK = "A fork's code ran in the job that wrote this. Read any command here before you run it."

CONFLICTS_WITH_BASE = "The pull request conflicts with the tip of its base, so that merge was not tested."
MERGE_PASSES = "The head merged with its base passes too."
RUNS_WERE_MERGES = "Each run was of the pull request's head, `{head}`, merged into the base commit shown."
BASE_FAILS = "This is not this pull request's fault: its base, `{sha}`, already fails. {summary}"
BASE_BROKE = "This is not this pull request's fault: the base is already broken, since `{sha}`."
ONLY_MERGE_FAILS = "The head passes alone, and fails only when merged with its base. {summary}"
CLASH_IN_RANGE = (
    "The head passes alone, and clashes with one of these base commits. Some do not merge with it."
)
MERGE_THE_BASE = "Merge the base into the pull request, and mend the failure there."
REPRODUCE_MERGE = "git switch --detach {base} && git merge --no-edit {head}"


def history_rewritten(sha: str, *, found_older: bool) -> str:
    instead = "an older one was used" if found_older else "it was passed over"
    return (
        f"The last green run's commit, `{short(sha)}`, is no longer an ancestor: "
        f"history was rewritten, so {instead}."
    )


def out_of_time(job: str, seconds: float) -> str:
    after = f" after {counted(max(round(seconds / 60), 1), 'minute')}" if seconds else ""
    return (
        f"The job `{job}` ran out of time{after}, so a run that hangs counts as failing. "
        "A shorter `timeout` makes such a search quicker."
    )


def step_skipped(runs: int) -> str:
    return f"Passed over {counted(runs, 'green run')} in which this step did not run."


def other_jobs_fail(job: str, others: Sequence[str]) -> str:
    names = ", ".join(f"`{name}`" for name in others[:5])
    return f"This search is about the job `{job}`. Also failing: {names}."


def only_new_failures(good: str) -> str:
    since = f", since `{short(good)}`" if good else ""
    return f"The branch was already red. This search is only about the tests that fail anew{since}."


def clashes_with(sha: str, *, base_passes: bool) -> str:
    both = " Each passes without the other." if base_passes else ""
    return (
        "The head passes alone, and fails only when merged with its base: "
        f"it clashes with the base commit `{short(sha)}`.{both}"
    )


def with_other_ids(text: str, ids: Mapping[str, str]) -> str:
    for old, new in ids.items():
        text = text.replace(old, new).replace(short(old), short(new))
    return text
