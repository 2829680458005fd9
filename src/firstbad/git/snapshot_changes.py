"""What lies between two snapshots, and the git side of going from one to the other."""

import os
from collections.abc import Collection
from pathlib import Path

from firstbad.git import history, patches
from firstbad.git.repo import QuickRepo
from firstbad.git.snapshots import Worktree


def differences(worktree: Worktree, old: str, new: str) -> list[patches.FileChange]:
    return patches.file_changes(worktree.repo, old, new, renames=False)


def changed_paths(worktree: Worktree, old: str, new: str) -> set[str]:
    return {change.path for change in differences(worktree, old, new)}


def patch(worktree: Worktree, old: str, new: str) -> str:
    return worktree.repo.run("diff-tree", "-p", "-M", old, new).decode(errors="replace")


def outside_sparse_checkout(worktree: Worktree) -> set[str]:
    flagged = (row[2:] for row in worktree.repo.paths("ls-files", "-z", "-t") if row.startswith("S"))
    return {path for path in flagged if not os.path.lexists(worktree.root / path)}


def write_files(worktree: Worktree, tree: str, paths: Collection[str], folder: Path) -> None:
    """Write some of a snapshot's files under an empty folder."""
    folder.mkdir(parents=True, exist_ok=True)
    with worktree.raw_git() as raw:
        raw.run("read-tree", tree)
        raw.run("checkout-index", f"--prefix={folder.as_posix()}/", "-z", "--stdin", stdin=_joined(paths))


def ignored_at(worktree: Worktree, tree: str, paths: Collection[str], folder: Path) -> set[str]:
    """Which of these paths the snapshot's own ignore files cover. `folder` is empty, and ours to fill."""
    if not paths:
        return set()
    rules = [
        name for name in history.list_files(worktree.repo, tree) if name.rpartition("/")[2] == ".gitignore"
    ]
    write_files(worktree, tree, set(rules) - outside_sparse_checkout(worktree), folder)
    elsewhere = QuickRepo(folder, {"GIT_DIR": str(worktree.repo.git_dir), "GIT_WORK_TREE": str(folder)})
    # The leading ./ keeps a name that starts with a colon from reading as pathspec magic.
    reply = elsewhere.call(
        "check-ignore", "--no-index", "-z", "--stdin", stdin=_joined([f"./{p}" for p in paths])
    )
    if reply.code > 1:
        return set(paths)
    return {os.fsdecode(name).removeprefix("./") for name in reply.out.split(b"\0") if name}


def without_change(worktree: Worktree, now: str, before: str, after: str) -> str | None:
    """The tree of `now` with the change from `before` to `after` taken back; None when that conflicts.

    It is the merge that a search's revert check makes, so the two agree.
    """
    with worktree.raw_git() as raw:
        reverted = patches.revert(raw, after, before, now)
        return reverted and history.tree_of(raw, reverted)


def _joined(paths: Collection[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)
