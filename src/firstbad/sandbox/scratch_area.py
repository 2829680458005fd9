"""The scratch area of one search. It goes when the search ends, or with the next search after a kill."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import psutil

from firstbad.folders import hold, remove
from firstbad.sandbox.process import end_all, running_in

PREFIX = "firstbad-"
_OWNER = "owner"
_SHORT_TEMP = Path("/tmp")
_LONGEST_AREA = 36  # A socket's path has room for about 100 bytes, and Chromium adds 45 to TMPDIR.


@contextlib.contextmanager
def scratch_area(shared: bool) -> Iterator[Path]:
    """Outside the checkout, because tools look for settings and packages in the folders above."""
    temp = Path(tempfile.gettempdir()).resolve()
    for other in temp.glob(f"{PREFIX}*"):
        if _abandoned(other):
            end_all(running_in(other, psutil.pids()))
            remove(other)
    for link in _SHORT_TEMP.glob(f"{PREFIX}*.link"):
        with contextlib.suppress(OSError):  # Another user's is not ours to look through or remove.
            if not link.exists() and link == _link_to(link.readlink()):
                link.unlink()
    area = Path(tempfile.mkdtemp(prefix=PREFIX, dir=temp))
    try:
        with (area / _OWNER).open("wb") as owner:
            hold(owner.fileno())
            owner.write(_signature(area))
            owner.flush()
            if shared:
                area.chmod(0o755)
            if len(str(area)) > _LONGEST_AREA and os.name == "posix":
                with contextlib.suppress(OSError):
                    _link_to(area).symlink_to(area)
            try:
                yield area
            finally:
                if short_way_to(area, area) != area:
                    _link_to(area).unlink(missing_ok=True)
                for part in area.iterdir():  # The owner file goes last: a kill now must not hide the rest.
                    if part.name != _OWNER:
                        remove(part)
    finally:
        remove(area)


def short_way_to(path: Path, area: Path) -> Path:
    """The same place by a short name, where the temporary folder's is too long for a socket."""
    link = _link_to(area)
    return link / path.relative_to(area) if link.is_symlink() and link.resolve() == area else path


def _link_to(area: Path) -> Path:
    return _SHORT_TEMP / f"{area.name}.link"


def _signature(area: Path) -> bytes:
    return b"firstbad scratch area " + os.fsencode(area.name)


def _abandoned(area: Path) -> bool:
    """A name does not make a folder ours, and neither does a copy of the owner file."""
    try:
        if area.is_symlink() or (hasattr(os, "getuid") and area.stat().st_uid != os.getuid()):
            return False
        with (area / _OWNER).open("r+b") as owner:
            if owner.read(1000) != _signature(area):
                return False
            owner.seek(0)
            hold(owner.fileno())
    except OSError:
        return False
    return True
