"""Turns a trigger into a plan. This only reads: from the API, and from the private clone."""

import contextlib
from dataclasses import replace

from firstbad.action import breakage, nightly, subjects
from firstbad.action.command import USAGE, Command, read_command
from firstbad.action.events import Commented, InPull, InQueue, Labelled, Nothing, OnBranch, RunEnded, Trigger
from firstbad.action.plan import Plan, Reply, Search, Thread
from firstbad.action.record import Record, digest
from firstbad.action.red_run import RedRun
from firstbad.action.scene import Scene
from firstbad.errors import FirstbadError
from firstbad.github.connection import ApiError
from firstbad.github.types import Pull, Run


def thread_of(trigger: Trigger) -> Thread | None:
    """Where a person has asked for a search."""
    if isinstance(trigger, Labelled):
        return Thread(trigger.pull.number, True, label=trigger.label)
    if isinstance(trigger, Commented):
        return Thread(trigger.issue.place.issue, trigger.on_pull, comment=trigger.comment)
    return None


def plan_for(scene: Scene, trigger: Trigger) -> Plan:
    match trigger:
        case Nothing(reason):
            return Plan(reason)
        case RunEnded(run):
            return breakage.plan_green(scene, run) if run.conclusion == "success" else _red(scene, run)
        case OnBranch(branch):
            return _on_branch(scene, branch)
        case InPull(pull):
            return _in_pull(scene, pull)
        case InQueue():
            return _in_queue(scene, trigger)
        case Labelled() | Commented():
            return _asked(scene, trigger)


def _red(scene: Scene, run: Run, red: RedRun | None = None) -> Plan:
    red = red or subjects.red_run(scene, run, scene.inputs.job)
    return breakage.plan_red(scene, red, subjects.good_input(scene))


def _on_branch(scene: Scene, branch: str) -> Plan:
    inputs, event = scene.inputs, scene.runner.event_name
    options = inputs.options
    if options.measures and not options.bad:
        search = subjects.at_commit(scene, subjects.own_commit(scene, branch), Command())
        return nightly.plan_night(scene, branch, search)
    asked = bool(options.bad or options.good) and event != "push"
    if not options.bad:
        if red := subjects.own_failure(scene, subjects.own_commit(scene, branch, fetch=False), branch):
            return _red(scene, red.run, red)
        if event != "push" and (
            run := subjects.still_red(scene, branch, needed=not (inputs.command or asked))
        ):
            if event == "schedule":
                return _red(scene, run)
            search = subjects.red_run(scene, run, inputs.job).search(subjects.good_input(scene))
            return Plan(search=search, record=breakage.breakage_record(search, branch))
    if not (inputs.command or asked or (event == "push" and not scene.own_jobs)):
        return Plan(f"Nothing has failed on `{branch}`.")
    search = subjects.on_branch(scene, branch, Command(bad=options.bad or scene.runner.sha or branch))
    return breakage.plan_check(scene, search, branch)


def _in_pull(scene: Scene, pull: Pull) -> Plan:
    red = subjects.own_failure(scene, pull.head, pull.head_branch, pull.number)
    if red is None and scene.own_jobs and not scene.inputs.command:
        return Plan("Nothing has failed in this run.")
    search = subjects.of_pull(scene, pull, Command(), red)
    return _answering(scene, Thread(pull.number, True), Plan(search=search, only_if_bad=red is None))


def _in_queue(scene: Scene, group: InQueue) -> Plan:
    red = subjects.own_failure(scene, group.head, scene.runner.branch)
    if red is None and scene.own_jobs and not (scene.inputs.command or scene.inputs.workflow):
        return Plan("Nothing has failed in this run.")
    scene.clone.require(group.head)
    search = red.search(group.base) if red else subjects.at_commit(scene, group.head, Command())
    # What is in the queue was approved by someone who may write, wherever it came from.
    search = replace(search, good=group.base, pull=group.pull or 0)
    plan = Plan(search=search, record=Record("answer", digest(group.head)), only_if_bad=red is None)
    return _answering(scene, Thread(group.pull, True), plan) if group.pull else plan


def _asked(scene: Scene, trigger: Labelled | Commented) -> Plan:
    """Whoever asked gets an answer, if only the reason why there is no search."""
    try:
        if isinstance(trigger, Labelled):
            plan = Plan(search=subjects.of_pull(scene, trigger.pull, Command()))
        else:
            plan = _commanded(scene, trigger)
    except FirstbadError as error:
        plan = Plan(reply=Reply("Nothing was searched", (error.cause, *error.next_steps)))
    return _answering(scene, thread_of(trigger), plan)


def _commanded(scene: Scene, comment: Commented) -> Plan:
    try:
        command = read_command(comment.arguments)
    except FirstbadError as error:
        return Plan(reply=Reply("Usage", (error.cause, *error.next_steps), USAGE))
    issue = comment.issue
    if not (comment.on_pull or (issue.author and issue.body)):
        with contextlib.suppress(ApiError):
            issue = scene.api.read(issue.place)
    ours = scene.ledger.entry(issue)
    if command.accept:
        return nightly.plan_accept(ours)
    search: Search
    if command.link:
        search = subjects.of_link(scene, command.link, command)
    elif comment.on_pull:
        search = subjects.of_pull(scene, scene.api.pull(comment.issue.place.issue), command)
    elif ours and ours.record.bad:
        search = subjects.repeated(scene, ours.record, command)
    else:
        search = subjects.on_branch(scene, scene.default_branch, command)
    return Plan(search=subjects.as_commanded(scene, search, command))


def _answering(scene: Scene, thread: Thread | None, plan: Plan) -> Plan:
    """Each `/bisect` has its own answer. The label and a pull request's own runs keep one up to date."""
    key = (
        f"comment {thread.comment}" if thread and thread.comment else f"pull {digest(scene.runner.workflow)}"
    )
    return replace(plan, thread=thread, record=Record("answer", key))
