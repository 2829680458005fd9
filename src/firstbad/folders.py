"""Writing, removing, locking and handing over files and folders. Agent hooks import this: keep it light."""

import contextlib
import errno
import os
import stat
import sys
from pathlib import Path

FULL_DISK_BYTES = 64 << 10


def write_atomically(path: Path, data: bytes, mode: int | None = None, durable: bool = False) -> None:
    """A kill leaves the old file or the new one. A link at `path` is replaced, never followed.

    Without a `mode`, the umask decides. `durable` also survives a power cut.
    """
    draft = path.with_name(f".{path.name[:100]}.{os.urandom(4).hex()}.tmp")
    first_mode = 0o666 if mode is None else 0o600
    with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, first_mode)) as file:
        try:
            file.write(data)
            file.flush()
            if durable:
                os.fsync(file.fileno())
            file.close()  # Windows renames no open file.
            if mode is not None:
                draft.chmod(mode)
            draft.replace(path)
        except BaseException:
            draft.unlink(missing_ok=True)
            raise


def remove(path: Path) -> None:
    """Delete a file, link or folder, read-only parts included. Links are not followed."""
    import shutil

    if path.is_symlink() or not path.is_dir():
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            path.unlink()
        return
    shutil.rmtree(path, ignore_errors=True)
    if path.exists():
        _unlock(str(path))
        for folder, folders, files in os.walk(path):
            for name in folders + (files if os.name == "nt" else []):
                _unlock(os.path.join(folder, name))
        shutil.rmtree(path, ignore_errors=True)


def empty(path: Path, user: int | None) -> None:
    remove(path)
    path.mkdir(parents=True, exist_ok=True)
    give(path, user)


def give(path: Path, user: int | None) -> None:
    """Make `user` the owner of a path and all under it. Links are not followed."""
    if user is None:
        return
    os.chown(path, user, user, follow_symlinks=False)
    if path.is_dir() and not path.is_symlink():
        for _, folders, files, handle in os.fwalk(path):
            for name in folders + files:
                os.chown(name, user, user, dir_fd=handle, follow_symlinks=False)


def check_space(folder: Path) -> None:
    """Programs report a full disk in many ways, some of which look like a failing test."""
    import shutil

    if shutil.disk_usage(folder).free < FULL_DISK_BYTES:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(folder))


def hold(handle: int) -> None:
    """Lock an open file or raise `OSError`. The system lets go of it however the process dies."""
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(handle, msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _unlock(path: str) -> None:
    if not os.path.islink(path):
        with contextlib.suppress(OSError):
            os.chmod(path, stat.S_IRWXU)


if __name__ == "__main__":  # As `sandbox/deleting.py` starts it, with only the standard library.
    for argument in sys.argv[1:]:
        remove(Path(argument))
