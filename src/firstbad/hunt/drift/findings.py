"""What the search outside the repository has found, and its place in the result."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from firstbad.conclusions import ProvedDrift
from firstbad.hunt.drift import changes
from firstbad.hunt.drift.runs import first_hidden, hidden_releases
from firstbad.hunt.modes.mode import Mode
from firstbad.hunt.runs.target import Answer
from firstbad.model import Status
from firstbad.report.answers import drift as words
from firstbad.report.messages import drift as messages
from firstbad.result import Drift, Result, Step

Finish = Callable[[Result], Result]


@dataclass
class DriftFindings:
    mode: Mode  # The one that gave the answer. Its session says as of when.
    answer: Answer
    proved: list[ProvedDrift] = field(default_factory=list)
    tests: tuple[str, ...] = ()  # Those that the proved changes broke.
    moved: list[Drift] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)

    def finishing(self, finish: Finish | None) -> Finish:
        return lambda result: finish(self._added_to(result)) if finish else self._added_to(result)

    def _added_to(self, result: Result) -> Result:
        session = self.mode.session
        has_suspect = result.status in (Status.FOUND, Status.RANGE)
        logged = changes.in_logs(session.request.hints) if self.proved or not has_suspect else []
        drift = changes.merged((each.change for each in self.proved), logged, self.moved)
        result = replace(
            result, drift=() if result.status is Status.FLAKY else drift, steps=self._steps(result)
        )
        if has_suspect:
            return words.beside_commit(result, self.proved, self.tests, session.options.confirm)
        return result if self.proved else words.not_proved(result, self.advice)

    def _steps(self, result: Result) -> tuple[Step, ...]:
        """With what each had, or else one commit that passes and fails would look flaky."""
        runs = self.mode.session.dispatcher.observations
        dates, releases = {seen.log: seen.key and seen.key.as_of for seen in runs}, hidden_releases(runs)
        said = {
            each: messages.installed(each, first_hidden(each, releases)) for each in {*dates.values()} if each
        }
        return tuple(
            replace(step, installed=said[as_of]) if (as_of := dates.get(step.log)) else step
            for step in result.steps
        )
