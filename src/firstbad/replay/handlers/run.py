"""`run:` steps."""

import os
import re
import shutil
from collections.abc import Iterator

from firstbad.replay.handlers import script_steps
from firstbad.replay.handlers.base import Handler
from firstbad.replay.publishing import PUBLISHING_CHECK, check_publishes_nothing
from firstbad.replay.running_job import RunningJob
from firstbad.replay.uploaders import shell_without_uploaders, without_uploaders
from firstbad.report.errors.workflows import JobRefusal
from firstbad.report.reasons.replay import JobSkip
from firstbad.sandbox.interfaces import Launch
from firstbad.sandbox.shell import posix_shell
from firstbad.workflow.expressions.template import fill_pieces
from firstbad.workflow.expressions.values import holds_untrusted
from firstbad.workflow.plan.bound_step import BoundStep, StepResult
from firstbad.workflow.plan.job_plan import TREE, JobPlan, PlannedStep
from firstbad.workflow.plan.shell_text import IN_WORKSPACE, exports, word
from firstbad.workflow.steps.called_files import may_call_files
from firstbad.workflow.steps.names import with_known_values
from firstbad.workflow.steps.ranges import StepStage
from firstbad.workflow.steps.shells import Shell, default_shell, shell_for, splice

_READS_EVENT = re.compile(r"GITHUB_(?:EVENT_PATH|(?:HEAD_|BASE_)?REF|ACTOR)")
_PRINTS_COMMAND = re.compile(r"::(?:set-output|set-env|add-path)")


class RunHandler(Handler):
    shell_functions = script_steps.FUNCTIONS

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
        if not step.definition.given:
            check_publishes_nothing(step, job, script, cwd)
        untrusted = holds_untrusted([pieces, step.env]) or bool(_READS_EVENT.search(script))
        files = job.step_files()
        if not step.definition.given:
            definition = with_known_values(step.definition, step.outer)
            carried = carried | without_uploaders(definition, env, files.folder / "uploaders")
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
        if judge and step.decides:
            argv = f"{judge} {file if shell.is_posix else word('')} {argv}"
        limit = f"within {step.timeout:g} " if step.timeout else ""
        folder = TREE if step.is_given_setup else step.setting("working-directory")
        enter = f"{IN_WORKSPACE} && cd {word(folder)}" if folder else IN_WORKSPACE
        variables = script_steps.own_variables(step) | carried
        if may_call_files(script) and not step.definition.given:
            lines = [*exports(variables), f"{enter} 2>/dev/null || exit 0", f"{PUBLISHING_CHECK} {file}"]
            yield f"({'; '.join(lines)}) || exit 125"
        stops: list[str] = []
        if not step.definition.given:
            made, stops = shell_without_uploaders(with_known_values(step.definition, step.outer))
            yield from made
        run = "; ".join([*exports(variables), *stops, f"{enter} || exit 125", limit + argv])
        if step.in_background:
            yield f"({run}) &"
        else:
            prints_commands = _PRINTS_COMMAND.search(script)
            run = script_steps.reading_commands(f"({run})", planned) if prints_commands else f"({run})"
            yield run + script_steps.on_failure(planned, hangs)
        if step.stage is not StepStage.TEST:
            yield f"carry_over {planned.output_prefix}"


def _shell(step: BoundStep, in_container: bool, path: str) -> Shell:
    system = "Linux" if in_container or step.definition.given else step.scope.contexts["runner"]["os"]
    has_bash = not in_container and (os.name == "nt" or bool(shutil.which("bash", path=path)))
    shell = shell_for(step.setting("shell"), default_shell(system, has_bash))
    if shell.suffix in (".ps1", ".cmd") and not (in_container or shutil.which(shell.words[0], path=path)):
        raise JobRefusal.MISSING_SHELL.error(step=step.label, program=shell.program)
    return shell
