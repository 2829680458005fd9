"""Pyright and basedpyright."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from firstbad.frameworks.common.linter import PATH, POSITION, Diagnostic, Linter, Unreported, matching

_LINE = re.compile(rf" *{PATH}{POSITION} - (?P<level>error|warning): (?P<message>.+?)(?: \(report\w+\))?")
_RULE = re.compile(r"\((report\w+)\)$")
_SUMMARY = r"\d+ errors?, \d+ warnings?, \d+ (information|note)"


def read(lines: Sequence[str]) -> Iterator[Diagnostic]:
    last = next((line for line in reversed(lines) if line and not _is_trailer(line)), "")
    warnings_fail = last.startswith("0 errors, ")  # Nothing came after it, and yet the run failed.
    for at, match in matching(_LINE, lines):
        below = takewhile(
            lambda line: line[:1].isspace() and not _LINE.fullmatch(line), lines[at + 1 : at + 30]
        )
        code = next((rule[1] for line in (lines[at], *below) if (rule := _RULE.search(line))), "")
        yield Diagnostic.of(at, match, code=code, level="error" if warnings_fail else match["level"])


def checked(run: Unreported) -> bool:
    return run.printed(_SUMMARY) and all(one.code for one in run.in_file)  # A syntax error has no rule.


def _is_trailer(line: str) -> bool:
    return line.startswith(("make", "npm ", "Process completed"))


LINTER = Linter(
    name="pyright",
    rank=25,
    read=read,
    ids=r"[^:]+\.pyi?: (?![A-Z]+\d+ |[a-z-]+ )",
    checked=checked,
    command="pyright",
    project_file="pyproject.toml",
)
