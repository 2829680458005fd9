"""One module for each linter or compiler, which defines a `LINTER`. Adding the module is all it takes."""

import pkgutil
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from importlib import import_module

from firstbad.frameworks.common.linter import Diagnostic, Linter
from firstbad.model import Symptom

_MODULES = [import_module(f"{__name__}.{one.name}") for one in pkgutil.iter_modules(__path__)]
LINTERS: list[Linter] = sorted((module.LINTER for module in _MODULES), key=lambda one: one.rank)
NAMES = frozenset(linter.name for linter in LINTERS)

# An annotation that repeats the tool's own line, the runner's mark on a warning, or a task's name.
_PREFIX = re.compile(
    r"::(?:error|warning) .*?::(?=[^\s:]+:\d)|##\[warning\]"
    r"|[\w@/.-]{1,100}[: ](?:lint|build|check|type-?check|check-types)(?::[\w-]{1,30})?:(?: |$)"
)
_OUTSIDE = re.compile(r"[/<]|[A-Za-z]:")


def read(lines: Sequence[str], is_file: Callable[[str], bool] = lambda path: True) -> list[Diagnostic]:
    """Every tool's errors and warnings, in the order of the output. One that is printed twice comes once."""
    lines = tools_lines(lines)
    by_line: dict[int, Diagnostic] = {}
    for linter in LINTERS:
        for one in linter.read(lines):
            if one.at not in by_line and (not linter.guesses or is_file(one.path)):
                by_line[one.at] = replace(one, tool=linter.name)
    found: dict[tuple[str, ...], Diagnostic] = {}
    for _, one in sorted(by_line.items()):
        if not _OUTSIDE.match(one.path):
            found.setdefault((one.path, one.line, one.column, one.text), one)
    return list(found.values())


def tools_lines(lines: Sequence[str]) -> list[str]:
    """The same in CI's log as in a replay."""
    plain = []
    for line in lines:
        prefix = _PREFIX.match(line)
        plain.append(line[prefix.end() :].partition("%0A")[0] if prefix else line)
    return plain


def by_id(found: Iterable[Diagnostic]) -> dict[str, Diagnostic]:
    """A repeat in one file is numbered, so that one more of an old kind is a new failure."""
    times: Counter[str] = Counter()
    named = {}
    for one in found:
        times[name := f"{one.path}: {one.text}"] += 1
        named[name if times[name] == 1 else f"{name} #{times[name]}"] = one
    return named


def errors(found: Iterable[Diagnostic]) -> dict[str, Diagnostic]:
    return by_id(one for one in found if not one.warning)


def symptoms(named: dict[str, Diagnostic]) -> dict[str, Symptom]:
    return {name: Symptom(one.code, message=one.steady_message) for name, one in named.items()}


def owner(name: str, runner: str | None) -> Linter:
    """The tool whose diagnostic this is."""
    fitting = [linter for linter in LINTERS if re.match(linter.ids, name)]
    likely = [linter for linter in fitting if not linter.guesses] or fitting
    named = [linter for linter in fitting if linter.name == runner]
    return (named or likely or LINTERS[-1:])[0]
