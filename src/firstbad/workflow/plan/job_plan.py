"""Goes through one job without running it, and records what a replay would do."""

import re
from dataclasses import dataclass, replace

from firstbad.errors import FirstbadError
from firstbad.report.messages.plan import Decision, Handling, Why
from firstbad.workflow.expressions.pending import Pending, pending
from firstbad.workflow.expressions.template import fill_pieces
from firstbad.workflow.jobs.legs import Leg
from firstbad.workflow.plan.bound_step import BoundStep, StepResult
from firstbad.workflow.plan.decisions import Offer, decide, not_run
from firstbad.workflow.plan.step_loop import JobState, StepLoop
from firstbad.workflow.steps.actions import (
    AllChanged,
    is_change_filter,
    is_checkout,
    is_download,
    moves_files,
)
from firstbad.workflow.steps.checkouts import Checkout, action_folder, main_checkout, read_checkout
from firstbad.workflow.steps.ranges import StepRange
from firstbad.workflow.steps.shells import default_shell, shell_for
from firstbad.workflow.syntax.model import ActionDefinition, load_action
from firstbad.workflow.syntax.remote import RemoteFiles

TREE = pending("FIRSTBAD_TREE")
_ACTIONS = pending("FIRSTBAD_ACTIONS")


@dataclass(frozen=True)
class PlannedStep:
    step: BoundStep
    decision: Decision
    output_prefix: str  # Of the variables that the script keeps the step's outputs in.

    @property
    def happens(self) -> bool:
        return self.decision.handling in (Handling.REPLAYED, Handling.PROVIDED)


class JobPlan(StepLoop):
    def __init__(self, leg: Leg, step_range: StepRange, offer: Offer) -> None:
        super().__init__(leg, step_range, JobState({}))
        self._offer = offer
        self.planned: list[PlannedStep] = []
        self.action_files: list[str] = []
        self.fetched: list[ActionDefinition] = []
        self.error: FirstbadError | None = None
        try:
            self.state.env.update(leg.env)
            self.install()
            self.test(self.first_test)
        except FirstbadError as error:
            self.error = error

    @property
    def steps(self) -> list[BoundStep]:
        """Those that are replayed or provided."""
        return [each.step for each in self.planned if each.happens]

    @property
    def downloads(self) -> list[BoundStep]:
        return [step for step in self.steps if is_download(step.definition)]

    @property
    def checkouts(self) -> list[Checkout]:
        return [read_checkout(step.inputs, step.scope) for step in self.steps if is_checkout(step.definition)]

    @property
    def checkout(self) -> Checkout:
        return main_checkout(self.checkouts)

    def read_action(self, step: BoundStep) -> ActionDefinition | None:
        folder = action_folder(step.definition.uses, self.checkout.path)
        if folder is None:
            return None
        action = load_action(folder, self.leg.workflow.read)
        return action and replace(action, folder=f"{TREE}/{folder}")

    def action_folder(self, source: RemoteFiles) -> str:
        return f"{_ACTIONS}/{source.commit}"

    def will_run(self, step: BoundStep) -> bool:
        try:
            return step.condition_is_pending or step.runs
        except FirstbadError:  # `run_step` refuses it.
            return False

    def offer(self, step: BoundStep) -> Decision | None:
        return self._offer(step)

    def run_step(self, step: BoundStep) -> StepResult:
        if step.action and step.action.source:
            self.fetched.append(step.action)
        elif step.action and step.action.path:
            programs = filter(None, map(step.action.setting, ("main", "post", "image")))
            self.action_files += [step.action.path, *map(step.action.beside, programs)]
        if step.is_composite:
            return self.run_composite(step)
        try:
            decision = decide(step, self._offer) if step.condition_is_pending or step.runs else not_run(step)
            _evaluate_early(step, decision.handling)
        except FirstbadError as error:
            decision = Decision(Handling.REFUSED, Why.ERROR, error)
        planned = PlannedStep(step, decision, f"STEP{len(self.planned) + 1}_")
        self.planned.append(planned)
        return _expected_result(step, planned.output_prefix) if planned.happens else StepResult("skipped")


def _evaluate_early(step: BoundStep, handling: Handling) -> object:
    """Evaluates all that the step needs, so that a fault shows in the plan."""
    if handling is Handling.REPLAYED:
        shell = shell_for(step.setting("shell"), default_shell("Linux"))
        settings = step.setting("working-directory"), step.timeout, [link.may_fail for link in step.chain]
        return fill_pieces(step.script, step.scope), shell, settings, step.action and step.action_inputs
    return handling is Handling.PROVIDED and moves_files(step.definition) and step.inputs


def _expected_result(step: BoundStep, prefix: str) -> StepResult:
    if is_change_filter(step.definition):
        return StepResult(outputs=AllChanged())
    if "cache" in step.definition.action and not step.action:
        return StepResult(outputs={"cache-hit": "false"})
    written = re.findall(r"(\w+)(?:=|<<)", step.script) if "GITHUB_ENV" in step.script else []
    outcome = pending(f"{prefix}_OUTCOME") if step.script or step.action else "success"
    return StepResult(outcome, Pending(prefix), {name: pending(name) for name in written})
