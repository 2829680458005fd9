"""Keeps tested code away from the token and the runner, as far as that can be done inside one job."""

import contextlib
import ctypes
import os
import stat
import sys
from collections.abc import Iterator
from pathlib import Path

from firstbad.action.runner import RunnerEnv
from firstbad.folders import give

_PR_SET_DUMPABLE = 4
_TOKENS = ("INPUT_TOKEN", "INPUT_ENV", "INPUT_PLAN", "GITHUB_TOKEN", "GH_TOKEN")


def hide_token() -> None:
    """Children do not inherit it, and on Linux cannot read it from our memory or `/proc` entry."""
    for name in _TOKENS:
        os.environ.pop(name, None)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)


def tested_user(runner: RunnerEnv) -> int | None:
    return runner.run_as if sys.platform == "linux" and os.geteuid() == 0 else None


@contextlib.contextmanager
def runner_files_closed(runner: RunnerEnv, private: Path) -> Iterator[None]:
    """In the container, let the other user into our private folder and out of the runner's."""
    user = tested_user(runner)
    with contextlib.ExitStack() as reopen:
        if user is not None:
            private.chmod(0o755)
            for folder in _folders_to_close(runner, user):
                reopen.callback(folder.chmod, stat.S_IMODE(folder.stat().st_mode))
                folder.chmod(0o700)
        yield


def restore_owner(runner: RunnerEnv, out: Path) -> None:
    """Files of root's in a mount would break later steps, and the next job on a runner that is kept."""
    workspace = runner.workspace
    if tested_user(runner) is None or workspace is None or not (workspace.exists() and out.exists()):
        return
    owner = workspace.stat()
    mounts = (workspace, runner.temp)
    if out not in mounts:
        give(out, owner.st_uid)
    made = [folder for folder in out.parents if any(mount in folder.parents for mount in mounts)]
    for path in [*made, *([] if out not in mounts else out.rglob("*"))]:
        if path.lstat().st_uid == 0:
            os.chown(path, owner.st_uid, owner.st_gid, follow_symlinks=False)


def host_path(runner: RunnerEnv, path: Path) -> str:
    """The runner translates paths on their way into a container, but not outputs on their way out."""
    mounts = _mounts(runner)
    if mounts is None or runner.workspace is None:
        return str(path)
    if path.is_relative_to(runner.workspace):
        return str(path.relative_to(runner.workspace))
    work = os.environ.get("RUNNER_WORKSPACE")
    if work and path.is_relative_to(mounts / "runner_temp"):
        return str(Path(work).parent / "_temp" / path.relative_to(mounts / "runner_temp"))
    return str(path)


def _mounts(runner: RunnerEnv) -> Path | None:
    """The container's own folder in which the runner mounts all of its files."""
    workspace = runner.workspace
    inside = runner.run_as and workspace and workspace.parts[-2:] == ("github", "workspace")
    return workspace.parent if inside and workspace else None


def _folders_to_close(runner: RunnerEnv, user: int) -> Iterator[Path]:
    """Folders above the mounts, so that closing them changes nothing on the host."""
    mounts = _mounts(runner)
    if mounts is None:
        return
    yield mounts
    socket = mounts.parent / "var/run/docker.sock"
    if socket.exists():
        facts = socket.stat()
        if facts.st_mode & stat.S_IWOTH or user in (facts.st_uid, facts.st_gid):
            yield socket.parent
