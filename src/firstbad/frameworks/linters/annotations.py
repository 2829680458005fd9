"""GitHub's `::error file=…::message`. CI's log keeps only the message, so there it names no diagnostic."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from firstbad.frameworks.common.linter import Diagnostic, Linter, matching
from firstbad.frameworks.linters import general

_LINE = re.compile(r" *::error (.*?)::(.+)")


def read(lines: Sequence[str]) -> Iterator[Diagnostic]:
    for at, match in matching(_LINE, lines):
        given = {name.strip(): unquote(value) for name, value in re.findall(r"(\w+)=([^,]*)", match[1])}
        message = unquote(match[2]).partition("\n")[0]
        if path := given.get("file"):
            line, column = given.get("line", ""), given.get("col", "")
            yield Diagnostic.of(at, path=path, line=line, column=column, message=message)


LINTER = Linter(name="annotations", rank=90, read=read, ids="", checked=general.checked, guesses=True)
