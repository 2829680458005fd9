"""What lies between two snapshots, and the git side of going from one to the other."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from firstbad.git import patches
from firstbad.git.snapshots import GITLINK, Worktree


class Difference(NamedTuple):
    path: str
    old_mode: str
    new_mode: str
    new_id: str

    @property
    def is_submodule(self) -> bool:
        return GITLINK in (self.old_mode, self.new_mode)


def differences(worktree: Worktree, old: str, new: str) -> list[Difference]:
    fields = iter(
        worktree.repo.paths("diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", old, new)
    )
    found = []
    for header in fields:
        old_mode, new_mode, _, new_id, _ = header[1:].split()
        found.append(Difference(next(fields), old_mode, new_mode, new_id))
    return found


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
    names = worktree.repo.paths("ls-tree", "-r", "-z", "--name-only", tree)
    rules = [name for name in names if name.rpartition("/")[2] == ".gitignore"]
    write_files(worktree, tree, set(rules) - outside_sparse_checkout(worktree), folder)
    elsewhere = type(worktree.repo)(
        folder, {"GIT_DIR": str(worktree.repo.git_dir), "GIT_WORK_TREE": str(folder)}
    )
    # The leading ./ keeps a name that starts with a colon from reading as pathspec magic.
    reply = elsewhere.call(
        "check-ignore", "--no-index", "-z", "--stdin", stdin=_joined([f"./{p}" for p in paths])
    )
    if reply.code > 1:
        return set(paths)
    return {os.fsdecode(name).removeprefix("./") for name in reply.out.split(b"\0") if name}


def without_change(worktree: Worktree, now: str, before: str, after: str) -> tuple[str | None, list[str]]:
    """The tree of `now` with the change from `before` to `after` taken back; or None, and the files that
    changed both then and since. It is the merge that a search's revert check makes, so the two agree."""
    with worktree.raw_git() as raw:
        if reverted := patches.revert(raw, after, before, now):
            return raw.text("rev-parse", f"{reverted}^{{tree}}"), []
    since = {change.path for change in differences(worktree, after, now)}
    return None, sorted(since & {change.path for change in differences(worktree, before, after)})


def _joined(paths: Collection[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)
