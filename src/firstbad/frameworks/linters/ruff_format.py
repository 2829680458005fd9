"""`ruff format --check`, which is a run of its own beside `ruff check`."""

import re
from collections.abc import Iterator, Sequence

from firstbad.frameworks.common import linter
from firstbad.frameworks.common.linter import PATH, POSITION, Diagnostic, Linter, Unreported

_SAYS = r"(?P<code>unformatted): (?P<message>.+)"
_CONCISE = re.compile(rf"{PATH}(?:{POSITION})?: {_SAYS}")
_OLDER = re.compile(r"Would reformat: (?P<path>.+)")


def read(lines: Sequence[str]) -> Iterator[Diagnostic]:
    yield from linter.above_arrows(re.compile(_SAYS), "", lines)
    yield from linter.one_a_line(_CONCISE, lines)
    for at, match in linter.matching(_OLDER, lines):
        yield Diagnostic.of(at, match, code="unformatted", message="File would be reformatted")


def checked(run: Unreported) -> bool:
    ended = bool(run.others) or run.printed(r"\d+ files? (would be reformatted|already formatted)")
    return ended and not run.printed(r"error: Failed to parse|(.*: )?invalid-syntax:")


LINTER = Linter(
    name="ruff format",
    rank=5,
    read=read,
    ids=r"[^:]+: unformatted ",
    checked=checked,
    command="ruff format",
    project_file="pyproject.toml",
)
