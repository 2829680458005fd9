"""A failure in a few lines, and the paths that it mentions."""

import re
from collections.abc import Callable, Sequence
from textwrap import dedent

MAX_LINES = 12
MAX_WIDTH = 200
MAX_PATHS = 100
SEARCHED_LINES = 2000

_TROUBLE = re.compile(r"(?i)error\b|\bfail|\bfatal\b|\bpanic|\bassert|exception\b|\bexpected\b")
_WRAPPER = re.compile(
    r"make(\[\d+\])?: |npm (error|ERR!)|error Command failed| ?ELIFECYCLE|Process completed"
)
_FOREIGN_FRAME = r"at .*(node:|node_modules|org\.junit\.|java\.base/|org\.apache\.maven\.)"
_NOISE = re.compile(rf"\s*({_FOREIGN_FRAME}|note: run with|[\^~]+$|\d+ \||\|)")
_TOKEN = re.compile(r"""File "([^"]+)"|([^\s"'`()<>\[\]:,=]+)""")
_JAVA_FRAME = re.compile(r"^\s*at (?:app//)?((?:[a-z]\w*\.)*)[A-Z][^(]*\((\w+\.\w+):\d+\)")
_EXTENSION = re.compile(r"\.[A-Za-z]\w{0,7}$")


def of_test(test: str, detail: Sequence[str], telling: Callable[[list[str]], list[str]]) -> str:
    lines = telling([line for line in detail[:SEARCHED_LINES] if line.strip() and not _NOISE.match(line)])
    return f"{test[:MAX_WIDTH]}\n{_joined(lines[: MAX_LINES - 1])}".rstrip()


def of_output(output: Sequence[str]) -> str:
    """With no test named: the end of a traceback, the first line that reads as an error, or the tail."""
    lines = [line for line in output[-SEARCHED_LINES:] if line.strip()]
    lines = [line for line in lines if not _WRAPPER.match(line)] or lines
    start = len(lines)
    if not any(line.startswith("Traceback (") for line in lines):
        start = next((at - 2 for at, line in enumerate(lines) if _TROUBLE.search(line)), start)
    start = max(0, min(start, len(lines) - MAX_LINES))
    return _joined(lines[start : start + MAX_LINES])


def paths_in(lines: Sequence[str]) -> list[str]:
    """Words that could be paths, the innermost frame first."""
    lines = lines[-SEARCHED_LINES:]
    if any('.py", line' in line or ".py:" in line for line in lines):
        lines = lines[::-1]
    lines = [_JAVA_FRAME.sub(lambda at: at[1].replace(".", "/") + at[2], line) for line in lines]
    words = (quoted or bare for line in lines if "." in line for quoted, bare in _TOKEN.findall(line))
    return list(dict.fromkeys(word for word in words if _EXTENSION.search(word[-10:])))[:MAX_PATHS]


def _joined(lines: Sequence[str]) -> str:
    return dedent("\n".join(line[:MAX_WIDTH] for line in lines))
