"""`--manual`: a person says whether a commit fails. They vouch for the ends, and nothing is asked twice."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path

from firstbad.conclusions import Conclusion, End, Proof
from firstbad.errors import Cause
from firstbad.hunt.modes.mode import Mode, Span, Undone
from firstbad.hunt.runs.dispatch import Tick
from firstbad.hunt.runs.session import Session
from firstbad.hunt.runs.target import Answer, Target
from firstbad.model import Commit, Observation, Outcome, Phase, Verdict
from firstbad.predicate.repeats import Repeats
from firstbad.report.errors import search as errors
from firstbad.report.messages import manual as messages
from firstbad.request import CommandCheck
from firstbad.result import Step
from firstbad.sandbox.command import CommandExecutor
from firstbad.sandbox.interfaces import Exit, Install, Launch, Run
from firstbad.sandbox.run_request import Reuse, RunRequest
from firstbad.search.line import Flip, Outcomes, Probe, runs_needed


class Action(Enum):
    UNDO = auto()
    QUIT = auto()


@dataclass(frozen=True)
class Question:
    commit: Commit
    progress: str
    tree: Path
    missing: tuple[str, ...]  # The user's dependency folders that do not fit this commit.


Ask = Callable[[Question], Outcome | Action]


class ManualMode(Mode):
    judged_by = "person"
    overlaps = False
    second_looks = 0

    def __init__(self, session: Session, ask: Ask) -> None:
        super().__init__(session)
        self._ask = ask

    def read_bad_end(self, target: Target) -> Target | Answer:
        if target.good and self.session.tree_of(target.good) == self.session.tree_of(target.bad):
            raise errors.ends_hold_the_same_files()
        self.session.recall(target, list(Phase))
        return target

    def test_end(self, target: Target, sha: str, end: End) -> Outcome:
        return self._outcome(
            target, sha, Phase.ANCHOR, messages.AT_MERGE_BASE if end is End.BASE else messages.LOOKING_BACK
        )

    def outcomes(self, target: Target) -> Outcomes:
        good, bad = self.session.ends
        vouched = {bad: Outcome.FAIL} | ({good: Outcome.PASS} if good else {})
        return {seen.sha: seen.outcome for seen in self.session.observations} | vouched

    def test(self, target: Target, span: Span, probe: Probe, known: Outcomes) -> Outcomes:
        left, sha = probe.high - probe.low, probe.shas[0]
        if probe.line == span.line:  # Merged branches are suspects too.
            older, newer = target.in_order(probe.line[probe.low], probe.line[probe.high])
            left = len(self.session.graph(target).between([older], newer))
        return {
            sha: self._outcome(target, sha, Phase.SEARCH, messages.suspects_left(left, runs_needed(left)))
        }

    def confirm(self, target: Target, span: Span, flip: Flip) -> Proof | Conclusion | None:
        asked = {seen.sha: Step.of(seen) for seen in self.session.observations}
        sides = ((flip.failing, Outcome.FAIL), (flip.passing, Outcome.PASS))
        return Proof(
            tuple(asked.get(sha) or Step(sha, Phase.ANCHOR, said, None, 0, "") for sha, said in sides)
        )

    def repeats(self, answer: Answer) -> Repeats | None:
        return None

    def _outcome(self, target: Target, sha: str, phase: Phase, progress: str) -> Outcome:
        """The set-up runs first, and what it starts stays up while the person looks. If it fails, that is a skip."""
        session, known = self.session, self.outcomes(target)
        for other in sorted(known, key=lambda other: other != sha):
            if session.tree_of(other) == session.tree_of(sha):
                return known[other]

        def look(tree: Path) -> Outcome | Action:
            return self._ask(
                Question(
                    session.describe([sha])[0], progress, tree, session.runner.missing_dependencies(tree)
                )
            )

        def perform(request: RunRequest, log: Path, tick: Tick) -> Observation:
            person = _Person(session.options.setup, look)
            seen = session.runner.run(replace(request, executor=person), log, tick)
            if isinstance(person.answer, Action):
                log.unlink()
                raise errors.interrupted() if person.answer is Action.QUIT else self._undo()
            if person.answer is None:
                return seen
            skipped = person.answer is Outcome.SKIP
            return replace(
                seen,
                verdict=Verdict.because(messages.skipped()) if skipped else Verdict(person.answer),
                exit_code=None,
            )

        (seen,) = session.run_all(target, [(sha, Reuse.NOTHING)], phase, perform=perform)
        if seen.outcome is Outcome.SKIP:
            session.listener.message(messages.was_skipped(sha, seen.verdict.reason))
        return seen.outcome

    def _undo(self) -> Undone:
        """Drops the person's last answer, and the skips that a failing set-up has made since."""
        runs = enumerate(self.session.observations)
        answers = [
            at for at, seen in runs if seen.outcome is not Outcome.SKIP or seen.verdict.cause is Cause.PERSON
        ]
        if answers:
            self.session.dispatcher.forget(answers[-1])
        else:
            self.session.listener.message(messages.NOTHING_TO_UNDO)
        return Undone()


class _Person(CommandExecutor):
    """Asks where the test would start."""

    def __init__(self, setup: str | None, look: Callable[[Path], Outcome | Action]) -> None:
        super().__init__(CommandCheck(()), setup, lambda path: None)
        self._look = look
        self.answer: Outcome | Action | None = None

    def test(self, run: Run, install: Install, prepare: Callable[[Launch], Launch]) -> Exit:
        self.answer = self._look(run.tree)
        run.note(messages.answered(self.answer.name))
        return Exit(0)
