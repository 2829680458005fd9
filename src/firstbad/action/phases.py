"""The action's work in one job, or split so that the job which runs tested code can write nothing."""

import json
import os
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from firstbad.action.context import ActionContext
from firstbad.action.marker import is_full_id
from firstbad.action.outputs import store_result
from firstbad.action.plan import Plan, PlannedSearch
from firstbad.action.posting.poster import Poster
from firstbad.action.posting.verify import checked_result
from firstbad.action.searching import forks
from firstbad.action.searching.isolation import host_path
from firstbad.action.searching.request import prepare
from firstbad.action.searching.run import run_part, run_search
from firstbad.action.triggers.events import plan_event
from firstbad.errors import FirstbadError
from firstbad.folders import write_atomically
from firstbad.hunt.dry_run import plan_lines
from firstbad.hunt.runs.output import claim
from firstbad.hunt.storing import RESULT_FILE
from firstbad.model import Status
from firstbad.report.errors import action as errors
from firstbad.report.messages import action_posts as posts
from firstbad.result import Result
from firstbad.text import decode

PLAN_FILE = "plan.txt"


def run_phase(action: ActionContext) -> None:
    phase, plan = action.inputs.phase, _get_plan(action)
    if plan.reason:
        action.console.say(plan.reason)
    if plan.search and phase == "all" and not action.inputs.options.dry_run:
        claim(action.out)  # A refusal is stored there too.
    if action.inputs.options.dry_run:
        _dry_run(action, plan)
    elif phase == "plan":
        _pass_on(action, plan)
    elif phase in ("all", "report"):
        _report(action, plan)
    elif plan.search and phase == "bisect":
        _bisect(action, plan, plan.search)
    elif plan.search:
        _fan_out(action, plan, plan.search)


def _get_plan(action: ActionContext) -> Plan:
    """Later phases take the `plan` input; else the plan left in `out`, or a new one from the same event.

    The report phase never reads one from `out`, where tested code could have put it.
    """
    if action.inputs.phase in ("all", "plan"):
        return replace(plan_event(action), planned_in=action.runner.job)
    if action.inputs.plan:
        return Plan.decode(action.inputs.plan)
    left = action.inputs.phase != "report" and _left_plan(action.out / PLAN_FILE)
    return Plan.decode(left[2]) if left and left[1] == action.runner.run_key else plan_event(action)


def _left_plan(path: Path) -> re.Match[str] | None:
    with suppress(OSError):
        return re.fullmatch(r"([0-9a-f]{8}) (v\d+\.\S+)\s*", decode(path.read_bytes()))
    return None


def _dry_run(action: ActionContext, plan: Plan) -> None:
    lines = plan_lines(prepare(action, plan.search)) if plan.search else []
    for line in lines:
        action.console.say(line)
    action.console.output({"plan": "", "search": "false"})
    action.console.summarise(posts.Notice(posts.DRY_RUN, (plan.reason,), "\n".join(lines)).render())


def _pass_on(action: ActionContext, plan: Plan) -> None:
    text, path = plan.encode(), action.out / PLAN_FILE
    search, fork = json.dumps(plan.search is not None), json.dumps(bool(plan.search and plan.search.fork))
    action.console.output({"plan": "" if plan.empty else text, "search": search, "fork": fork})
    if _left_plan(path) or not os.path.lexists(path):  # `out` may hold someone else's file of that name.
        with suppress(OSError):  # It is only for a later phase that is not given the output.
            action.out.mkdir(parents=True, exist_ok=True)
            write_atomically(path, f"{action.runner.run_key} {text}\n".encode())
    Poster(action, plan).announce()


def _report(action: ActionContext, plan: Plan) -> None:
    """In the phase `all`, this job also searches."""
    searches = action.inputs.phase == "all"
    if searches and (refusal := forks.refusal(action, plan)):
        plan = replace(plan, search=None, reply=refusal)
    poster = Poster(action, plan)
    try:
        poster.revise(plan.revisions)
        if plan.reply:
            poster.reply(plan.reply)
        elif plan.search:
            if searches:
                poster.announce()
                result = run_search(action, plan.search, poster.preview)
            else:
                action.fetch_ends(plan.search)
                result = checked_result(action.out / RESULT_FILE, action.repo, plan.search)
            store_result(action, result)
            poster.deliver(result)
        elif plan.record and plan.record.kind == "baseline":
            poster.record_baseline()
    except FirstbadError as error:
        if plan.thread:  # Nobody is left looking at "searching".
            poster.reply(posts.about(error, posts.SEARCH_FAILED))
        raise
    finally:
        poster.finish()


def _bisect(action: ActionContext, plan: Plan, search: PlannedSearch) -> None:
    if refusal := forks.refusal(action, plan):
        result = Result(Status.UNSUPPORTED, refusal.summary, refusal.sentences)
    else:
        try:
            result = run_search(action, search)
        except FirstbadError as error:  # The report phase passes it on.
            store_result(action, Result(Status.UNSUPPORTED, error.cause, error.next_steps))
            raise
    store_result(action, result)


def _fan_out(action: ActionContext, plan: Plan, search: PlannedSearch) -> None:
    action.console.output({"commits": "[]", "out": host_path(action.runner, action.out)})
    if action.inputs.phase == "probe" and not is_full_id(action.inputs.commit):
        raise errors.no_commit_to_probe()
    if not forks.refusal(action, plan):  # The bisect phase says why not.
        run_part(action, search)
