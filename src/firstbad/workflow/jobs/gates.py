"""Recognises the jobs that only sum up other jobs."""

import re

from firstbad.workflow.expressions.template import references
from firstbad.workflow.expressions.values import to_text
from firstbad.workflow.steps.command_roles import command_roles
from firstbad.workflow.steps.commands import commands
from firstbad.workflow.steps.roles import Role
from firstbad.workflow.syntax.model import Job

_GATE_ACTIONS = ("alls-green", "workflow-conclusion", "all-green", "allcheckspassed", "merge-gatekeeper")
_TRIVIAL = ("echo", "exit", "true", "false", "printf", "fi", "[", "[[", ":")


def is_gate(job: Job) -> bool:
    if any(word in step.action for step in job.steps for word in _GATE_ACTIONS):
        return True
    works = {Role.TEST, Role.LINT, Role.BUILD, Role.SETUP}
    if not job.needs or job.uses or "strategy" in job.data:
        return False
    if any(
        command_roles(step.run) & works or step.is_local or "artifact" in step.action for step in job.steps
    ):
        return False
    read = references([step.data for step in job.steps])
    reads_outputs = any(path[0] == "needs" and "outputs" in path for path in read)
    if all(
        not step.uses and all(line.split()[0] in _TRIVIAL for line in commands(step.run))
        for step in job.steps
    ):
        return not reads_outputs
    # A job that does not run after a failure is skipped, so it cannot be red for another's sake.
    outlasts_failure = bool(re.search(r"always\(|cancelled\(|failure\(", to_text(job.data.get("if"))))
    checks_out = any("checkout" in step.action for step in job.steps)
    return outlasts_failure and (not checks_out or (("needs",) in read and not reads_outputs))
