"""The scratch area of one search. It goes after the answer, or with the next search after a kill."""

import contextlib
import os
import tempfile
import threading
from collections.abc import Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO

import psutil

from firstbad.folders import hold, remove
from firstbad.sandbox.deleting import delete_in_background, holds_more_than, remove_roots_folders
from firstbad.sandbox.process import end_all, running_in

PREFIX = "firstbad-"
SMALL_AREA = 5000  # Files. Such an area is gone when the search ends, unless the disk is very slow.
LONGEST_WAIT = 1.0
_OWNER = "owner"
_SHORT_TEMP = Path("/tmp")
_LONGEST_AREA = 36  # A socket's path has room for about 100 bytes, and Chromium adds 45 to TMPDIR.
_POSTPONED: ContextVar[contextlib.ExitStack | None] = ContextVar("postponed", default=None)


@contextlib.contextmanager
def deleting_last() -> Iterator[None]:
    """An area that closes in here stays until the end, or until the next one opens. Give the answer in here."""
    with contextlib.ExitStack() as postponed:
        before = _POSTPONED.set(postponed)
        try:
            yield
        finally:
            _POSTPONED.reset(before)


@contextlib.contextmanager
def scratch_area(shared: bool, may_sudo: bool = False) -> Iterator[Path]:
    """Outside the checkout, because tools look for settings and packages in the folders above."""
    temp = Path(tempfile.gettempdir()).resolve()
    if postponed := _POSTPONED.get():
        postponed.close()
    _delete_abandoned(temp)
    area = Path(tempfile.mkdtemp(prefix=PREFIX, dir=temp))
    with contextlib.ExitStack() as end:
        end.callback(remove, area)
        owner = end.enter_context((area / _OWNER).open("wb"))
        hold(owner.fileno())
        owner.write(_signature(area))
        owner.flush()
        end.pop_all()
    try:
        if shared:
            area.chmod(0o755)
        if len(str(area)) > _LONGEST_AREA and os.name == "posix":
            with contextlib.suppress(OSError):
                _link_to(area).symlink_to(area)
        yield area
    finally:
        if postponed:
            postponed.callback(_delete, area, owner, may_sudo)
        else:
            _delete(area, owner, may_sudo)


def short_way_to(path: Path, area: Path) -> Path:
    """The same place by a short name, where the temporary folder's is too long for a socket."""
    link = _link_to(area)
    return link / path.relative_to(area) if link.is_symlink() and link.resolve() == area else path


def _link_to(area: Path) -> Path:
    return _SHORT_TEMP / f"{area.name}.link"


def _signature(area: Path) -> bytes:
    return b"firstbad scratch area " + os.fsencode(area.name)


def _delete_abandoned(temp: Path) -> None:
    for area in temp.glob(f"{PREFIX}*"):
        if owner := _take_over(area):
            end_all(running_in(area, psutil.pids()))
            _delete(area, owner)
    for link in _SHORT_TEMP.glob(f"{PREFIX}*.link"):
        with contextlib.suppress(OSError):  # Another user's is not ours to look through or remove.
            if not link.exists() and link == _link_to(link.readlink()):
                link.unlink()


def _take_over(area: Path) -> BinaryIO | None:
    """The locked owner file of an abandoned area. A name does not make a folder ours, nor does a copy of the file."""
    with contextlib.suppress(OSError), contextlib.ExitStack() as end:
        if area.is_symlink() or (hasattr(os, "getuid") and area.stat().st_uid != os.getuid()):
            return None
        owner = end.enter_context((area / _OWNER).open("r+b"))
        if owner.read(1000) == _signature(area):
            owner.seek(0)
            hold(owner.fileno())
            end.pop_all()
            return owner
    return None


def _delete(area: Path, owner: BinaryIO, may_sudo: bool = False) -> None:
    """Whatever this leaves keeps its owner file, by which a later search will know it."""
    with contextlib.suppress(OSError), owner:
        if short_way_to(area, area) != area:
            _link_to(area).unlink(missing_ok=True)
        if may_sudo:
            remove_roots_folders(area)
        parts = [part for part in area.iterdir() if part.name != _OWNER]
        if holds_more_than(SMALL_AREA, area) or not _deleted_in_time(parts):
            delete_in_background([*parts, area], lock=owner.fileno())
        else:
            owner.close()  # Windows deletes no open file.
            remove(area)


def _deleted_in_time(parts: list[Path]) -> bool:
    deleting = threading.Thread(target=lambda: list(map(remove, parts)), daemon=True)
    deleting.start()
    deleting.join(LONGEST_WAIT)
    return not deleting.is_alive()
