"""Job logs: fetched without the token, cut to the failed step, and cleaned of the runner's additions."""

import re
from collections import deque

import requests

from firstbad.github.types import timestamp

KEPT_BYTES = 8 * 1024 * 1024
_STAMP = re.compile(r"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.\d+)?Z ?")
_STEP_FAILED = re.compile(r"##\[error\](Process completed with exit code|The (operation|action) .*)")


def download(url: str) -> str:
    """The end of the text, where a failure is. Empty when it cannot be had: logs are optional."""
    chunks: deque[bytes] = deque()
    size = 0
    try:
        with requests.get(url, stream=True, timeout=30) as response:
            response.raise_for_status()
            for chunk in response.iter_content(65536):
                chunks.append(chunk)
                size += len(chunk)
                while size > KEPT_BYTES:
                    size -= len(chunks.popleft())
    except requests.RequestException:
        return ""
    return b"".join(chunks).decode(errors="replace")  # Always UTF-8, but cut anywhere.


def failed_step_output(log: str, started: float = 0.0, ended: float = 0.0) -> str:
    """What the step printed. Its times, when known, tell it from other steps that were allowed to fail."""
    stamped = _stamped_lines(log)
    during = [text for when, text in stamped if started <= when <= ended] if started else []
    lines = during if any(map(_STEP_FAILED.match, during)) else [text for _, text in stamped]
    end = next((at for at, text in enumerate(lines) if _STEP_FAILED.match(text)), None)
    if end is not None:
        start = max((at for at in range(end) if lines[at].startswith("##[group]Run ")), default=None)
        lines = lines[start:end]
        if start is not None and "##[endgroup]" in lines:  # It ends the runner's echo of the script.
            lines = lines[lines.index("##[endgroup]") + 1 :]
    return "\n".join(re.sub(r"^##\[\w+\]", "", text) for text in lines if text != "##[endgroup]")


def plain_lines(log: str) -> list[str]:
    return [text for _, text in _stamped_lines(log)]


def _stamped_lines(log: str) -> list[tuple[float, str]]:
    return [_unstamp(line) for line in log.replace("\ufeff", "").replace("\r\n", "\n").split("\n")]


def _unstamp(line: str) -> tuple[float, str]:
    stamp = _STAMP.match(line)
    return (timestamp(f"{stamp[1]}Z"), line[stamp.end() :]) if stamp else (0.0, line)
