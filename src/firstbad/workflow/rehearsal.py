"""A walk that runs nothing, and records what a replay would do."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from firstbad.errors import FirstbadError
from firstbad.workflow.actions import AllChanged, is_change_filter, is_checkout, moves_files
from firstbad.workflow.checkouts import Checkout, main_checkout, read_checkout
from firstbad.workflow.course import Course
from firstbad.workflow.expressions.pending import Pending, pending
from firstbad.workflow.expressions.template import fill_pieces, fill_texts
from firstbad.workflow.legs import Leg
from firstbad.workflow.model import LocalAction, load_action
from firstbad.workflow.plan import Decision, Fate, Provides, decide, is_ruled_out
from firstbad.workflow.shells import default_shell, shell_for
from firstbad.workflow.walk import SKIPPED, Effects, Move, Walk, start

TREE = pending("FIRSTBAD_TREE")


@dataclass(frozen=True)
class Entry:
    move: Move
    decision: Decision
    output_prefix: str  # Of the variables that a predicate keeps the step's outputs in.

    @property
    def happens(self) -> bool:
        return self.decision.fate in (Fate.REPLAYED, Fate.PROVIDED)


@dataclass(eq=False)
class Rehearsal:
    leg: Leg
    course: Course
    provides: Provides
    entries: list[Entry] = field(default_factory=list)
    action_files: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)  # The job's, before any step.
    error: FirstbadError | None = None

    def __post_init__(self) -> None:
        try:
            progress = start(self.leg)
            self.env = dict(progress.env)
            walk = Walk(self.leg, self.course, progress, self)
            walk.install()
            walk.test()
        except FirstbadError as error:
            self.error = error

    def happening(self) -> Iterator[Move]:
        return (entry.move for entry in self.entries if entry.happens)

    @property
    def checkout(self) -> Checkout:
        moves = (move for move in self.happening() if is_checkout(move.step))
        return main_checkout([read_checkout(move.inputs, move.scope) for move in moves])

    def open(self, move: Move) -> tuple[LocalAction, str] | None:
        folder = action_folder(move.step.uses, self.checkout.path)
        action = None if folder is None or is_ruled_out(move) else load_action(folder, self.leg.workflow.read)
        if action is None or action.using != "composite":
            return None
        self.action_files.append(action.path)
        return action, f"{TREE}/{folder}"

    def perform(self, move: Move) -> Effects:
        try:
            decision = decide(move, self.provides)
            if decision.fate is Fate.REPLAYED:
                _try_settings(move)
            elif decision.fate is Fate.PROVIDED and moves_files(move.step):
                fill_texts(move.step.inputs, move.scope)
        except FirstbadError as error:
            decision = Decision(Fate.REFUSED, error.cause[0].lower() + error.cause[1:].rstrip("."))
        entry = Entry(move, decision, f"STEP{len(self.entries) + 1}_")
        self.entries.append(entry)
        if not entry.happens:
            return SKIPPED
        if is_change_filter(move.step):
            return Effects(outputs=AllChanged())
        if "cache" in move.step.action:
            return Effects(outputs={"cache-hit": "false"})
        written = re.findall(r"(\w+)(?:=|<<)", move.step.run) if "GITHUB_ENV" in move.step.run else []
        outcome = pending(f"{entry.output_prefix}_OUTCOME") if move.step.run else "success"
        return Effects(outcome, Pending(entry.output_prefix), {name: pending(name) for name in written})


def _try_settings(move: Move) -> object:
    """Evaluates all that the step needs, so that a fault shows in the plan."""
    shell = shell_for(move.setting("shell"), default_shell("Linux"))
    settings = move.setting("working-directory"), move.timeout, [link.may_fail for link in move.chain]
    return fill_pieces(move.step.run, move.scope), shell, settings


def action_folder(uses: str, checkout_path: str) -> str | None:
    """Where a local action is in the repository; None when it is in some other checkout."""
    folder = posixpath.normpath(uses[2:] or ".")
    if not uses.startswith("$/"):
        folder = posixpath.relpath(f"/{folder}", f"/{checkout_path}")
    return None if folder.split("/")[0] == ".." else folder
