"""mypy, plain and with `--pretty`."""

import re
from collections.abc import Iterator, Sequence

from firstbad.frameworks.common.linter import PATH, POSITION, Diagnostic, Linter, Unreported, matching

_LINE = re.compile(rf"{PATH}(?:(?<=\.py)|(?<=\.pyi))(?:{POSITION}(?::\d+:\d+)?)?: error:(?P<message>.*)")
_CODED = re.compile(r"(?P<message>.*\S) +\[(?P<code>[a-z-]+)\]")
_NOT_WRAPPED = re.compile(r" {4}|\S+: (error|note):|Found \d|$")


def read(lines: Sequence[str]) -> Iterator[Diagnostic]:
    for at, match in matching(_LINE, lines):
        message = match["message"]
        for wrapped in lines[at + 1 : at + 10]:
            if _CODED.fullmatch(message) or _NOT_WRAPPED.match(wrapped):
                break
            message += f" {wrapped.strip()}"
        coded = _CODED.fullmatch(message)
        yield Diagnostic.of(at, match, coded or match)


def checked(run: Unreported) -> bool:
    if run.printed(r"Found .*errors prevented further checking|.*: error: INTERNAL ERROR"):
        return False
    ended = bool(run.others) or run.printed(r"Success: .* source files?$")
    return ended and not any(one.code == "syntax" for one in run.others)


LINTER = Linter(
    name="mypy",
    rank=30,
    read=read,
    ids=r"[^:]+\.pyi?: (?![A-Z]+\d+ |report[A-Z]|unformatted |invalid-syntax )",
    checked=checked,
    command="mypy",
    project_file="pyproject.toml",
)
