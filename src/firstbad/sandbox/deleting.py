"""Deletes large folders in another process. On a slow disk that takes minutes, which nobody should wait for."""

import contextlib
import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import psutil

from firstbad import folders
from firstbad.sandbox.machine import SMALL_DISK_BYTES
from firstbad.stopping import POLL_SECONDS, check_stop

FEW_FILES = 1000  # Deleting fewer costs less than starting a process for it.
_NEEDED_BY_PYTHON = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SYSTEMROOT")


class Trash:
    """Where a search moves what a run has left. With `waits`, as for a benchmark, no run overlaps the deleting.

    `folder` lies directly in the scratch area. With `may_sudo`, a run may have left files of root's there.
    """

    def __init__(self, folder: Path, waits: bool, may_sudo: bool = False) -> None:
        folder.mkdir(mode=0o700)
        self._folder, self._waits, self._may_sudo = folder, waits, may_sudo
        self._area = folder.parent.resolve()
        self._enough_space = max(shutil.disk_usage(folder).free // 2, SMALL_DISK_BYTES)
        self._deleting: list[threading.Thread] = []

    def discard(self, path: Path) -> None:
        """Afterwards nothing is at `path`."""
        if holds_more_than(FEW_FILES, path):
            with contextlib.suppress(OSError):  # Such as a folder that may not be written to.
                moved = path.rename(self._folder / os.urandom(8).hex())
                self._deleting.append(delete_in_background([moved]))
        if self._may_sudo:
            with contextlib.suppress(PermissionError):
                folders.remove(path)
            if os.path.lexists(path):
                _remove_as_root(path, self._area)
        folders.remove(path)
        for deleting in self._deleting:
            while deleting.is_alive() and (
                self._waits or shutil.disk_usage(self._folder).free < self._enough_space
            ):
                check_stop()
                deleting.join(POLL_SECONDS)


def remove_roots_folders(area: Path) -> None:
    """Those that we could not empty. Without any, `sudo` is not called."""
    waiting = [str(area)] if os.name == "posix" and os.geteuid() != 0 else []
    while waiting:
        with contextlib.suppress(OSError), os.scandir(waiting.pop()) as entries:
            for entry in [entry for entry in entries if entry.is_dir(follow_symlinks=False)]:
                if entry.stat(follow_symlinks=False).st_uid == os.geteuid():
                    waiting.append(entry.path)
                else:
                    _remove_as_root(Path(entry.path), area)


def _remove_as_root(path: Path, area: Path) -> None:
    """Only strictly inside `area`, and not through a link or a mount, which may lead out of it."""
    real = path.parent.resolve() / path.name
    if os.name != "posix" or path.name == ".." or area not in real.parents:
        return
    with contextlib.suppress(OSError, psutil.Error):
        mounts = (Path(each.mountpoint) for each in psutil.disk_partitions(all=True))
        if any(
            area in mount.parents and (mount.is_relative_to(real) or mount in real.parents)
            for mount in mounts
        ):
            return
        subprocess.run(
            ["sudo", "-n", "rm", "-rf", "--", real],
            cwd=real.anchor,
            env={"PATH": os.environ.get("PATH", os.defpath)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            check=False,
        )


def holds_more_than(count: int, path: Path) -> bool:
    """Links are not followed."""
    waiting = [] if os.path.islink(path) else [str(path)]
    while waiting:
        with contextlib.suppress(OSError), os.scandir(waiting.pop()) as entries:
            for entry in entries:
                count -= 1
                if count < 0:
                    return True
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(entry.path)
    return False


def delete_in_background(paths: Sequence[Path], lock: int | None = None) -> threading.Thread:
    """In this order, by a process that may outlive us and keeps the file `lock` open. The thread ends with it."""
    how: dict[str, Any] = {"start_new_session": True, "pass_fds": [] if lock is None else [lock]}
    if sys.platform == "win32":
        how = {"creationflags": subprocess.DETACHED_PROCESS | subprocess.IDLE_PRIORITY_CLASS}
    # It has no token and none of our streams, whose reader would wait for it.
    process = subprocess.Popen(
        [sys.executable, "-I", "-S", folders.__file__, *paths],
        cwd=paths[0].anchor,
        env={name: os.environ[name] for name in _NEEDED_BY_PYTHON if name in os.environ},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        **how,
    )
    with contextlib.suppress(psutil.Error, OSError):
        if sys.platform != "win32":
            psutil.Process(process.pid).nice(19)  # On Linux, its share of the disk follows from this.
    waiter = threading.Thread(target=process.wait, daemon=True)
    waiter.start()
    return waiter
