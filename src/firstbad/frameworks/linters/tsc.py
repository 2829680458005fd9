"""The TypeScript compiler, plain and with `--pretty`."""

import re
from collections.abc import Iterator, Sequence

from firstbad.frameworks.common.linter import PATH, POSITION, Diagnostic, Linter, Unreported, one_a_line

_SAYS = r"error (?P<code>TS\d+): (?P<message>.+)"
_PLAIN = re.compile(rf"{PATH}\((?P<line>\d+),(?P<column>\d+)\): {_SAYS}")
_PRETTY = re.compile(rf"{PATH}{POSITION} - {_SAYS}")
_STOPS = re.compile(r"TS(1\d|5\d|17\d)\d\d")  # With an error of syntax or options, no type is checked.


def read(lines: Sequence[str]) -> Iterator[Diagnostic]:
    yield from one_a_line(_PLAIN, lines)
    yield from one_a_line(_PRETTY, lines)


def checked(run: Unreported) -> bool:
    stopped = run.printed(r"error TS\d+") or any(_STOPS.fullmatch(one.code) for one in run.others)
    return bool(run.others) and not stopped


LINTER = Linter(
    name="tsc", rank=50, read=read, ids=r"[^:]+: TS\d+ ", checked=checked, project_file="tsconfig.json"
)
