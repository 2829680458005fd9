"""All that we tell the runner: log lines, outputs and the step summary. No text in them is a command."""

import sys
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

from firstbad.report import safe
from firstbad.report.messages import action_log as log

SUMMARY_LIMIT = 1_000_000  # The runner drops a summary of more than 1 MiB whole.
OUTPUTS = ("status", "culprit", "parent", "dependency", "result", "comment-url")


class Console:
    def __init__(self, environ: Mapping[str, str]) -> None:
        self.secrets: Sequence[str] = ()
        self._outputs = environ.get("GITHUB_OUTPUT")
        self._summary = environ.get("GITHUB_STEP_SUMMARY")
        self._values: dict[str, str] = {}
        self._warned: set[str] = set()
        self._lock = threading.Lock()

    def say(self, text: str) -> None:
        self._print(self._line(text))

    def warn(self, text: str) -> None:
        if text not in self._warned:
            self._warned.add(text)
            self._annotate("warning", text)

    def fail(self, text: str) -> None:
        self._annotate("error", text)

    def output(self, values: Mapping[str, str]) -> None:
        self._values |= values

    def write_outputs(self) -> None:
        """Every value is one line, so none can start another."""
        lines = (
            f"{name}={' '.join(safe.log_text(text).splitlines())}\n" for name, text in self._values.items()
        )
        self._append(self._outputs, "".join(lines))

    def summarise(self, markdown: str) -> None:
        self._append(self._summary, f"{markdown.rstrip()}\n\n")

    def _line(self, text: str) -> str:
        return safe.one_line(safe.redact(safe.printable(text), self.secrets), 4000)

    def _annotate(self, level: str, text: str) -> None:
        self._print(f"::{level} title=firstbad::{self._line(text).replace('%', '%25')}")

    def _print(self, line: str) -> None:
        with self._lock:  # The runner reads UTF-8, whatever the locale says.
            sys.stdout.buffer.write(f"{line}\n".encode())
            sys.stdout.flush()

    def _append(self, path: str | None, text: str) -> None:
        try:
            if path:
                with Path(path).open("ab") as file:
                    file.write(text.encode())
        except OSError as error:
            self.warn(log.UNWRITABLE.format(path=path, error=error.strerror))
