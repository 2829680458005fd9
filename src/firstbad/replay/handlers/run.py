"""`run:` steps."""

import os
import re
import shutil
from collections.abc import Iterator

from firstbad.replay.handlers.base import Handler
from firstbad.replay.running_job import RunningJob
from firstbad.report.errors.workflows import JobRefusal
from firstbad.report.reasons.replay import JobSkip
from firstbad.sandbox.interfaces import Launch
from firstbad.sandbox.shell import posix_shell
from firstbad.workflow.expressions.template import fill_pieces
from firstbad.workflow.expressions.values import holds_untrusted
from firstbad.workflow.plan.bound_step import BoundStep, OnFailure, StepResult
from firstbad.workflow.plan.job_plan import TREE, JobPlan, PlannedStep
from firstbad.workflow.plan.shell_text import IN_WORKSPACE, exports, word
from firstbad.workflow.steps.ranges import StepStage
from firstbad.workflow.steps.shells import Shell, default_shell, shell_for, splice

_READS_EVENT = re.compile(r"GITHUB_(?:EVENT_PATH|(?:HEAD_|BASE_)?REF|ACTOR)")


class RunHandler(Handler):
    shell_functions = """\
within() { if command -v timeout > /dev/null; then timeout "$@"; else shift; "$@"; fi; }
# Takes in what a step wrote to GITHUB_PATH, GITHUB_ENV and GITHUB_OUTPUT.
carry_over() {
  set -- "$1" "$firstbad_work/path" "$firstbad_work/env" "$firstbad_work/output"
  touch "$2" "$3" "$4"
  while IFS= read -r line || [ -n "$line" ]; do [ -z "$line" ] || PATH="$line:$PATH"; done < "$2"
  take_in "" < "$3"
  take_in "$1" < "$4"
  rm -f "$2" "$3" "$4"
}
take_in() {
  while IFS= read -r line || [ -n "$line" ]; do
    name=${line%%=*} value=${line#*=}
    case $name in *'<<'*)
      name=${line%%<<*} end=${line#*<<}
      value=$(while IFS= read -r line && [ "$line" != "$end" ]; do printf '%s\\n' "$line"; done) ;;
    esac
    [ -z "$1" ] || name=$1$(printf %s "$name" | tr a-z- A-Z_)
    case $name in '' | [0-9]* | *[!A-Za-z0-9_]*) ;; *) export "$name=$value" ;; esac
  done
}"""

    def matches(self, step: BoundStep) -> bool:
        return not step.definition.uses

    def run(self, step: BoundStep, job: RunningJob) -> StepResult:
        env = job.environment(step)
        shell = _shell(step, job.setup.in_container, env["PATH"])
        pieces = fill_pieces(step.script, step.scope)
        script, carried = splice(pieces, shell.is_posix)
        if not step.definition.given and not job.setup.in_container:
            job.setup.toolchains.check_script(script, step.label)
        folder = step.setting("working-directory")
        cwd = job.run.tree if step.is_given_setup else job.setup.workspace / folder
        if not cwd.is_dir():
            raise JobSkip.NO_FOLDER.reason(folder=folder, step=step.label)
        untrusted = holds_untrusted([pieces, step.env]) or bool(_READS_EVENT.search(script))
        files = job.step_files()
        launch = job.prepared(step, Launch(script if shell.is_posix else "", env | carried | files.env, cwd))
        script = launch.script or script
        file = files.folder / f"step{shell.suffix}"
        file.write_bytes(shell.file_text(script).encode(errors="surrogateescape"))
        job.run.note("$ " + script.strip().replace("\n", "\n  "))
        argv = shell.argv(file.as_posix())
        if os.name == "nt" and argv[0] in ("bash", "sh"):  # The one on PATH may be WSL's.
            argv[0] = posix_shell()
        return job.execute(step, argv, launch, files, untrusted)

    def shell_lines(self, planned: PlannedStep, job: JobPlan, hangs: bool, judge: str) -> Iterator[str]:
        step = planned.step
        if not step.script:
            return
        shell = shell_for(step.setting("shell"), default_shell("Linux"))
        script, carried = splice(fill_pieces(step.script, step.scope), shell.is_posix)
        end = "END_OF_STEP"
        while end in script:
            end += "_"
        file = f'"$firstbad_work/{planned.output_prefix.lower()}script{shell.suffix}"'
        yield f"cat > {file} <<'{end}'\n{shell.file_text(script)}{end}"
        argv = " ".join(file.join(map(word, each.split("{0}"))).replace("''", "") for each in shell.words)
        if judge and step.on_failure is OnFailure.VERDICT and not step.in_background:
            argv = f"{judge} {file if shell.is_posix else word('')} {argv}"
        limit = f"within {step.timeout:g} " if step.timeout else ""
        folder = TREE if step.is_given_setup else step.setting("working-directory")
        enter = f"{IN_WORKSPACE} && cd {word(folder)}" if folder else IN_WORKSPACE
        action_path = step.scope.contexts["github"].get("action_path")
        variables = step.own_env | carried | ({"GITHUB_ACTION_PATH": action_path} if action_path else {})
        run = "; ".join([*exports(variables), f"{enter} || exit 125", limit + argv])
        yield f"({run}) &" if step.in_background else f"({run}){_on_failure(planned, hangs)}"
        if step.stage is not StepStage.TEST:
            yield f"carry_over {planned.output_prefix}"


def _shell(step: BoundStep, in_container: bool, path: str) -> Shell:
    system = "Linux" if in_container or step.definition.given else step.scope.contexts["runner"]["os"]
    has_bash = not in_container and (os.name == "nt" or bool(shutil.which("bash", path=path)))
    shell = shell_for(step.setting("shell"), default_shell(system, has_bash))
    if shell.suffix in (".ps1", ".cmd") and not (in_container or shutil.which(shell.words[0], path=path)):
        raise JobRefusal.MISSING_SHELL.error(step=step.label, program=shell.program)
    return shell


def _on_failure(planned: PlannedStep, hangs: bool) -> str:
    step, outcome = planned.step, f"export {planned.output_prefix}_OUTCOME"
    timed_out = "[ $code != 124 ] || code=125; " if step.timeout and not hangs else ""
    failed = {
        OnFailure.VERDICT: f'{{ code=$?; {timed_out}exit "${{suspect:-$code}}"; }}',
        OnFailure.TRUST_ONLY_A_PASS: f"{outcome}=failure suspect=125",
        OnFailure.UNTESTABLE: "exit 125",
    }.get(step.on_failure, f"{outcome}=failure")
    return f" && {outcome}=success || {failed}" if step.definition.id else f" || {failed}"
