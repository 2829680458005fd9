"""Prepares a commit as any run is prepared, and asks a person where the test would start."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path

from firstbad.hunt.session import Session
from firstbad.model import Commit, Failure, Observation, Outcome, Phase, Verdict, short
from firstbad.request import CommandCheck
from firstbad.sandbox.command import CommandExecutor
from firstbad.sandbox.interfaces import Exit, Install, Launch, Run
from firstbad.sandbox.runner import RunRequest

BY_PERSON = "person"  # The `question` of a person's observations.
SKIPPED = "a person skipped it"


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


def ask_about(session: Session, sha: str, phase: Phase, progress: str, ask: Ask) -> Observation | Action:
    """The set-up runs first, and what it starts stays up while the person looks. If it fails, that is a skip."""

    def look(tree: Path) -> Outcome | Action:
        missing = session.runner.missing_dependencies(tree)
        return ask(Question(session.describe(sha), progress, tree, missing))

    person = _Person(session.options.setup, look)
    log = session.out / "logs" / f"{len(session.observations) + 1:03}-{phase}-{short(sha)}.log"
    seen = session.runner.run(RunRequest(sha, phase, person, person, Failure()), log, lambda last_line: None)
    if isinstance(person.answer, Action):
        log.unlink(missing_ok=True)
        return person.answer
    if person.answer is None:
        return replace(seen, question=BY_PERSON)
    verdict = Verdict(person.answer, SKIPPED if person.answer is Outcome.SKIP else "")
    return replace(seen, verdict=verdict, exit_code=None, question=BY_PERSON)


class _Person(CommandExecutor):
    """Both the executor and the judge of one run."""

    question = BY_PERSON

    def __init__(self, setup: str | None, look: Callable[[Path], Outcome | Action]) -> None:
        super().__init__(CommandCheck(()), setup, lambda path: False)
        self._look = look
        self.answer: Outcome | Action | None = None

    def test(self, run: Run, install: Install, prepare: Callable[[Launch], Launch]) -> Exit:
        self.answer = self._look(run.tree)
        run.note(f"A person answered: {self.answer.name.lower()}")
        return Exit(0)

    def prepare(self, run: Run, launch: Launch) -> Launch:
        return launch

    def judge(self, run: Run, ended: Exit) -> Verdict:
        return Verdict(
            Outcome.PASS
        )  # `ask_about` puts the answer in its place, where nothing second-guesses it.
