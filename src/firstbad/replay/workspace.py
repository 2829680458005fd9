"""A job's folders. Tested code can write to them and we may be root, so nothing read here is trusted."""

import hashlib
import os
import stat
from collections.abc import Iterator, Sequence
from pathlib import Path

from firstbad.folders import remove
from firstbad.replay.transfer import matching_files
from firstbad.report.errors.workflows import JobRefusal
from firstbad.sandbox.interfaces import Run
from firstbad.workflow.steps.checkouts import Checkout
from firstbad.workflow.syntax.document import MAX_BYTES


def make_workspace(run: Run, main: Checkout, others: Sequence[Checkout]) -> Path:
    """`GITHUB_WORKSPACE`, with the scratch tree at the main checkout's `path`."""
    for checkout in (main, *others):
        if checkout.is_outside:
            raise JobRefusal.CHECKOUT_OUTSIDE.error(path=checkout.path)
    if main.path == ".":
        return run.tree
    workspace = run.tree.parent
    if main.path == run.tree.name:
        return workspace
    if any(checkout.path.split("/")[0] == run.tree.name for checkout in (main, *others)):
        workspace = run.state / "workspace"
    link = workspace / main.path
    link.parent.mkdir(parents=True, exist_ok=True)
    try:
        link.symlink_to(run.tree, target_is_directory=True)
    except OSError:
        if os.name != "nt" or run.execute(["cmd", "/c", "mklink", "/J", str(link), str(run.tree)]).code != 0:
            raise
    run.share(workspace)
    return workspace


def read_owned(path: Path, user: int | None) -> bytes | None:
    """The start of a plain file, provided that the tested code's user owns it."""
    flags = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
    try:
        with open(os.open(path, flags), "rb") as file:
            info = os.fstat(file.fileno())
            return (
                file.read(MAX_BYTES + 1)
                if stat.S_ISREG(info.st_mode) and user in (None, info.st_uid)
                else None
            )
    except (OSError, ValueError):
        return None


def hash_files(patterns: Sequence[str], workspace: Path, tree: Path) -> str:
    whole = hashlib.sha256()
    files = [Path(path).resolve() for path in matching_files(patterns, str(workspace))]
    inside = [path for path in files if any(path.is_relative_to(top.resolve()) for top in (workspace, tree))]
    for path in inside:
        with path.open("rb") as file:
            whole.update(hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest() if inside else ""


class InstalledFiles:
    """What an install left at the top of some folders, so that what a test adds can be taken out again."""

    def __init__(self, folders: Sequence[Path], tree: Path) -> None:
        self._tree = tree
        self._folders = [folder for folder in folders if folder != tree]
        self._paths = set(self._listing())

    def restore(self) -> None:
        for path in set(self._listing()) - self._paths:
            remove(path)

    def _listing(self) -> Iterator[Path]:
        for folder in self._folders:
            for child in self._children(folder):
                yield child
                yield from self._children(child)

    def _children(self, folder: Path) -> list[Path]:
        plain = folder.is_dir() and not folder.is_symlink() and folder.resolve() != self._tree.resolve()
        return list(folder.iterdir()) if plain and os.access(folder, os.R_OK) else []
