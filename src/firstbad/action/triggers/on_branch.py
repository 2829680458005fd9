"""Events about a branch: a run has ended, or we are part of a failing run, or were sent to look for one."""

from dataclasses import replace

from firstbad.action.context import ActionContext
from firstbad.action.plan import Plan
from firstbad.action.triggers import benchmark, breakage, find_failure, own_run, searches
from firstbad.action.triggers.slash_command import Command
from firstbad.github.errors import Outage
from firstbad.github.types import WorkflowRun
from firstbad.report.messages import action_log as log


def plan_ended_run(action: ActionContext) -> Plan:
    inputs, runner = action.inputs, action.runner
    with runner.reading_event() as event:
        path = (event.get("workflow") or {}).get("path")
        run = WorkflowRun.read({"path": path, **event["workflow_run"]}, runner.own_repository)
    run = replace(run, path=run.path or inputs.workflow)
    if not (run.passed or run.failed or run.cancelled):
        return Plan(log.inconclusive_run(run.conclusion))
    if run.fork or run.event not in ("push", "schedule"):
        return Plan(log.NOT_OWN_PUSH)
    if not action.watches(run.branch):
        return Plan(log.OTHER_BRANCH.format(branch=run.branch))
    if inputs.workflow not in ("", run.path):
        return Plan(log.OTHER_WORKFLOW.format(workflow=inputs.workflow))
    if run.passed:
        return breakage.plan_green(action, run)
    red = find_failure.of_run(action, run, inputs.job)
    if red.check is None or run.attempt > 1:  # Any other run stands for the older ones that waited.
        red = find_failure.displaced_by(action, run) or red
    return breakage.plan_red(action, red)


def plan_push(action: ActionContext) -> Plan:
    branch = action.runner.branch or str(action.runner.event.get("ref") or "").removeprefix("refs/heads/")
    return _plan(action, branch) if action.watches(branch) else Plan(log.OTHER_BRANCH.format(branch=branch))


def plan_branch(action: ActionContext) -> Plan:
    return _plan(action, action.runner.branch or action.default_branch)


def _plan(action: ActionContext, branch: str) -> Plan:
    inputs, options, event = action.inputs, action.inputs.options, action.runner.event_name
    tip = action.runner.sha or branch
    told = inputs.command or ((options.bad or options.good) and event != "push")
    if not options.bad:
        if options.measures:
            return benchmark.plan_night(
                action, branch, searches.at_commit(action, searches.resolve(action, tip))
            )
        if red := own_run.failure_in(action, action.runner.sha or searches.resolve(action, tip), branch):
            return breakage.plan_red(action, red)
        try:
            red = None if event == "push" else find_failure.on_branch(action, branch, needed=not told)
        except Outage as error:  # Only running the test job can tell.
            action.console.warn(str(error))
            return breakage.plan_check(
                action, searches.at_commit(action, searches.resolve(action, tip)), branch
            )
        if red:
            if event == "schedule":
                return breakage.plan_red(action, red)
            return breakage.plan_check(action, red.search(searches.good_input(action)), branch)
    if not (told or (event == "push" and not action.own_jobs)):
        return Plan(log.NO_FAILURE_ON_BRANCH.format(branch=branch))
    return breakage.plan_check(
        action, searches.on_branch(action, branch, Command(bad=options.bad or tip)), branch
    )
