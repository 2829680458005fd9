"""ESLint, in its stylish, compact and unix formats, and as `next lint` prints it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from firstbad.frameworks.common import linter
from firstbad.frameworks.common.linter import PATH, POSITION, Diagnostic, Linter, Unreported

_STYLISH = re.compile(
    r" *(?P<line>\d+):(?P<column>\d+) +(?P<level>(?i:error|warning)):? +"
    r"(?P<message>\S.*?)(?:(?<! )  +(?P<code>[\w@/-]+))?"
)
_COMPACT = re.compile(
    rf"{PATH}: line (?P<line>\d+), col (?P<column>\d+), (?P<level>Error|Warning) - "
    r"(?P<message>.+?)(?: \((?P<code>[\w@/-]+)\))?"
)
_UNIX = re.compile(rf"{PATH}{POSITION}: (?P<message>.+) \[(?P<level>Error|Warning)(?:/(?P<code>[\w@/-]+))?\]")


def read(lines: Sequence[str]) -> Iterator[Diagnostic]:
    warnings_fail = any(line.startswith("ESLint found too many warnings") for line in lines)
    stylish = linter.below_paths(_STYLISH, lines)
    for one in (*stylish, *linter.one_a_line(_COMPACT, lines), *linter.one_a_line(_UNIX, lines)):
        yield replace(one, warning=one.warning and not warnings_fail)


def checked(run: Unreported) -> bool:
    ended = bool(run.others) or run.printed(r"✖ \d+ problems? \(")
    return ended and not any(one.message.startswith("Parsing error") for one in run.in_file)


LINTER = Linter(
    name="eslint",
    rank=40,
    read=read,
    ids=r"[^:]+\.([cm]?[jt]sx?|vue|svelte|astro): (?!TS\d)",
    checked=checked,
    command="eslint",
    project_file="package.json",
)
