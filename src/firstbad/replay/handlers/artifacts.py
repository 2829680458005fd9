"""Stands in for uploads and downloads. Artifacts are built from each commit, and never taken from GitHub."""

import os
import re
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from firstbad.errors import Untestable
from firstbad.replay import transfer
from firstbad.replay.handlers.base import Handler
from firstbad.replay.running_job import RunningJob
from firstbad.report.messages.plan import Decision, Handling, Why
from firstbad.report.reasons.replay import JobSkip
from firstbad.workflow.plan.bound_step import BoundStep, StepResult
from firstbad.workflow.plan.job_plan import JobPlan, PlannedStep
from firstbad.workflow.plan.shell_text import IN_WORKSPACE, word
from firstbad.workflow.steps.actions import is_download, is_upload
from firstbad.workflow.steps.artifacts import is_wanted, uploaded_name, wanted_pattern


class UploadHandler(Handler):
    shell_functions = """\
upload() {
  into=$firstbad_work/artifacts/$1 && mkdir -p "$into" && shift
  for path in "$@"; do
    if [ -d "$path" ]; then cp -R "$path/." "$into"; elif [ -e "$path" ]; then cp "$path" "$into"; fi
  done
}"""

    def matches(self, step: BoundStep) -> bool:
        return is_upload(step.definition)

    def decision(self, step: BoundStep) -> Decision:
        return Decision(Handling.PROVIDED, Why.UPLOAD)

    def run(self, step: BoundStep, job: RunningJob) -> StepResult:
        if artifacts := job.setup.artifacts:
            name = uploaded_name(step.definition, step.inputs)
            folder = artifacts.by_name.get(name) or artifacts.folder / os.urandom(4).hex()
            hidden = step.inputs.get("include-hidden-files", "").lower()
            _transfer(job, "upload", folder, job.setup.workspace, hidden, *_patterns(step))
            if folder.exists():
                artifacts.by_name[name] = folder
        return StepResult()

    def shell_lines(self, planned: PlannedStep, job: JobPlan, hangs: bool, judge: str) -> Iterator[str]:
        step = planned.step
        paths = (re.split(r"\*+", path) for path in _patterns(step) if path[0] != "!")
        globs = " ".join("*".join(part and word(part) for part in parts) for parts in paths)
        yield f"({IN_WORKSPACE} && upload {word(uploaded_name(step.definition, step.inputs))} {globs})"


class DownloadHandler(Handler):
    shell_functions = """\
download() {
  for from in "$firstbad_work"/artifacts/$1; do
    into=$2 && { [ -n "$3" ] || into=$2/${from##*/}; }
    mkdir -p "$into" && cp -R "$from/." "$into" || return
  done
}"""

    def matches(self, step: BoundStep) -> bool:
        return is_download(step.definition)

    def decision(self, step: BoundStep) -> Decision:
        return Decision(Handling.PROVIDED, Why.DOWNLOAD)

    def run(self, step: BoundStep, job: RunningJob) -> StepResult:
        inputs, setup = step.inputs, job.setup
        if setup.artifacts is None:
            return StepResult()
        path = inputs.get("path", "")
        into = Path(setup.env["HOME"], path[2:]) if path.startswith("~") else setup.workspace / path
        found = {name: folder for name, folder in setup.artifacts.by_name.items() if is_wanted(name, inputs)}
        try:
            if inputs.get("name") and not found:
                raise JobSkip.NO_ARTIFACT.reason(name=inputs["name"])
            for name, folder in found.items():
                _transfer(job, "download", folder, into if _merges(inputs) else into / name)
        except Untestable:
            if step.may_fail or step.replaced:
                return StepResult("failure")
            raise
        return StepResult(outputs={"download-path": str(into)})

    def shell_lines(self, planned: PlannedStep, job: JobPlan, hangs: bool, judge: str) -> Iterator[str]:
        inputs = planned.step.inputs
        words = map(word, (wanted_pattern(inputs), inputs.get("path") or ".", "together" * _merges(inputs)))
        yield f"({IN_WORKSPACE} && download {' '.join(words)}){'' if planned.step.replaced else ' || exit 125'}"


def _patterns(step: BoundStep) -> list[str]:
    lines = map(str.strip, step.inputs.get("path", "").splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def _merges(inputs: Mapping[str, str]) -> bool:
    return bool(inputs.get("name")) or inputs.get("merge-multiple", "").lower() == "true"


def _transfer(job: RunningJob, direction: str, *arguments: str | Path) -> None:
    argv = [sys.executable, "-IS", transfer.__file__, direction, *map(str, arguments)]
    ended = job.run.execute(argv, env={**job.run.env, "HOME": job.setup.env.get("HOME", "")})
    if ended.code != 0:
        raise JobSkip.TRANSFER_FAILED.reason(direction=direction, output=ended.output.strip()[-200:])
