"""Checkpoints are searched as a line of commits, by the same driver and in any mode."""

from dataclasses import dataclass, replace
from itertools import groupby

from firstbad.checkpoints import log
from firstbad.checkpoints.log import Checkpoint
from firstbad.checkpoints.store import CheckpointStore, opened
from firstbad.checkpoints.turns import blame_now
from firstbad.git import history, snapshot_changes
from firstbad.git.snapshots import Worktree
from firstbad.model import Commit
from firstbad.report.answers import checkpoints as answers
from firstbad.report.answers.checkpoints import NOW, GuiltyTurn, SearchedLine
from firstbad.report.errors import search as errors
from firstbad.report.messages import search as messages
from firstbad.report.messages.checkpoints import one_line
from firstbad.request import Options, Request
from firstbad.result import Result


@dataclass(frozen=True)
class CheckpointSearch:
    """Give `request` to the engine, with `finish`."""

    request: Request
    line: SearchedLine
    worktree: Worktree
    points: dict[str, Checkpoint]  # By commit. A `--good` that is an ordinary commit has none.

    def finish(self, result: Result) -> Result:
        if not (result.culprit and result.parent):
            return answers.without_culprit(result, self.line)
        point, parent = self.points[result.culprit.sha], result.parent.sha
        turn = GuiltyTurn(
            prompts=(point.label, *point.rivals),
            is_turn=point.kind == log.TURN,
            between_turns=point.kind == log.BETWEEN,
            unended=point.unended,
            diff=snapshot_changes.patch(self.worktree, parent, point.sha),
            unrecorded=self._no_longer_recorded(result, point, parent),
        )
        return answers.with_culprit(result, self.line, turn)

    def _no_longer_recorded(self, result: Result, point: Checkpoint, parent: str) -> str | None:
        """A file that became ignored or too large. To a scratch tree, that looks as if the turn deleted it."""
        held = set(history.list_files(self.worktree.repo, self.line.commits[-1].sha))
        guilty = {hunk.path for hunk in result.hunks}
        for change in snapshot_changes.differences(self.worktree, parent, point.sha):
            only_on_disk = change.path not in held and (self.worktree.root / change.path).exists()
            matters = not change.is_submodule and (not guilty or change.path in guilty)
            if matters and (change.path in point.left_out or only_on_disk):
                return change.path
        return None


def checkpoint_search(request: Request) -> CheckpointSearch:
    """Records nothing: a search leaves the list of checkpoints as it was."""
    options = request.options
    with opened(request.folder) as store:
        last = store.last
        if last is None:
            raise errors.no_checkpoints()
        points = store.lineage(store.get(options.bad) if options.bad else last)
        base, chosen = _from_good(store, points, options)
        present = None if options.bad else store.capture()
        if present and (present.tree != last.tree or len(base) + len(chosen) < 2):
            # Dated like the last checkpoint, the same files make the same commit, and `--resume` knows it.
            chosen = [*chosen, store.draft(present, blame_now(store), NOW, last.time)]
    worktree = store.worktree
    if lost := worktree.look_up([f"{point.sha}^{{tree}}" for point in chosen]).count(None):
        raise errors.checkpoints_lost(lost, worktree.home)
    if len(base) + len(chosen) < 2:
        raise errors.checkpoint_is_both_ends(chosen[0].id)
    distinct = [next(same) for _, same in groupby(chosen, key=lambda point: point.tree)]
    if len(base) + len(distinct) < 2:
        distinct.append(chosen[-1])  # Nothing changed; running both ends says whether it passes.
    left_out = {path: reason for point in distinct for path, reason in point.left_out.items()}
    notes = (messages.left_out_of_checkpoints(left_out),) if left_out else ()
    commits = (*base, *map(_as_commit, distinct))
    line = SearchedLine(
        commits, ends_now=not options.bad, starts_earliest=not base and chosen[0] is points[0]
    )
    no_ends = replace(options, good=None, bad=None, since=None)
    request = replace(request, line=commits, options=no_ends, notes=(*request.notes, *notes))
    return CheckpointSearch(request, line, worktree, {point.sha: point for point in distinct})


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
        raise errors.checkpoint_off_the_line(good.id)
    return [], points[points.index(good) :]


def _as_commit(point: Checkpoint) -> Commit:
    return Commit(point.sha, one_line(point.label), point.agent or "you", point.id, point.full_label)
