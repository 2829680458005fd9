"""Where a fork's code may run."""

from firstbad.action.context import ActionContext
from firstbad.action.plan import Plan
from firstbad.report.messages import action_posts as posts


def refusal(action: ActionContext, plan: Plan) -> posts.Notice | None:
    runner = action.runner
    if plan.search is None or not plan.search.fork:
        return None
    if runner.self_hosted:
        return posts.fork_on_self_hosted()
    own_job = action.inputs.phase != "all" and not (runner.job and runner.job == plan.planned_in)
    if own_job or runner.event_name == "pull_request":  # There a fork's token can only read.
        return None
    return posts.fork_beside_token(runner.event_name)
