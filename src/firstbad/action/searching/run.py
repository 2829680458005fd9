"""Runs a whole search, or one job's part of a search that is spread over runners."""

import json
import time
from dataclasses import replace

from firstbad.action.context import ActionContext
from firstbad.action.plan import PlannedSearch
from firstbad.action.searching.base_branch import follow_up, with_own_workflow
from firstbad.action.searching.deadline import deadline
from firstbad.action.searching.isolation import runner_files_closed
from firstbad.action.searching.progress import LogListener, Preview
from firstbad.action.searching.request import prepare
from firstbad.errors import Stopped
from firstbad.hunt import rounds
from firstbad.hunt.engine import hunt, stopped_result
from firstbad.request import Request
from firstbad.result import Result
from firstbad.stopping import stop_no_more


def run_search(action: ActionContext, search: PlannedSearch, preview: Preview | None = None) -> Result:
    try:
        request = _prepare(action, search)
    except Stopped as reason:
        return stopped_result(reason, action.started)
    finally:
        stop_no_more()  # Whoever was told that we are searching gets an answer.

    def run(request: Request, preview: Preview | None = None) -> Result:
        return hunt(request, LogListener(action.console.say, preview), action.stop)

    with runner_files_closed(action.runner, action.folder):
        result = run(request, preview)
        if own := with_own_workflow(action.repo, search, request, result):
            request, result = own, run(own, preview)
        if search.base or search.pull:
            result = follow_up(action.repo, search, request, result, run)
    return replace(result, seconds=round(time.time() - action.started, 3))


def run_part(action: ActionContext, search: PlannedSearch) -> None:
    request, inputs, listener = _prepare(action, search), action.inputs, LogListener(action.console.say)
    with runner_files_closed(action.runner, action.folder):
        if inputs.phase == "probe":
            rounds.probe_commit(request, inputs.commit, listener, action.stop)
        else:
            commits = rounds.next_round(request, inputs.runners, listener, action.stop)
            action.console.output({"commits": json.dumps(commits)})


def _prepare(action: ActionContext, search: PlannedSearch) -> Request:
    request, budget = prepare(action, search), max(deadline(action) - action.started, 0.001)
    return replace(request, options=replace(request.options, budget=budget))
