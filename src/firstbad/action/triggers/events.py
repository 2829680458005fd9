"""Hands each event to its planner. Most are turned down before any request is made."""

from firstbad.action.context import ActionContext
from firstbad.action.plan import Plan
from firstbad.action.triggers import find_fix, on_branch, on_comment, on_pull_request
from firstbad.report.errors.action import NothingToReplay, RunnerFailure
from firstbad.report.messages import action_log as log
from firstbad.report.messages import action_posts as posts

PLANNERS = {
    "workflow_run": on_branch.plan_ended_run,
    "push": on_branch.plan_push,
    "schedule": on_branch.plan_branch,
    "workflow_dispatch": on_branch.plan_branch,
    "repository_dispatch": on_branch.plan_branch,
    "pull_request": on_pull_request.plan_pull,
    "pull_request_target": on_pull_request.plan_pull,
    "merge_group": on_pull_request.plan_merge_group,
    "issue_comment": on_comment.plan_comment,
}


def plan_event(action: ActionContext) -> Plan:
    event = action.runner.event_name
    try:
        if action.inputs.options.find_fix and event != "issue_comment":
            return find_fix.plan_from_inputs(action)
        return PLANNERS[event](action) if event in PLANNERS else Plan(log.OTHER_EVENT.format(event=event))
    except NothingToReplay as failure:
        headline = posts.NOT_THE_CODE if isinstance(failure, RunnerFailure) else posts.NOT_SEARCHED
        return Plan(reply=posts.about(failure, headline))
