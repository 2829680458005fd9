"""What a rehearsal means for the user: the plan's lines, what is refused, and what is in doubt."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from firstbad.errors import FirstbadError, Unsupported
from firstbad.replay.resources import JobResources
from firstbad.replay.workflow_plan import WorkflowPlan
from firstbad.workflow.jobs.names import name_scope
from firstbad.workflow.jobs.needs import outputs_read
from firstbad.workflow.plan.decisions import GIVE_COMMAND, GIVE_SETUP, Decision, Handling
from firstbad.workflow.plan.job_plan import JobPlan, PlannedStep
from firstbad.workflow.plan.secrets import TOKEN, SecretUse, secrets_read
from firstbad.workflow.steps.actions import is_download, is_foreign
from firstbad.workflow.steps.ranges import StepStage, may_run
from firstbad.workflow.steps.roles import CHECKS, role_of

_ASKS_FOR_TOKEN = re.compile(r"G(?:H|ITHUB)_TOKEN|Bad credentials|API rate limit|gh auth login")
_NO_PROGRAM = re.compile(r"command not found|: not found$", re.MULTILINE)
# These occur in sound output too, so they count only near its end. A project's own modules do not count.
_NO_SUPPLY = re.compile(
    r"No module named '?\w+'?\r?$|Cannot find (?:module|package) '[\w@]|No such file or directory|ENOENT"
    r"|Connection refused|ECONNREFUSED",
    re.MULTILINE,
)
_END_OF_OUTPUT = 3000


@dataclass(frozen=True)
class Limitations:
    supplies: JobResources
    blueprint: WorkflowPlan
    rehearsal: JobPlan

    def refusal(self) -> Unsupported | None:
        """Why no commit can be replayed."""
        leg, system = self.rehearsal.leg, self.blueprint.system
        if error := leg.error or self.rehearsal.error:
            return Unsupported(f"Job `{leg.name}` cannot be read. {error.cause}", GIVE_COMMAND)
        if leg.job.uses:
            return Unsupported(leg.obstacle(system) or "", GIVE_COMMAND)
        if (obstacle := leg.obstacle(system)) and not self.blueprint.check.command:
            return self._other_system(obstacle)
        if self.rehearsal.course.last < 0:
            return Unsupported(f"Job `{leg.name}` has no step that tests or builds anything.", GIVE_COMMAND)
        for rehearsal in self._rehearsals():
            for entry in rehearsal.entries:
                if (decision := self._decision(rehearsal, entry)).fate is Handling.REFUSED:
                    return decision.refusal(entry.move.label)
        return None

    def missing_secrets(self, output: str = "") -> list[SecretUse]:
        """Many workflows pass the token to every step, so it counts only when a failure asks for it."""
        given = {name.upper() for name in self.supplies.request.options.env}
        asked = _ASKS_FOR_TOKEN.search(output)
        return [
            use
            for use in secrets_read(self.rehearsal)
            if use.name not in given and (use.name != TOKEN or asked)
        ]

    def doubts(self, output: str = "") -> list[Unsupported]:
        """What the replay leaves out that could change the test's result, the likeliest first."""
        secrets = self.missing_secrets(output)
        obstacle = self.rehearsal.leg.obstacle(self.blueprint.system)
        return [
            *(use.refusal() for use in secrets if use.is_named_in(output)),
            *self._passed_over(),
            *(use.refusal() for use in secrets if not use.is_named_in(output)),
            *([self._other_system(obstacle)] if obstacle else []),
        ]

    def evident_cause(self, output: str) -> Unsupported | None:
        """What was left out, when the failure here points at it and the one in CI did not.

        The ends may well show a flip then: at the commit that began to need it, which broke nothing.
        """
        in_ci = self.supplies.request.hints.log
        for use in self.missing_secrets(output):
            if use.is_named_in(output) and not use.is_named_in(in_ci):
                return use.refusal()
        signs = ((_NO_PROGRAM, output), (_NO_SUPPLY, output[-_END_OF_OUTPUT:]))
        lacks = any(sign.search(text) and not sign.search(in_ci) for sign, text in signs)
        return next(self._passed_over(), None) if lacks else None

    def unreachable_check(self) -> Unsupported | None:
        """A step that may be the failed one, when all that can be replayed has passed."""
        course, scope = self.rehearsal.course, name_scope(self.rehearsal.leg)
        for label, step in zip(course.labels, course.steps, strict=True):
            if course.open and is_foreign(step) and role_of(step) in CHECKS and may_run(step, scope):
                cause = f"The steps that can be replayed pass, and step `{label}` is a check that cannot be."
                return Unsupported(cause, GIVE_COMMAND)
        return None

    def lines(self) -> Iterator[str]:
        *earlier, own = self._rehearsals()
        for rehearsal in earlier:
            yield f"First, for each commit, job {rehearsal.leg.name}:"
            yield from self._step_lines(rehearsal)
        leg, course = own.leg, own.course
        yield f"Job {leg.name} of {leg.workflow.path}:"
        try:
            yield from (
                _line(Handling.PROVIDED, line.partition(": ")[2], "")
                for line in self.supplies.containers(leg).plan()
            )
        except FirstbadError as error:
            yield _line(Handling.REFUSED, "services", error.cause)
        for key in outputs_read(leg, course.steps[: course.last + 1]):
            yield _line(Handling.REPLAYED, f"job {key}", "for its outputs")
        yield from self._step_lines(own)
        for label in course.labels[course.last + 1 :]:
            yield _line(Handling.PASSED_OVER, label, "it comes after the test")

    def _rehearsals(self) -> list[JobPlan]:
        return self.blueprint.with_earlier_jobs(self.rehearsal)

    def _step_lines(self, rehearsal: JobPlan) -> Iterator[str]:
        for entry in rehearsal.entries:
            decision, move = self._decision(rehearsal, entry), entry.move
            reason = decision.reason
            if decision.fate is Handling.REPLAYED and move.part is StepStage.TARGET:
                reason = "the test"
            elif (
                decision.fate is Handling.REPLAYED
                and move.part is StepStage.CANDIDATE
                and role_of(move.step) in CHECKS
            ):
                reason = "the test, if it is the first step to fail"
            yield _line(decision.fate, move.label, reason)

    def _decision(self, rehearsal: JobPlan, entry: PlannedStep) -> Decision:
        move = entry.move
        try:
            if (
                entry.happens
                and move.step.run
                and not move.step.given
                and not rehearsal.leg.job.data.get("container")
            ):
                self.supplies.toolchains.check_script(move.step.run, move.label)
            if (
                entry.happens
                and is_download(move.step)
                and (fault := self.blueprint.download_fault(rehearsal, move))
            ):
                fate = Handling.PASSED_OVER if move.replaced or move.may_fail else Handling.REFUSED
                return Decision(fate, fault, advice=GIVE_SETUP)
        except FirstbadError as error:
            reason = "it " + error.cause.partition(f"`{move.label}` ")[2].rstrip(".")
            return Decision(
                Handling.REFUSED,
                reason if len(reason) > 3 else error.cause,
                advice=" ".join(error.next_steps),
            )
        return entry.decision

    def _passed_over(self) -> Iterator[Unsupported]:
        for rehearsal in () if self.supplies.request.options.setup else reversed(self._rehearsals()):
            for entry in rehearsal.entries:
                if entry.decision.doubt:
                    cause = f"Step `{entry.move.label}` was passed over: {entry.decision.reason}."
                    yield Unsupported(cause, entry.decision.advice)

    def _other_system(self, obstacle: str) -> Unsupported:
        label = next(iter(self.rehearsal.leg.labels), "its runner")
        return Unsupported(
            obstacle,
            f"Bisect there with the host action: `runs-on: {label}` and `uses: firstbad/firstbad/host@v1`.",
        )


def _line(fate: Handling, label: str, reason: str) -> str:
    return f"  {fate:<11}  {label}{f' ({reason})' if reason else ''}"
