"""A failure in a few lines, and the paths that it mentions."""

import re
from collections.abc import Callable, Sequence
from itertools import compress, takewhile
from operator import eq
from textwrap import dedent

from firstbad.frameworks.common.lines import indent
from firstbad.report.shortening import CHATTER, DIFFERS, is_trouble, most_telling

MAX_LINES = 12
MAX_WIDTH = 200
MAX_PATHS = 100
SEARCHED_LINES = 2000

_WRAPPER = re.compile(
    r"make(\[\d+\])?: |npm (error|ERR!)|error Command failed| ?ELIFECYCLE|Process completed"
    r"|\s+at (.* \()?node:internal/"  # Frames of Node.js itself.
)
_INCIDENTAL = re.compile(r"\b[\d.]+ ?m?s(?:econds)?\b|\d\d:\d\d:[\d.,]+|0x[0-9a-f]+|(?:line |:)\d+")
_FOREIGN_FRAME = r"at .*(node:|node_modules|org\.junit\.|java\.base/|org\.apache\.maven\.)"
_NOISE = re.compile(rf"\s*({_FOREIGN_FRAME}|note: run with|[\^~]+$|\d+ \||\|)")
_TOKEN = re.compile(r"""File "([^"]+)"|([^\s"'`()<>\[\]:,=]+)""")
_JAVA_FRAME = re.compile(r"^\s*at (?:app//)?((?:[a-z]\w*\.)*)[A-Z][^(]*\((\w+\.\w+):\d+\)")
_EXTENSION = re.compile(r"\.[A-Za-z]\w{0,7}$")


def of_test(test: str, detail: Sequence[str], telling: Callable[[list[str]], list[str]]) -> str:
    lines = telling([line for line in detail[:SEARCHED_LINES] if line.strip() and not _NOISE.match(line)])
    return f"{test[:MAX_WIDTH]}\n{_joined(most_telling(lines, MAX_LINES - 1))}".rstrip()


def of_output(output: Sequence[str], passing: Sequence[str] = ()) -> str:
    """With no test named: the end of a traceback, the first line that reads as an error, or the tail.

    What the output of a `passing` run has too is not the failure.
    """
    lines = [line for line in output[-SEARCHED_LINES:] if line.strip()]
    lines = [line for line in lines if not (_WRAPPER.match(line) or CHATTER.match(line))] or lines
    usual = {_INCIDENTAL.sub("", line) for line in passing[-SEARCHED_LINES:]}
    is_own = [_INCIDENTAL.sub("", line) not in usual for line in lines]
    for start in reversed([at for at, line in enumerate(lines) if line.lstrip().startswith("Traceback (")]):
        end = next(
            (at for at in range(start + 1, len(lines)) if indent(lines[at]) <= indent(lines[start])), 0
        )
        if end and is_own[end]:
            frames = [line for line in lines[start : end + 1] if not _NOISE.match(line)]
            after = most_telling(list(compress(lines[end + 1 :], is_own[end + 1 :])), MAX_LINES // 2)
            before = list(compress(lines[:start], is_own))
            return _joined([*before, *frames, *after][-MAX_LINES:])
    lines = list(compress(lines, is_own)) or lines
    start = next((at - 2 for at, line in enumerate(lines) if is_trouble(line)), len(lines))
    return _joined(most_telling(lines[max(0, min(start, len(lines) - MAX_LINES)) :], MAX_LINES))


def paths_in(lines: Sequence[str]) -> list[str]:
    """Words that could be paths, the innermost frame first."""
    lines = lines[-SEARCHED_LINES:]
    if any('.py", line' in line or ".py:" in line for line in lines):
        lines = lines[::-1]
    lines = [_JAVA_FRAME.sub(lambda at: at[1].replace(".", "/") + at[2], line) for line in lines]
    words = (quoted or bare for line in lines if "." in line for quoted, bare in _TOKEN.findall(line))
    return list(dict.fromkeys(word for word in words if _EXTENSION.search(word[-10:])))[:MAX_PATHS]


def _joined(lines: Sequence[str]) -> str:
    return dedent("\n".join(_shortened(line, lines) for line in lines))


def _shortened(line: str, lines: Sequence[str]) -> str:
    """Two long lines that are compared lose what they have in common, not where they differ."""
    sign = DIFFERS.match(line)
    if len(line) <= MAX_WIDTH or not sign:
        return line[:MAX_WIDTH]
    text = line[sign.end() :]
    others = (other[found.end() :] for other in lines if other != line and (found := DIFFERS.match(other)))
    same = max((sum(1 for _ in takewhile(bool, map(eq, text, other))) for other in others), default=0)
    return (f"{sign[0]}…{text[same - 40 :]}" if same > MAX_WIDTH // 2 else line)[:MAX_WIDTH]
