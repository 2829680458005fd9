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
from firstbad.hunt import rounds
from firstbad.hunt.engine import hunt
from firstbad.request import Request
from firstbad.result import Result


def run_search(action: ActionContext, search: PlannedSearch, preview: Preview | None = None) -> Result:
    request, end = prepare(action, search), deadline(action)

    def run(request: Request, preview: Preview | None = None) -> Result:
        return hunt(_until(end, request), LogListener(action.console.say, preview), action.stop)

    with runner_files_closed(action.runner, action.folder):
        result = run(request, preview)
        if own := with_own_workflow(action.repo, search, request, result):
            request, result = own, run(own, preview)
        return follow_up(action.repo, search, request, result, run) if search.base or search.pull else result


def run_part(action: ActionContext, search: PlannedSearch) -> None:
    request, end = prepare(action, search), deadline(action)
    request, inputs, listener = _until(end, request), action.inputs, LogListener(action.console.say)
    with runner_files_closed(action.runner, action.folder):
        if inputs.phase == "probe":
            rounds.probe_commit(request, inputs.commit, listener, action.stop)
        else:
            commits = rounds.next_round(request, inputs.runners, listener, action.stop)
            action.console.output({"commits": json.dumps(commits)})


def _until(end: float, request: Request) -> Request:
    return replace(request, options=replace(request.options, budget=max(end - time.time(), 0.001)))
