"""Which releases and maintained branches have a fix. A cherry-pick counts, and a revert takes it away again."""

from typing import NamedTuple

from firstbad.explain.files import is_minor
from firstbad.explain.refs import first_release, maintained_branches
from firstbad.git import history, patches
from firstbad.git.inspection import Ref
from firstbad.git.line_changes import LineChange, line_changes, saying
from firstbad.git.repo import Repo
from firstbad.model import Commit

MAX_BRANCHES = 7
MAX_COMMITS = 5000  # Of one branch, the newest.
MAX_PATHS = 200


class Lacking(NamedTuple):
    branch: Ref
    picked: str | None  # The branch with the fix on top, in the store. None when that conflicts.


class Backports(NamedTuple):
    releases: dict[Ref, str]  # The first with the fix, and with each cherry-pick of it; oldest first.
    having: list[Ref]  # By a cherry-pick or the same change, and not by ancestry.
    lacking: list[Lacking]
    not_read: int  # Branches past the limit.


def backports(store: Repo, fix: Commit, parent: str, merge: str | None) -> Backports:
    maintained = maintained_branches(store, fix.sha)
    reverted = [branch for branch in maintained.having if is_reverted(store, fix, branch)]
    branches = [*maintained.lacking, *reverted]
    commits, having, lacking = [fix.sha], [], []
    for branch in branches[:MAX_BRANCHES]:
        copies = _copies(store, fix.sha, parent, merge, branch)
        kept = [copy.sha for copy in history.describe(store, copies) if not is_reverted(store, copy, branch)]
        picked = patches.revert(
            store, parent, fix.sha, branch.sha
        )  # To take back its reverse is to apply it.
        if kept or (picked and history.tree_of(store, picked) == history.tree_of(store, branch.sha)):
            having.append(branch)
            commits += kept
        else:
            lacking.append(Lacking(branch, picked))
    releases: dict[Ref, str] = {}
    for sha in commits:
        if release := first_release(store, sha):
            releases.setdefault(release, sha)
    in_order = dict(sorted(releases.items(), key=lambda item: item[0].time))
    return Backports(in_order, having, lacking, len(branches[MAX_BRANCHES:]))


def _copies(store: Repo, fix: str, parent: str, merge: str | None, branch: Ref) -> list[str]:
    """The branch's own commits that say that they were picked from the fix, or make its change to the code."""
    own = dict(list(history.parents_between(store, fix, branch.sha).items())[:MAX_COMMITS])
    picks = saying(store, list(own), "cherry", [sha[:10] for sha in (fix, merge) if sha])
    paths = [change.path for change in history.changes(store, parent, fix, renames=False)]
    code = [path for path in paths if not is_minor(path)] or paths
    pairs = [(parent, fix), *((parents[0], sha) for sha, parents in own.items() if len(parents) == 1)]
    changes = line_changes(store, pairs, code[:MAX_PATHS])
    wanted = changes.pop(fix, LineChange())
    return [sha for sha in own if sha in picks or (sha in changes and _holds(changes[sha], wanted))]


def _holds(change: LineChange, wanted: LineChange) -> bool:
    return any(wanted) and wanted.added <= change.added and wanted.removed <= change.removed


def is_reverted(store: Repo, commit: Commit, branch: Ref) -> bool:
    """A later commit says so, and the change can be made again."""
    later = list(history.parents_between(store, commit.sha, branch.sha))[:MAX_COMMITS]
    if not saying(store, later, "revert", (commit.sha[:7], f'"{commit.subject}"')):
        return False
    again = patches.revert(store, history.parents_of(store, commit.sha)[0], commit.sha, branch.sha)
    return again is not None and history.tree_of(store, again) != history.tree_of(store, branch.sha)
