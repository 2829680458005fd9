"""The stored list of checkpoints. Prompts are kept here, never in git objects."""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, get_origin

from firstbad.errors import FirstbadError
from firstbad.report.messages import checkpoints as messages

FORMAT = 1

# What made a checkpoint's changes.
START = "start"  # Nothing is known: it is the first.
TURN = "turn"
BETWEEN = "between"
NAMED = "named"  # `firstbad checkpoint`
REWIND = "rewind"


class Checkpoint(NamedTuple):
    id: str
    sha: str
    tree: str
    time: int
    after: str  # The checkpoint that it continues: the one before, or the target of a rewind.
    kind: str
    label: str
    agent: str
    turn: int  # The `Turn.number` that is blamed; 0 for none.
    unended: bool  # That turn's end or start was not seen, so other edits may be mixed in.
    rivals: list[str]  # Prompts of the turns that ran at the same time.
    left_out: dict[str, str]

    @property
    def uncertain(self) -> bool:
        return self.unended or bool(self.rivals)

    @property
    def full_label(self) -> str:
        return messages.full_label(self.label, self.rivals)

    @property
    def headline(self) -> str:
        return messages.headline(self.label, self.uncertain)


class Turn(NamedTuple):
    """The latest turn of one agent session."""

    number: int
    agent: str
    session: str
    turn_id: str
    prompt: str
    time: int
    state: str  # "open", "ended", or "silent" when it has been open for too long to be believed.


class Rewind(NamedTuple):
    saved: str  # The checkpoint of the files as they were before it.
    tree: str  # Where it was going.
    created: list[str]
    finished: bool


class Log:
    def __init__(self) -> None:
        self.next_id = 1
        self.checkpoints: list[Checkpoint] = []
        self.turns: list[Turn] = []
        self.rewinds: list[Rewind] = []


def load(path: Path) -> Log:
    log = Log()
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise FirstbadError(
                f"The checkpoints here have format {stored['format']}, and this firstbad reads up to {FORMAT}.",
                "Upgrade firstbad.",
            )
        log.next_id = int(stored["next_id"])
        log.checkpoints = _records(Checkpoint, stored["checkpoints"])
        log.turns = _records(Turn, stored["turns"])
        log.rewinds = _records(Rewind, stored["rewinds"])
    except FileNotFoundError:
        pass
    except OSError as error:
        raise FirstbadError(f"Cannot read {path}: {error.strerror}.", "Check who owns it.") from None
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        raise FirstbadError(
            f"The list of checkpoints, {path}, is damaged.",
            "Move it aside to start a new one; `git log --all --author=firstbad` shows the old snapshots.",
        ) from None
    return log


def save(path: Path, log: Log) -> None:
    stored = {
        "format": FORMAT,
        "next_id": log.next_id,
        "checkpoints": [row._asdict() for row in log.checkpoints],
        "turns": [row._asdict() for row in log.turns],
        "rewinds": [row._asdict() for row in log.rewinds],
    }
    draft = path.with_suffix(".new")
    with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(json.dumps(stored).encode())
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


_Record = TypeVar("_Record", Checkpoint, Turn, Rewind)


def _records(kind: type[_Record], rows: list[dict[str, Any]]) -> list[_Record]:
    types: list[Any] = [get_origin(wanted) or wanted for wanted in kind.__annotations__.values()]
    records = [kind(*[row[name] for name in kind._fields]) for row in rows]
    if not all(all(map(isinstance, record, types)) for record in records):
        raise TypeError(kind)
    return records
