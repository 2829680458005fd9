"""Events about a pull request: the label, its own run, and its turn in the merge queue."""

import re
from dataclasses import replace

from firstbad.action.context import ActionContext
from firstbad.action.marker import Record, digest
from firstbad.action.plan import Plan, Thread
from firstbad.action.triggers import answer, own_run, searches
from firstbad.github.types import Pull, login
from firstbad.report.messages import action_log as log


def plan_pull(action: ActionContext) -> Plan:
    inputs, runner = action.inputs, action.runner
    with runner.reading_event() as event:
        pull = Pull.read({"number": event.get("number"), **event["pull_request"]}, runner.own_repository)
        labelled = event.get("action") == "labeled"
        label, sender = (event["label"]["name"], login(event, "sender")) if labelled else ("", "")
        if labelled and label.casefold() != inputs.label.casefold():
            return Plan(log.OTHER_LABEL.format(label=inputs.label))
    thread = Thread(pull.number, True, label=label)
    if labelled:
        return answer.asked_by(action, sender, thread, lambda: Plan(search=searches.in_pull(action, pull)))
    if runner.event_name != "pull_request":
        return Plan(log.ONLY_THE_LABEL)
    red = own_run.failure_in(action, pull.head, pull.head_branch, pull.number, pull.base_branch)
    if red is None and action.own_jobs and not inputs.command:
        return Plan(log.NO_FAILURE_IN_RUN)
    search = searches.in_pull(action, pull, red=red)
    return answer.in_thread(action, thread, Plan(search=search, only_if_bad=red is None))


def plan_merge_group(action: ActionContext) -> Plan:
    with action.runner.reading_event() as event:
        group = event["merge_group"]
        queued = re.search(r"/pr-(\d+)-[0-9a-f]+$", group.get("head_ref") or "")
        head, base, pull = group["head_sha"], group["base_sha"], int(queued[1]) if queued else 0
    red = own_run.failure_in(action, head, action.runner.branch)
    if red is None and action.own_jobs and not (action.inputs.command or action.inputs.workflow):
        return Plan(log.NO_FAILURE_IN_RUN)
    action.fetch(head)
    # No fork's code: what is in the queue was approved by someone who may write, wherever it came from.
    search = replace(red.search(base) if red else searches.at_commit(action, head), good=base, pull=pull)
    plan = Plan(search=search, record=Record("answer", digest(head)), only_if_bad=red is None)
    return answer.in_thread(action, Thread(pull, True), plan) if pull else plan
