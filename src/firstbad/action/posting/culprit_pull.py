"""The pull request that brought the culprit in; not an open one that merely contains it."""

from firstbad.action.context import ActionContext
from firstbad.action.plan import Plan
from firstbad.git.history import commits_between
from firstbad.github.types import Pull


def culprit_pull(action: ActionContext, plan: Plan, sha: str, merge: str | None) -> Pull | None:
    pulls = action.api.pulls_of(sha)
    if not any(pull.merged for pull in pulls) and merge and merge != sha:
        pulls += action.api.pulls_of(merge)
    search, thread = plan.search, plan.thread
    asked = [pull for pull in pulls if thread and pull.number == thread.number]
    if fitting := [pull for pull in pulls if pull.merged] or asked:
        return fitting[0]
    # GitHub lists no pull request for a fork's commit.
    if (
        search
        and search.pull
        and search.base
        and sha in commits_between(action.repo, search.base, search.bad)
    ):
        return action.api.pull(search.pull)
    return None
