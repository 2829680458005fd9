"""gcc and clang, which print alike."""

import re
from collections.abc import Iterator, Sequence
from posixpath import basename

from firstbad.frameworks.common.linter import PATH, Diagnostic, Linter, Unreported, matching

_SOURCE = r"\.(c|cc|cpp|cxx|mm?|cu)"
_SUFFIX = rf"({_SOURCE}|\.(h|hh|hpp|hxx|inc|inl))"
_LINE = re.compile(
    rf"{PATH}:(?P<line>\d+):(?P<column>\d+): (?P<level>(?:fatal )?error|warning): (?P<message>.+?)"
    r"(?: \[(?:-Werror[=,])?(?:-W)?(?P<flag>[\w+=-]+)\])?"
)
_STOPPED = r".*: (fatal error|error: expected|internal compiler error)|compilation terminated"


def read(lines: Sequence[str]) -> Iterator[Diagnostic]:
    for at, match in matching(_LINE, lines):
        if re.search(f"{_SUFFIX}$", match["path"]):
            yield Diagnostic.of(at, match, code=f"-W{match['flag']}" if match["flag"] else "")


def checked(run: Unreported) -> bool:
    """make stops at the first file that fails, so this very file must be seen to be compiled."""
    if run.printed(_STOPPED) or not all(re.search(f"{_SOURCE}$", one.path) for one in run.others):
        return False
    if run.in_file:  # Some warnings come from passes that an error prevents.
        return not run.text.startswith("-W") or all(one.code for one in run.in_file)
    name = re.escape(basename(run.path))
    return run.printed(rf"\S*(cc|\+\+|clang)[\d.-]* ([^&;]*[ /])?{name}( |$)")


LINTER = Linter(name="cc", rank=80, read=read, ids=rf"[^:]+{_SUFFIX}: ", checked=checked)
