"""What a person who judges commits is asked and told."""

from collections.abc import Sequence
from pathlib import Path

from firstbad.errors import Cause, Untestable
from firstbad.model import Commit, counted, short
from firstbad.report.answers.checkpoints import name_of

PROMPT = "good, bad, skip, undo or quit? "
AT_MERGE_BASE = "The good end is on another branch; this is where they parted."
LOOKING_BACK = "Looking back for a good end."
NOTHING_TO_UNDO = "There is no answer to take back."


def taking_ends(good: Commit, bad: Commit) -> str:
    return f"Taking {name_of(good)} as good, and {name_of(bad)} as bad."


def suspects_left(suspects: int, answers: int) -> str:
    return f"{counted(suspects, 'suspect')} left, about {counted(max(answers, 1), 'answer')} to go."


def question(progress: str, commit: Commit, tree: Path, missing: Sequence[str]) -> str:
    lacking = (
        f"\nYour {path} does not fit it, and is not there: install it, or use `--setup`." for path in missing
    )
    return f"\n{progress}\nTry {name_of(commit)}, {commit.subject}\n  {tree}{''.join(lacking)}"


def not_an_answer(word: str) -> str:
    return f"`{word[:40]}` is not an answer."


def answered(answer: str) -> str:
    return f"A person answered: {answer.lower()}"


def skipped() -> Untestable:
    return Untestable("a person skipped it", Cause.PERSON)


def was_skipped(sha: str, reason: str) -> str:
    return f"Skipped {short(sha)}: {reason}."
