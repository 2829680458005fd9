"""What a replay cannot do for a job: what it refuses, and what it leaves out that may matter."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import takewhile

from firstbad.errors import FirstbadError, Unsupported
from firstbad.replay.resources import JobResources
from firstbad.replay.toolchains.runner_programs import HOST_ONLY
from firstbad.report.errors.steps import no_known_check, only_publishes
from firstbad.report.errors.toolchains import NeedsHost
from firstbad.report.errors.workflows import JobRefusal, step_passed_over, step_refused
from firstbad.report.messages.init import HostNeed
from firstbad.report.messages.plan import Advice, Decision, Handling, Why
from firstbad.workflow.jobs.host_needs import Need, certain_need, has_fewer_versions
from firstbad.workflow.plan.bound_step import BoundStep
from firstbad.workflow.plan.changes import missing_base, only_changes
from firstbad.workflow.plan.credentials import TOKEN, lacking_credential
from firstbad.workflow.plan.decisions import way_round
from firstbad.workflow.plan.fixed_paths import lasting_folder, runners_checkout
from firstbad.workflow.plan.job_plan import JobPlan, PlannedStep
from firstbad.workflow.plan.publishing import publishing_decision
from firstbad.workflow.plan.secrets import SecretUse, secrets_read
from firstbad.workflow.plan.step_lines import lines_of, must_pass, with_files
from firstbad.workflow.plan.workflow_plan import WorkflowPlan
from firstbad.workflow.steps.actions import is_download, is_incidental, is_third_party
from firstbad.workflow.steps.publishing import publishing
from firstbad.workflow.steps.ranges import StepStage, may_run
from firstbad.workflow.steps.roles import CHECKS, Role, role_of
from firstbad.workflow.steps.sure_lines import sure_lines

_ASKS_FOR_TOKEN = re.compile(r"G(?:H|ITHUB)_TOKEN|Bad credentials|API rate limit|gh auth login")
_NO_PROGRAM = re.compile(r"command not found|: not found$", re.MULTILINE)
# These occur in sound output too, so they count only near its end. A project's own modules do not count.
_NO_DEPENDENCY = re.compile(
    r"No module named '?\w+'?\r?$|Cannot find (?:module|package) '[\w@]|No such file or directory|ENOENT"
    r"|Connection refused|ECONNREFUSED|pull access denied",
    re.MULTILINE,
)
_END_OF_OUTPUT = 3000


@lru_cache(maxsize=1024)  # Every install asks, and a plan never changes.
def _cannot_work(job: JobPlan, step: BoundStep, is_reset: bool) -> Decision | None:
    """For a step that would fail, or pass, for want of what only a real run has."""
    earlier, refused = _before(job, step), partial(Decision, Handling.REFUSED)
    lines = lines_of(step, earlier)
    # Beside the job's tests, a linter is refused only once it has turned out to be the failed step.
    is_aside = job.step_range.open and job.step_range.tests and step.index not in job.step_range.tests
    if not is_aside and (what := only_changes(step, lines, earlier, job.leg)):
        return refused(Why.ONLY_CHANGES, what, Advice.CHECK_ALL)
    on_machine = not job.leg.job.data.get("container")
    if on_machine and (path := runners_checkout(step, lines)):
        return refused(Why.NAMES_CHECKOUT, path, Advice.WORKSPACE)
    if not must_pass(step):
        return None
    if found := publishing(with_files(step)):  # The last check before it runs would end the search.
        return publishing_decision(found, Handling.REFUSED, way_round(step))
    sure = sure_lines(lines)
    is_cleared = is_reset or any(link.action and link.action.source for link in step.chain)
    if on_machine and not is_cleared and (path := lasting_folder(sure, job.steps)):
        return refused(Why.LASTING_FOLDER, path, Advice.RESET)
    if lack := lacking_credential(step, sure):
        return refused(Why.NO_CREDENTIAL, lack.what, way_round(step), secret=lack.name)
    name = missing_base(step, sure)
    return refused(Why.NO_BASE, name, Advice.BASE) if name else None


def _before(job: JobPlan, step: BoundStep) -> list[BoundStep]:
    planned = takewhile(lambda each: each.step is not step, job.planned)
    return [each.step for each in planned if each.happens]


@dataclass(frozen=True)
class Limitations:
    resources: JobResources
    plan: WorkflowPlan
    job: JobPlan

    def refusal(self) -> Unsupported | None:
        """Why no commit can be replayed."""
        leg = self.job.leg
        if error := leg.error or self.job.error:
            return JobRefusal.UNREADABLE.error(job=leg.name, error=error)
        if (obstacle := leg.obstacle(self.plan.system)) and (leg.job.uses or not self.plan.check.command):
            return obstacle
        if self.job.step_range.last < 0:
            return self._no_known_check()
        for job in (*self.plan.with_earlier_jobs(self.job), *self.plan.output_jobs(self.job)):
            for planned in job.planned:
                if (decision := self.decision(job, planned)).handling is Handling.REFUSED:
                    return step_refused(planned.step.label, decision)
        return None

    def decision(self, job: JobPlan, planned: PlannedStep) -> Decision:
        """The plan's own, unless this machine or the other jobs rule the step out."""
        step = planned.step
        if any(link.has_stand_in for link in step.chain):  # Should the real action fail, its stand-in runs.
            refused = planned.decision.handling is Handling.REFUSED
            return replace(planned.decision, handling=Handling.PASSED_OVER) if refused else planned.decision
        on_machine = planned.happens and not (step.definition.given or job.leg.job.data.get("container"))
        if on_machine and (command := self.resources.toolchains.forbidden_command(step.script)):
            prepares = step.stage is StepStage.BEFORE_TEST or (
                step.role in (Role.SETUP, Role.OTHER) and step.index < job.step_range.last
            )
            advice = Advice.SETUP if prepares else Advice.ALLOW_SUDO
            return Decision(Handling.REFUSED, Why.CHANGES_MACHINE, command, advice)
        if need := self._host_need(job, planned):
            return Decision(Handling.REFUSED, Why.ERROR, NeedsHost(need[0].value.format(need[1])))
        if not planned.happens or step.definition.given:
            return planned.decision
        try:
            if is_download(step.definition):
                return self.plan.download_refusal(job, step) or planned.decision
            if planned.decision.handling is not Handling.REPLAYED:
                return planned.decision
            return _cannot_work(job, step, bool(self.resources.request.options.reset)) or planned.decision
        except FirstbadError as error:
            return Decision(Handling.REFUSED, Why.ERROR, error)

    def host_need(self) -> Need | None:
        """The first for which our container refuses the job."""
        own = (each for each in self.job.planned if not any(link.has_stand_in for link in each.step.chain))
        return next(filter(None, (self._host_need(self.job, each) for each in own)), None)

    def _host_need(self, job: JobPlan, planned: PlannedStep) -> Need | None:
        """What the step is sure to lack in our container. Where it may do without, a run has to show that."""
        step = planned.step
        if (
            self.resources.request.run_as is None
            or job.leg.job.data.get("container")
            or step.definition.given
        ):
            return None
        if step.stage is StepStage.TEST and has_fewer_versions(step.definition):
            return HostNeed.ACTION, step.definition.action  # A stand-in cannot be the test.
        if not (planned.happens or step.fault) or planned.decision.why in (Why.IF_FALSE, Why.REPLACED):
            return None
        if not must_pass(step):
            return None
        before = _before(job, step)
        earlier = [each.definition for each in before]
        needs = (certain_need(lines_of(link, before), link.outer, HOST_ONLY, earlier) for link in step.chain)
        return next(filter(None, needs), None)

    def missing_secrets(self, output: str = "") -> list[SecretUse]:
        """Many workflows pass the token to every step, so it counts only when a failure asks for it."""
        given = {name.upper() for name in self.resources.request.options.env}
        ignored = given if _ASKS_FOR_TOKEN.search(output) else {TOKEN, *given}
        return [use for use in secrets_read(self.job) if use.name not in ignored]

    def doubts(self, output: str) -> list[Unsupported]:
        """What the replay leaves out that could change the test's result, the likeliest first."""
        secrets = self.missing_secrets(output)
        return [
            *(use.refusal() for use in secrets if use.is_named_in(output)),
            *self._passed_over(),
            *(use.refusal() for use in secrets if not use.is_named_in(output)),
            *filter(None, [self.job.leg.obstacle(self.plan.system)]),
        ]

    def evident_cause(self, output: str) -> Unsupported | None:
        """What was left out, when the failure here points at it and the one in CI did not.

        The ends may well show a flip then: at the commit that began to need it, which broke nothing.
        """
        in_ci = self.resources.request.hints.log
        for use in self.missing_secrets(output):
            if use.is_named_in(output) and not use.is_named_in(in_ci):
                return use.refusal()
        signs = ((_NO_PROGRAM, output), (_NO_DEPENDENCY, output[-_END_OF_OUTPUT:]))
        lacks = any(sign.search(text) and not sign.search(in_ci) for sign, text in signs)
        return next(self._passed_over(), None) if lacks else None

    def unreachable_check(self) -> Unsupported | None:
        """A step that may be the failed one, when all that can be replayed has passed."""
        own, scope = self.job.step_range, self.job.leg.name_scope
        replayed = {step.index for step in self.job.steps}
        for index, step in enumerate(own.steps[: own.last + 1] if own.open else ()):
            if (
                index not in replayed
                and is_third_party(step)
                and role_of(step) in CHECKS
                and may_run(step, scope)
            ):
                return JobRefusal.CHECK_LEFT_OUT.error(step=own.labels[index])
        return None

    def _no_known_check(self) -> Unsupported:
        own, leg, offered = self.job.step_range, self.job.leg, list[str]()
        for label, step in zip(own.labels, own.steps, strict=True):
            if not may_run(step, leg.name_scope):
                continue
            if (found := publishing(step)) and not found.by_secret:
                return only_publishes(leg.name, label, found.what)
            if not (is_incidental(step) or role_of(step) is Role.REPORT):
                offered.append(label)
        return no_known_check(leg.name, offered)

    def _passed_over(self) -> Iterator[Unsupported]:
        for job in (
            () if self.resources.request.options.setup else self.plan.with_earlier_jobs(self.job)[::-1]
        ):
            yield from (
                step_passed_over(each.step.label, each.decision)
                for each in job.planned
                if each.decision.doubt
            )
