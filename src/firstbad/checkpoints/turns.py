"""Blames each stretch between two snapshots on the turn that ran in it.

The snapshot taken when turn N starts holds the work of turn N-1, so a prompt labels the snapshot at the
end of its turn. Every event takes a snapshot, and one that finds no change records nothing.
"""

import time

from firstbad.checkpoints import log
from firstbad.checkpoints.agents import HookEvent
from firstbad.checkpoints.log import Checkpoint, Turn
from firstbad.checkpoints.store import Blame, CheckpointStore
from firstbad.report.messages import checkpoints as messages

# An interrupted turn sends no end event. After this long it stops casting doubt on other sessions' turns.
SILENCE_SECONDS = 2 * 3600


def observe(store: CheckpointStore, event: HookEvent) -> None:
    own = next((turn for turn in store.log.turns if turn.session == event.session), None)
    if event.starts:
        _start(store, event, own)
    else:
        _end(store, event, own)
    long_ago = time.time() - SILENCE_SECONDS
    store.log.turns = [
        turn._replace(state="silent") if turn.state == "open" and turn.time < long_ago else turn
        for turn in store.log.turns
    ]
    store.save_and_prune()


def record_by_hand(store: CheckpointStore, label: str) -> Checkpoint:
    blame = Blame(log.NAMED, label) if label else blame_now(store)
    if blame.kind == log.BETWEEN and not store.log.turns:
        blame = Blame(log.NAMED, messages.UNLABELLED)
    point = store.record(blame)
    store.save_and_prune()
    return point


def blame_now(store: CheckpointStore, ending: Turn | None = None) -> Blame:
    """Who made the changes since the last checkpoint, going by the turns that are open."""
    if store.last is None:
        return Blame(log.START, messages.FIRST)
    if any(not rewind.finished and rewind.saved == store.last.id for rewind in store.log.rewinds[-1:]):
        return Blame(log.REWIND, messages.INTERRUPTED_REWIND)
    running = [turn for turn in store.log.turns if turn.state == "open"]
    if not running and not ending:
        return Blame(log.BETWEEN, messages.BETWEEN_TURNS)
    blamed = ending or running[-1]
    rivals = tuple(turn.prompt for turn in running if turn.number != blamed.number)
    return Blame(log.TURN, blamed.prompt, blamed.agent, blamed.number, ending is None, rivals)


def _start(store: CheckpointStore, event: HookEvent, own: Turn | None) -> None:
    prompt = messages.clean_label(event.prompt) or messages.NO_PROMPT
    if own and event.turn_id and (own.turn_id, own.prompt) == (event.turn_id, prompt):
        return  # Hooks that are installed twice report each event twice.
    store.record_if_changed(blame_now(store))
    _remember(store, _new_turn(store, event, prompt))


def _end(store: CheckpointStore, event: HookEvent, own: Turn | None) -> None:
    # Another hook can make a turn go on after its end event, which then comes again.
    goes_on = own and (event.continued or (event.turn_id and event.turn_id == own.turn_id))
    if own and (own.state != "ended" or goes_on):
        another_ended = bool(event.turn_id and own.turn_id and not goes_on)
        turn, blame = own, blame_now(store, own)._replace(unended=another_ended)
    else:
        turn = _new_turn(store, event, messages.NO_PROMPT)
        blame = blame_now(store, turn)._replace(unended=store.last is not None)
    last = store.last
    if store.record_if_changed(blame) is last and turn is not own:
        return
    _remember(store, turn._replace(state="ended"))
    # It was still running when others cut it short, so those stretches are its own after all.
    store.log.checkpoints = [
        point._replace(unended=False) if not blame.unended and point.turn == turn.number else point
        for point in store.log.checkpoints
    ]


def _new_turn(store: CheckpointStore, event: HookEvent, prompt: str) -> Turn:
    used = [turn.number for turn in store.log.turns] + [point.turn for point in store.log.checkpoints]
    number = max(used, default=0) + 1
    return Turn(number, event.agent, event.session, event.turn_id, prompt, int(time.time()), "open")


def _remember(store: CheckpointStore, turn: Turn) -> None:
    store.log.turns = [*(other for other in store.log.turns if other.session != turn.session), turn]
