"""`ruff check`, in its full, concise, grouped and github formats."""

import re
from collections.abc import Iterator, Sequence

from firstbad.frameworks.common import linter
from firstbad.frameworks.common.linter import PATH, POSITION, Diagnostic, Linter, Unreported

_CODE = r"[A-Z]+\d+|[a-z]+(?:-[a-z\d]+)+(?=[:\]])|SyntaxError"
_SAYS = rf"(?:error\[)?(?P<code>{_CODE})\]?:? ?(?:\[\*\]:? )?(?<= )(?P<message>.+)"
_CONCISE = re.compile(rf"{PATH}(?:(?<=\.py)|(?<=\.pyi)|(?<=\.ipynb):cell \d+){POSITION}: {_SAYS}")
_GROUPED = re.compile(rf" +(?P<line>\d+):(?P<column>\d+) +{_SAYS}")
_SUMMARY = r"All checks passed!|Found \d+ errors?( \(\d+ fixed.*)?\.$"
_NOT_FLAKE8 = re.compile(rf"^({_SUMMARY})|\[\*\]|\bruff\b|: ([A-Z]+\d+ .*`|invalid-syntax)")
_UNPARSED = ("invalid-syntax", "SyntaxError", "E999", "E902")


def read(lines: Sequence[str]) -> Iterator[Diagnostic]:
    yield from linter.above_arrows(re.compile(_SAYS), r"\.(pyi?|ipynb|toml)$", lines)
    if any(map(_NOT_FLAKE8.search, lines)):
        yield from linter.one_a_line(_CONCISE, lines)
        yield from linter.below_paths(_GROUPED, lines)


def checked(run: Unreported) -> bool:
    ended = bool(run.others) or run.printed(_SUMMARY)
    return ended and not any(one.code in _UNPARSED for one in run.in_file)


LINTER = Linter(
    name="ruff",
    rank=10,
    read=read,
    ids=r"[^:]+\.(pyi?|ipynb|toml): ([A-Z]+\d+|invalid-syntax|SyntaxError) ",
    checked=checked,
    command=r"ruff(?! format)",
    project_file="pyproject.toml",
)
