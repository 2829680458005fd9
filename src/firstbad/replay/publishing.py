"""The last check before a script runs. The plan has read only the bad commit's files, and knows no folders."""

import os
import re
from pathlib import Path

from firstbad.replay.running_job import RunningJob
from firstbad.replay.workspace import read_owned
from firstbad.report.errors.workflows import step_refused
from firstbad.report.messages.plan import Handling
from firstbad.report.reasons.replay import workflow_broken
from firstbad.workflow.plan.bound_step import BoundStep
from firstbad.workflow.plan.decisions import way_round
from firstbad.workflow.plan.publishing import publishing_decision
from firstbad.workflow.steps.publishing import publishing
from firstbad.workflow.syntax.model import StepDefinition


def check_publishes_nothing(step: BoundStep, job: RunningJob, script: str, cwd: Path) -> None:
    """Makes the commit untestable: to pass over the step here alone could fail the test, and so blame it."""
    github = step.scope.contexts["github"]
    folders = {
        f"GITHUB_{key.upper()}": github[key] for key in ("action_path", "workspace") if github.get(key)
    }
    for name, folder in folders.items():
        written = rf"\$\{{{name}\}}|\${name}\b|{re.escape(folder)}(?![\w.-])"
        script = f"./{_relative(folder, cwd)}".join(re.split(rf'"(?:{written})"|{written}', script))
    top = Path(os.path.commonpath([job.setup.workspace, *folders.values()]))
    as_run = StepDefinition(
        {"run": script, "working-directory": _relative(cwd, top)},
        lambda path: read_owned(top / path, job.run.user),
    )
    if found := publishing(as_run):
        refusal = step_refused(step.label, publishing_decision(found, Handling.REFUSED, way_round(step)))
        job.setup.history.failed[job.run.sha] = refusal
        raise workflow_broken(refusal)


def _relative(path: str | Path, start: Path) -> str:
    try:
        return Path(os.path.relpath(path, start)).as_posix()
    except ValueError:  # They are on different drives.
        return str(path)
