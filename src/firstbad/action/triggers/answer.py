"""Searches whose answer someone waits for in an issue or pull request, and who may ask for one."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from firstbad.action.context import ActionContext
from firstbad.action.marker import Record, digest
from firstbad.action.plan import Plan, Thread
from firstbad.errors import FirstbadError
from firstbad.github.errors import ApiError
from firstbad.report.messages import action_log as log
from firstbad.report.messages import action_posts as posts


def asked_by(action: ActionContext, login: str, thread: Thread, make_plan: Callable[[], Plan]) -> Plan:
    """Whoever may ask gets an answer, if only the reason why there is no search."""
    try:
        level = action.api.permission(login)
    except ApiError as error:
        return Plan(log.UNKNOWN_PERMISSION.format(login=login, error=error))
    if level not in ("admin", "write"):  # Everyone may read a public repository, and triage may set labels.
        return Plan(log.NO_PERMISSION.format(login=login))
    if thread.comment and action.inputs.phase in ("all", "plan") and not action.inputs.options.dry_run:
        with suppress(ApiError):  # The plan phase may only read, and a reaction is no answer.
            action.api.react(thread.number, thread.comment, "eyes")
    try:
        plan = make_plan()
    except FirstbadError as error:
        plan = Plan(reply=posts.about(error, posts.NOT_SEARCHED))
    return in_thread(action, thread, plan)


def in_thread(action: ActionContext, thread: Thread, plan: Plan) -> Plan:
    """Each `/bisect` has its own answer. The label and a pull request's own runs keep one up to date."""
    key = f"comment {thread.comment}" if thread.comment else f"pull {digest(action.runner.workflow)}"
    return replace(plan, thread=thread, record=Record("answer", key))
