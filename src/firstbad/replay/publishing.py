"""The last check before a script runs. The plan has read only the bad commit's files, and knows no folders."""

from pathlib import Path

from firstbad.replay.running_job import RunningJob
from firstbad.replay.workspace import read_owned
from firstbad.report.errors.workflows import step_refused
from firstbad.report.messages.plan import Handling
from firstbad.report.reasons.replay import workflow_broken
from firstbad.workflow.plan.bound_step import BoundStep
from firstbad.workflow.plan.decisions import way_round
from firstbad.workflow.plan.publishing import publishing_decision
from firstbad.workflow.steps.as_run import publishing_as_run

PUBLISHING_CHECK = (
    '[ -z "$FIRSTBAD_PUBLISHING" ] || "$FIRSTBAD_PYTHON" -I "$FIRSTBAD_PUBLISHING"'  # In the predicate.
)


def check_publishes_nothing(step: BoundStep, job: RunningJob, script: str, cwd: Path) -> None:
    """Makes the commit untestable: to pass over the step here alone could fail the test, and so blame it."""
    github = step.scope.contexts["github"]
    folders = {"GITHUB_ACTION_PATH": github.get("action_path"), "GITHUB_WORKSPACE": str(job.setup.workspace)}
    if found := publishing_as_run(script, cwd, folders, lambda path: read_owned(path, job.run.user)):
        refusal = step_refused(step.label, publishing_decision(found, Handling.REFUSED, way_round(step)))
        job.setup.history.failed[job.run.sha] = refusal
        raise workflow_broken(refusal)
