"""JavaScript actions."""

import contextlib
import os
import re
import shutil
from pathlib import Path

from firstbad.errors import Untestable
from firstbad.replay.handlers.program_action import ProgramActionHandler, assignment_words, input_variables
from firstbad.replay.running_job import RunningJob, StepFiles
from firstbad.report.errors.other_actions import ActionFault, no_node
from firstbad.report.messages.plan import Decision
from firstbad.report.reasons.replay import workflow_broken
from firstbad.sandbox.interfaces import Exit, Launch
from firstbad.workflow.plan.bound_step import BoundStep
from firstbad.workflow.plan.decisions import broken_action
from firstbad.workflow.plan.job_plan import PlannedStep
from firstbad.workflow.plan.shell_text import word

_OLDEST_NODE = 20  # The runner starts actions for older ones with this too.
_NEWEST_NODE = 24  # That the runner has for actions.


class NodeHandler(ProgramActionHandler):
    settings = {"pre": "pre", "main": "main", "post": "post"}  # noqa: RUF012

    def matches(self, step: BoundStep) -> bool:
        return step.action is not None and bool(re.fullmatch(r"node\d{1,3}", step.action.using))

    def decision(self, step: BoundStep) -> Decision:
        action, uses = step.action, step.definition.uses
        assert action
        if not self.program(step, "main"):
            return broken_action(step, ActionFault.NO_SETTING.error(uses=uses, key="main"))
        # An earlier step may build a local action's files.
        for name in filter(None, (self.program(step, phase) for phase in self.settings)):
            if action.source and action.source.read(action.beside(name)) is None:
                return broken_action(step, ActionFault.NO_PROGRAM.error(uses=uses, file=name))
        return super().decision(step)

    def start(self, step: BoundStep, job: RunningJob, phase: str, launch: Launch, files: StepFiles) -> Exit:
        assert step.action
        name = self.program(step, phase)
        program = Path(step.action.folder, name)
        if not any(os.path.exists(f"{program}{ending}") for ending in ("", ".js")):
            raise workflow_broken(ActionFault.NO_PROGRAM.error(uses=step.definition.uses, file=name))
        return job.start(step, [_node(step, job), str(program)], launch, files)

    def shell_command(self, planned: PlannedStep, phase: str, judge: str) -> str:
        step = planned.step
        assert step.action
        program = word(f"{step.action.folder}/{self.program(step, phase)}")
        words = " ".join(["env", *assignment_words(input_variables(step)), '"$firstbad_node"', program])
        return f'[ -n "$firstbad_node" ] || exit 125; {judge}{words}'


def _node(step: BoundStep, job: RunningJob) -> str:
    """The runner has a Node of its own for actions, whichever one the job puts on PATH."""
    assert step.action
    setup, wanted = job.setup, max(int(step.action.using[4:]), _OLDEST_NODE)
    if wanted not in job.nodes:
        path = setup.env.get("PATH", "")
        if (wanted, setup.in_container) not in setup.history.missing_nodes:
            with contextlib.suppress(Untestable):
                # Not the newest: it may have dropped what an old bundle calls.
                inputs = {"node-version": f">={wanted} <{max(wanted, _NEWEST_NODE) + 1}"}
                given = setup.toolchains.provide(
                    job.run, "actions/setup-node", inputs, setup.env, setup.workspace
                )
                path = os.pathsep.join(given.path)
            if path == setup.env.get("PATH", ""):  # Most bundles run on an older one as well.
                setup.history.missing_nodes.add((wanted, setup.in_container))
        found = shutil.which("node", path=path)
        if not (found or setup.in_container):
            raise no_node(step.label, step.definition.uses)
        job.nodes[wanted] = found or "node"
    return job.nodes[wanted]
