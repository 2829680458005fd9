"""A run's output, kept within a fixed size however much of it there is."""

import errno
import os
import re
import threading
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Self

from firstbad.report.messages import runs as messages
from firstbad.report.safe import redact

HEAD_BYTES = 2 << 20
TAIL_BYTES = 4 << 20
_READ_SIZE = 1 << 16
_MASK = re.compile(r"(?m)^[ \t]*::add-mask::(.+?)\r?$")
_MAX_MASKS = 100
_CANNOT_START = (errno.EACCES, errno.EPERM, errno.ENOTDIR, errno.ENOEXEC)


class HeadAndTail:
    def __init__(self) -> None:
        self.head = bytearray()
        self._tail: deque[bytes] = deque()
        self._tail_size = 0
        self._dropped = 0

    def add(self, data: bytes) -> bool:
        """True when it went to the head."""
        if len(self.head) < HEAD_BYTES:
            self.head += data
            return True
        if self._tail and len(self._tail[-1]) < 4096:  # Millions of tiny pieces would outweigh their bytes.
            self._tail[-1] += data
        else:
            self._tail.append(data)
        self._tail_size += len(data)
        while self._tail_size > TAIL_BYTES:
            size = len(self._tail.popleft())
            self._tail_size -= size
            self._dropped += size
        return False

    @property
    def cut(self) -> bool:
        return bool(self._dropped)

    def tail(self) -> bytes:
        gap = f"\n{messages.output_left_out(self._dropped)}\n".encode() if self._dropped else b""
        return gap + b"".join(self._tail)


class RunLog:
    """The head is written as it comes, so that it can be followed; the tail when the run ends."""

    def __init__(self, path: Path, secrets: Sequence[str]) -> None:
        self._secrets = list(secrets)
        self._file = path.open("wb", buffering=0)
        self._kept = HeadAndTail()
        self._lock = threading.Lock()
        self.error: OSError | None = None
        self._last = b""
        self._masks = 0

    def write(self, data: bytes) -> None:
        with self._lock:
            self._last = data
            if b"::add-mask::" in data and self._masks < _MAX_MASKS:
                found = masks_in(data.decode(errors="surrogateescape"))
                self._secrets += found
                self._masks += len(found)
            if self._kept.add(data):
                self._put(data)

    def last_line(self) -> str:
        line = self._last.rstrip().rpartition(b"\n")[2]
        return redact(line.decode(errors="replace"), self._secrets)[-200:]

    def close(self) -> None:
        with self._lock:
            self._put(self._kept.tail())
            self._file.close()

    def _put(self, data: bytes) -> None:
        if self._file.closed or not data:
            return
        try:
            clean = redact(data.decode(errors="surrogateescape"), self._secrets)
            self._file.write(clean.encode(errors="surrogateescape"))
        except OSError as error:  # The reader must go on draining the pipe, or the test would hang.
            self.error = error


def masks_in(output: str) -> list[str]:
    """The values that a step has asked the runner to hide."""
    found = dict.fromkeys(_MASK.findall(output) if "::add-mask::" in output else ())
    return [text.replace("%0D", "\r").replace("%0A", "\n").replace("%25", "%") for text in found][:_MAX_MASKS]


def for_judges(output: bytes) -> str:
    """Only what is shaped like a token goes now: no judge needs it, and a quoted part would lose the shape."""
    return redact(output.decode(errors="replace"))


class OutputReader(threading.Thread):
    """Hands what programs write to `pipe` on to `write`, until the last of them has closed it."""

    def __init__(self, write: Callable[[bytes], None]) -> None:
        super().__init__(daemon=True)
        self._source, self.pipe = os.pipe()
        self._sentinel = os.urandom(16).hex().encode()
        self._write = write
        self._kept = HeadAndTail()
        self._complete = threading.Event()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *error: object) -> None:
        os.close(self.pipe)

    def not_started(self, program: str, error: OSError) -> int:
        """Say what a shell would, and give its exit code. A fault of the machine is raised."""
        if error.errno not in (errno.ENOENT, *_CANNOT_START):
            raise error
        os.write(self.pipe, os.fsencode(f"{error.filename or program}: {error.strerror}\n"))
        return 127 if error.errno == errno.ENOENT else 126

    @property
    def cut(self) -> bool:
        return self._kept.cut

    def so_far(self) -> bytes:
        """A child left behind may hold the pipe open, so its end is no sign that the output is all in."""
        os.write(self.pipe, self._sentinel)
        self._complete.wait()
        return bytes(self._kept.head) + self._kept.tail()

    def run(self) -> None:
        pending = b""
        try:
            while chunk := os.read(self._source, _READ_SIZE):
                pending += chunk
                if self._sentinel in pending:
                    before, _, pending = pending.partition(self._sentinel)
                    self._take(before)
                    self._complete.set()
                # Whole lines, so that no secret is split past the redaction.
                cut = pending.rfind(b"\n") + 1
                if not cut and len(pending) > _READ_SIZE:
                    cut = pending.rfind(b" ", _READ_SIZE // 2) + 1 or len(pending) - len(self._sentinel)
                self._take(pending[:cut])
                pending = pending[cut:]
            self._take(pending)
        finally:
            self._complete.set()
            os.close(self._source)

    def _take(self, data: bytes) -> None:
        if data:
            self._write(data)
            if not self._complete.is_set():
                self._kept.add(data)
