"""The stored list of checkpoints. Prompts are kept here, never in git objects."""

import json
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, get_origin

from firstbad.folders import write_atomically
from firstbad.report.errors import checkpoints as errors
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
            raise errors.newer_format(stored["format"], FORMAT)
        log.next_id = int(stored["next_id"])
        log.checkpoints = _records(Checkpoint, stored["checkpoints"])
        log.turns = _records(Turn, stored["turns"])
        log.rewinds = _records(Rewind, stored["rewinds"])
    except FileNotFoundError:
        pass
    except OSError as error:
        raise errors.cannot_read(path, error) from None
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        raise errors.damaged(path) from None
    return log


def save(path: Path, log: Log) -> None:
    stored = {
        "format": FORMAT,
        "next_id": log.next_id,
        "checkpoints": [row._asdict() for row in log.checkpoints],
        "turns": [row._asdict() for row in log.turns],
        "rewinds": [row._asdict() for row in log.rewinds],
    }
    write_atomically(path, json.dumps(stored).encode(), 0o600, durable=True)


_Record = TypeVar("_Record", Checkpoint, Turn, Rewind)


def _records(kind: type[_Record], rows: list[dict[str, Any]]) -> list[_Record]:
    types: list[Any] = [get_origin(wanted) or wanted for wanted in kind.__annotations__.values()]
    records = [kind(*[row[name] for name in kind._fields]) for row in rows]
    if not all(all(map(isinstance, record, types)) for record in records):
        raise TypeError(kind)
    return records
