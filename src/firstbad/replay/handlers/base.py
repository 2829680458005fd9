"""What a handler provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

from firstbad.replay.running_job import RunningJob
from firstbad.report.messages.plan import Decision, Handling
from firstbad.workflow.plan.bound_step import BoundStep, StepResult
from firstbad.workflow.plan.job_plan import JobPlan, PlannedStep


class Handler(ABC):
    shell_functions = ""  # What its lines of the script call.

    @abstractmethod
    def matches(self, step: BoundStep) -> bool: ...

    def decision(self, step: BoundStep) -> Decision:
        """A stand-in answers `PROVIDED`, and so can never be the test."""
        return Decision(Handling.REPLAYED)

    def begin(self, step: BoundStep, job: RunningJob) -> None:  # noqa: B027
        """What the step does when the job begins, before any step runs."""

    def shell_begin(self, planned: PlannedStep) -> Iterable[str]:
        """The same in the predicate's script."""
        return ()

    @abstractmethod
    def run(self, step: BoundStep, job: RunningJob) -> StepResult: ...

    def shell_lines(self, planned: PlannedStep, job: JobPlan, hangs: bool, judge: str) -> Iterable[str]:
        """The step in the predicate's script. `hangs`: running out of time is the hunted failure.

        `judge` is as in `Executor.script`.
        """
        return ()
