"""Lines of the action's log. `format` fills in the braces."""

from firstbad.model import Observation, counted, short

# Why nothing is searched.
OTHER_EVENT = "`{event}` starts no search."
OTHER_BRANCH = "`{branch}` is not one of `branches`."
OTHER_WORKFLOW = "The run is not one of `{workflow}`."
OTHER_LABEL = "The label is not `{label}`."
NOT_OWN_PUSH = "The run is not one of this repository's own pushes or scheduled runs."
ONLY_THE_LABEL = "Under `pull_request_target`, only the label starts a search."
NO_COMMAND = "This is no new comment with a `/bisect` command."
NO_PERMISSION = "`{login}` has no write permission, which a search needs."
UNKNOWN_PERMISSION = "The permission of `{login}` cannot be checked, so nothing is searched. {error}"
RUN_IS_GREEN = "The run is green."
NO_WATCHED_JOB_FAILED = "No job that is watched failed in that run."
RUN_WAS_CANCELLED = "The run was cancelled, and no job that is watched ran out of time."
NO_FAILURE_IN_RUN = "Nothing has failed in this run."
NO_FAILURE_ON_BRANCH = "Nothing has failed on `{branch}`."
ALREADY_REPORTED = "This failure has been reported already."
NEW_BASELINE = "`{sha}` is now the baseline, which later nights measure again and compare with."
NOTHING_SINCE_BASELINE = "No commit has come since the baseline."
NOTHING_SINCE_SLOWDOWN = "No commit has come since the slowdown was reported."

# Posting.
UPDATED = "Updated {url}"
GREEN_AGAIN = "The branch is green again, so no issue is opened."
REPLY_NOT_POSTED = "The reply could not be posted; it is in the step summary."
CULPRIT_NOT_POSTED = "The culprit could not be posted."
ANSWER_NOT_POSTED = "The answer could not be posted; it is in the step summary."
LOCKED = "#{number} is locked, so the answer goes into an issue."
FORK_CANNOT_WRITE = "In a fork's pull request the token can only read, whatever `permissions:` says."
LABEL_NOT_REMOVED = "The label could not be taken off."
REPORT_NOT_UPDATED = "An earlier report could not be updated."
PULL_NOT_FOUND = "The culprit's pull request could not be looked up."

# Other warnings.
REPORTS_UNREADABLE = "Earlier reports cannot be read. {error}"
UNKNOWN_AUTHOR = "Later runs will not know this post as ours. Set `bot: {author}`."
UNWRITABLE = "{path} cannot be written: {error}."
CHECKOUT_KEEPS_TOKEN = (
    "The checkout keeps a token that tested code could read. "
    "Give actions/checkout `persist-credentials: false`, or leave that step out."
)


def inconclusive_run(conclusion: str | None) -> str:
    return f"The run's conclusion, {conclusion or 'none yet'}, says nothing about the code."


def still_running(sha: str, seconds: float, last_line: str) -> str:
    return f"{short(sha)} is still running after {seconds:.0f} s: {last_line}"


def finished(seen: Observation) -> str:
    reason = f": {seen.verdict.reason}" if seen.verdict.reason else ""
    return f"{seen.phase} {short(seen.sha)} {seen.outcome} in {seen.seconds:.1f} s{reason}"


def suspects_left(count: int) -> str:
    return f"{counted(count, 'suspect')} left"
