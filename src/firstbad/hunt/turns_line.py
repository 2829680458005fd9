"""The states that a search of checkpoints goes through."""

from dataclasses import dataclass
from itertools import groupby

from firstbad.checkpoints.log import Checkpoint
from firstbad.checkpoints.store import CheckpointStore, opened
from firstbad.checkpoints.turns import blame_now
from firstbad.errors import FirstbadError
from firstbad.git import history
from firstbad.git.snapshots import Worktree
from firstbad.model import Commit, counted
from firstbad.report.messages.checkpoints import one_line, path_lines
from firstbad.request import Options, Request

NOW = "now"  # The id of the files as they stand, when no checkpoint holds them.


@dataclass(frozen=True)
class TurnLine:
    worktree: Worktree
    commits: tuple[Commit, ...]  # Oldest first.
    points: dict[str, Checkpoint]  # By commit. A `--good` that is an ordinary commit has none.
    notes: tuple[str, ...]
    ends_now: bool  # The bad end is the files as they stand.
    starts_earliest: bool


def turn_line(request: Request) -> TurnLine:
    """Records nothing: a search leaves the list of checkpoints as it was."""
    options = request.options
    with opened(request.folder) as store:
        last = store.last
        if last is None:
            raise FirstbadError(
                "There are no checkpoints in this working tree.",
                "`firstbad init --agent NAME` records every turn, and `firstbad checkpoint` records one by hand.",
            )
        points = store.lineage(store.get(options.bad) if options.bad else last)
        base, chosen = _from_good(store, points, options)
        present = None if options.bad else store.capture()
        if present and (present.tree != last.tree or len(base) + len(chosen) < 2):
            # Dated like the last checkpoint, the same files make the same commit, and `--resume` knows it.
            chosen = [*chosen, store.draft(present, blame_now(store), NOW, last.time)]
    worktree = store.worktree
    if lost := worktree.look_up([f"{point.sha}^{{tree}}" for point in chosen]).count(None):
        raise FirstbadError(
            f"Git no longer has {counted(lost, 'checkpoint')}: the refs were deleted.",
            f"Choose a later `--good`, or start a new list by removing {worktree.home}.",
        )
    if len(base) + len(chosen) < 2:
        raise FirstbadError(f"Checkpoint {chosen[0].id} cannot be both ends.", "Choose a later `--bad`.")
    distinct = [next(same) for _, same in groupby(chosen, key=lambda point: point.tree)]
    if len(base) + len(distinct) < 2:
        distinct.append(chosen[-1])  # Nothing changed; running both ends says whether it passes.
    left_out = {path: reason for point in distinct for path, reason in point.left_out.items()}
    notes = (f"Left out of the checkpoints: {'; '.join(path_lines(left_out))}.",) if left_out else ()
    commits = (*base, *map(_as_commit, distinct))
    earliest = not base and chosen[0] is points[0]
    return TurnLine(
        worktree, commits, {point.sha: point for point in distinct}, notes, not options.bad, earliest
    )


def _from_good(
    store: CheckpointStore, points: list[Checkpoint], options: Options
) -> tuple[list[Commit], list[Checkpoint]]:
    repo = store.worktree.repo
    if options.since:
        moment = history.read_date(repo, options.since)
        return [], points[max((at for at, point in enumerate(points) if point.time <= moment), default=0) :]
    if not options.good:
        return [], points
    good = store.find(options.good)
    if good is None and (sha := history.find(repo, options.good)):
        return history.describe(repo, [sha]), points
    good = store.get(options.good)
    if good not in points:
        raise FirstbadError(
            f"Checkpoint {good.id} does not lead to the bad end: it is later, or a rewind dropped it.",
            "`firstbad checkpoints` lists them.",
        )
    return [], points[points.index(good) :]


def _as_commit(point: Checkpoint) -> Commit:
    return Commit(point.sha, one_line(point.label), point.agent or "you", point.id, point.full_label)
