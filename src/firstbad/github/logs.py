"""Job logs: fetched without the token, cut to the failed step, and cleaned of the runner's additions."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import requests

from firstbad.github.types import timestamp

HEAD_BYTES = 2 * 1024 * 1024  # The start has the versions.
KEPT_BYTES = 8 * 1024 * 1024  # The end has the failure.
_STAMP = re.compile(r"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.\d+)?Z ?")
_STEP_FAILED = re.compile(
    r"##\[error\](Process completed with exit code|The operation was canceled|The action .*has timed out)"
)
_SCRIPT_FAILED = re.compile(r"##\[error\]Process completed")
_RUN, _END_GROUP, _ERROR, _POST_STEP = "##[group]Run ", "##[endgroup]", "##[error]", "Post job cleanup."
_ACTION = re.compile(r"[\w.-]+/\S+@\S+|\./\S*|docker://\S+")
_NO_OUTPUT = (_END_GROUP, "##[start-action ", "##[end-action ", "##[debug]")
_LONGEST_HEADER = 5000  # Lines: the script and every variable.


class _StepLog(NamedTuple):
    started: float
    failed: float  # The time of its last line, which is an error.
    lines: Sequence[str]
    by_exit: bool  # The runner ended it. An action's own error looks like an annotation, which fails nothing.


def download(url: str) -> str:
    """Empty when it cannot be had: logs are optional."""
    try:
        with requests.get(url, stream=True, timeout=30) as response:
            response.raise_for_status()
            return head_and_tail(response.iter_content(65536)).decode(errors="replace")  # Always UTF-8.
    except requests.RequestException:
        return ""


def head_and_tail(chunks: Iterable[bytes]) -> bytes:
    """A long log loses whole lines from its middle."""
    head, size, is_cut = bytearray(), 0, False
    tail: deque[bytes] = deque()
    for chunk in chunks:
        if len(head) < HEAD_BYTES:
            head += chunk
            continue
        tail.append(chunk)
        size += len(chunk)
        while size > KEPT_BYTES and len(tail) > 1:
            size, is_cut = size - len(tail.popleft()), True
    end = b"".join(tail)
    return bytes(head[: head.rfind(b"\n") + 1] + end[end.find(b"\n") + 1 :] if is_cut else head + end)


def failed_step_output(log: str, started: float = 0.0, ended: float = 0.0) -> str:
    """What the step printed. Its times, when known, tell it from other steps that were allowed to fail."""
    stamped = _stamped_lines(log)
    steps = list(_steps_with_errors(stamped))
    # The API's times are whole seconds, which neighbouring steps share.
    if during := [step for step in steps if started and started <= step.failed <= ended]:
        step = min(during, key=lambda step: (step.started < started, not step.by_exit, -step.failed))
        lines = step.lines
    elif steps:
        lines = next((step for step in steps if step.by_exit), steps[-1]).lines
    else:
        lines = [text for _, text in stamped]
    return "\n".join(re.sub(r"^##\[\w+\]", "", text) for text in lines if not text.startswith(_NO_OUTPUT))


def plain_lines(log: str) -> list[str]:
    return [text for _, text in _stamped_lines(log)]


def _steps_with_errors(stamped: Sequence[tuple[float, str]]) -> Iterator[_StepLog]:
    lines = [text for _, text in stamped]
    starts = {0: 0, **_headers(lines), **{at: at for at, text in enumerate(lines) if text == _POST_STEP}}
    script = None  # The last one that began, unless it is known to have ended.
    for start, stop in pairwise([*sorted(starts), len(lines)]):
        first = starts[start]
        script = start if any(text.startswith("shell: ") for text in lines[start:first]) else script
        errors = [at for at in range(first, stop) if lines[at].startswith(_ERROR)]
        if exits := [at for at in errors if _STEP_FAILED.match(lines[at])]:
            # Only a script ends so. What looked like an action's start, the script printed itself.
            began = script if script is not None and _SCRIPT_FAILED.match(lines[exits[0]]) else start
            script, end = None, exits[0]
            yield _StepLog(stamped[began][0], stamped[end][0], lines[starts[began] : end], by_exit=True)
        elif errors:
            yield _StepLog(stamped[start][0], stamped[errors[-1]][0], lines[first:stop], by_exit=False)


def _headers(lines: Sequence[str]) -> dict[int, int]:
    """Where the runner's echo of each step begins, and where the step's output does.

    A step can print `::group::Run …` too, so a group counts by what it holds.
    """
    whole, bare = {}, {}
    for at in (at for at, text in enumerate(lines) if text.startswith(_RUN)):
        title, following = lines[at].removeprefix(_RUN), range(at + 1, min(at + _LONGEST_HEADER, len(lines)))
        end = next((end for end in following if lines[end].startswith((_END_GROUP, _RUN))), None)
        if end is None or lines[end] != _END_GROUP:
            continue
        first = lines[at + 1]
        is_action = _ACTION.fullmatch(title) and first in ("with:", "env:", _END_GROUP)
        is_echo = title.strip() in first or first.startswith("shell: ")
        if is_action or (is_echo and any(text.startswith("shell: ") for text in lines[at + 1 : end])):
            whole[at] = end + 1
        elif first == _END_GROUP or re.sub(r"\x1b\[[\d;]*m", "", first) == title:
            bare[at] = end + 1
    names_shells = any(not _ACTION.fullmatch(lines[at].removeprefix(_RUN)) for at in whole)
    return whole if names_shells else whole | bare


def _stamped_lines(log: str) -> list[tuple[float, str]]:
    return [_unstamp(line) for line in log.replace("\ufeff", "").replace("\r\n", "\n").split("\n")]


def _unstamp(line: str) -> tuple[float, str]:
    stamp = _STAMP.match(line)
    return (timestamp(f"{stamp[1]}Z"), line[stamp.end() :]) if stamp else (0.0, line)
