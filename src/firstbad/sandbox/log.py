"""A run's output, kept within a fixed size however much of it there is."""

import threading
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from firstbad.report.safe import redact

HEAD_BYTES = 2 << 20
TAIL_BYTES = 4 << 20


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

    def tail(self) -> bytes:
        gap = f"\n[firstbad left out {self._dropped:,} bytes here]\n".encode() if self._dropped else b""
        return gap + b"".join(self._tail)


class RunLog:
    """The head is written as it comes, so that it can be followed; the tail when the run ends."""

    def __init__(self, path: Path, secrets: Sequence[str]) -> None:
        self._secrets = secrets
        self._file = path.open("wb", buffering=0)
        self._kept = HeadAndTail()
        self._lock = threading.Lock()
        self.error: OSError | None = None
        self._last = b""

    def write(self, data: bytes) -> None:
        with self._lock:
            self._last = data
            if self._kept.add(data):
                self._put(data)

    def text(self, data: bytes) -> str:
        return redact(data.decode(errors="replace"), self._secrets)

    def last_line(self) -> str:
        return self.text(self._last.rstrip().rpartition(b"\n")[2])[-200:]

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
