"""Tells a fault of the machine from a fault of the commit: no disk space, no memory, or no more processes."""

import contextlib
import re
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from firstbad.folders import FULL_DISK_BYTES
from firstbad.report.errors.sandbox import Shortage

SMALL_DISK_BYTES = 1 << 30
KILLED = 137

_COMPLAINTS = {
    Shortage.DISK: re.compile(
        r"(?i)no space left on device|\b(?-i:ENOSPC|EDQUOT)\b|dis[ck] quota exceeded"
        r"|not enough space on the disk|database or disk is full"
    ),
    Shortage.PROCESSES: re.compile(
        r"(?i)fork(/exec \S{1,300}|\(\))?( failed)?: (retry: )?"
        r"(resource temporarily unavailable|cannot allocate memory)"
        r"|\bcan(no|')t fork\b|spawn \S{0,300} ?EAGAIN|can't start new thread|unable to create (new )?native thread"
        r"|pthread_create failed|failed to create new OS thread"
    ),
}
# What a project holds if it prints such a complaint on purpose. These are for `git grep -E` too.
_MENTIONS = {
    Shortage.DISK: re.compile(
        "no space left|ENOSPC|EDQUOT|quota exceeded|not enough space|disk is full|/dev/full"
        "|StorageFull|pyfakefs|(error|errno)[( =:]+(28|122)[^0-9]"
    ),
    Shortage.PROCESSES: re.compile(
        "temporarily unavailable|cannot allocate memory|can(no|')t fork|EAGAIN|ENOMEM|new thread"
        "|native thread|pthread_create failed|new OS thread|RLIMIT_NPROC|ulimit -u"
    ),
}
_KILL = re.compile(r"(?i)\bkilled\b|SIGKILL|signal:? 9\b|\b137\b|code:? -9\b|crashed|OOM")


class MachineWatch:
    """Over one run. A build may remove its half-written file, so a look at the disk afterwards is not enough."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._kills = _oom_kills()
        self._outputs: list[str] = []
        self._killed = False
        self.count_from_now()

    def count_from_now(self) -> None:
        self._free = self._least_free = shutil.disk_usage(self._folder).free
        self._written = _bytes_written()

    def sample(self) -> None:
        self._least_free = min(self._least_free, shutil.disk_usage(self._folder).free)

    def saw(self, code: int | None, output: str) -> None:
        self._outputs.append(output)
        self._killed |= code == KILLED

    def shortage(self, project_mentions: Callable[[str], bool]) -> tuple[Shortage, str] | None:
        """For a run that did not pass: what ran out, and the words that say so."""
        self.sample()
        said = {kind: _first(pattern, self._outputs) for kind, pattern in _COMPLAINTS.items()}
        # Pipes and overwritten files count as written too, so on a large disk that alone proves nothing.
        filled = _bytes_written() - self._written >= self._free - FULL_DISK_BYTES
        if self._least_free < FULL_DISK_BYTES or (
            filled and (said[Shortage.DISK] or self._free < SMALL_DISK_BYTES)
        ):
            return Shortage.DISK, said[Shortage.DISK]
        # The count is the whole machine's, so the run must show a kill as well.
        if _oom_kills() > self._kills and (self._killed or _first(_KILL, self._outputs)):
            return Shortage.MEMORY, ""
        for kind, words in said.items():
            if words and not project_mentions(_MENTIONS[kind].pattern):
                return kind, words
        return None


def _first(pattern: re.Pattern[str], outputs: Sequence[str]) -> str:
    return next((found[0] for output in outputs if (found := pattern.search(output))), "")


def _bytes_written() -> int:
    """By this process, and by all the children that have ended."""
    return _counter("/proc/self/io", "wchar:")


def _oom_kills() -> int:
    return _counter("/proc/vmstat", "oom_kill")


def _counter(path: str, name: str) -> int:
    """Only Linux has these."""
    with contextlib.suppress(OSError, ValueError):
        words = Path(path).read_text().split()
        return int(words[words.index(name) + 1])
    return 0
