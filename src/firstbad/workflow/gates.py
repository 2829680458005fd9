"""Recognises the jobs that only sum up other jobs."""

from firstbad.workflow.expressions.template import references
from firstbad.workflow.model import Job
from firstbad.workflow.roles import Role, command_roles, commands

_GATE_ACTIONS = ("alls-green", "workflow-conclusion", "all-green", "allcheckspassed", "merge-gatekeeper")
_TALK = ("echo", "exit", "true", "false", "printf", "fi", "[", "[[", ":")


def sums_up(job: Job) -> bool:
    if any(word in step.action for step in job.steps for word in _GATE_ACTIONS):
        return True
    if not job.needs or job.uses:
        return False
    if any(command_roles(step.run) & {Role.TEST, Role.LINT, Role.BUILD, Role.SETUP} for step in job.steps):
        return False
    if all(
        not step.uses and all(line.split()[0] in _TALK for line in commands(step.run)) for step in job.steps
    ):
        return True
    if not any(step.action == "actions/checkout" for step in job.steps):
        return not any("artifact" in step.action for step in job.steps)
    read = references([step.data for step in job.steps])
    return ("needs",) in read and not any(path[0] == "needs" and "outputs" in path for path in read)
