"""All that firstbad knows about one linter or compiler, and what its readers share."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from firstbad.frameworks.common.lines import slashed
from firstbad.frameworks.common.symptoms import MAX_WIDTH, WORKSPACE, normalised

PATH = r"(?P<path>(?:[A-Za-z]:)?[^\s:][^:]*?)"
POSITION = r":(?P<line>\d+)(?::(?P<column>\d+))?"

_SUGGESTION = re.compile(r"(?i)[;.,]? \(?(did you mean|maybe \").*")
_QUOTED_OR_COUNT = re.compile(r"""((?<!\w)'[^']*'|"[^"]*"|`[^`]*`|(?i:argument) \d+)|(?<![\w.])\d+\b""")
_QUOTES = str.maketrans("\u2018\u2019", "''")  # They depend on the locale.


@dataclass(frozen=True)
class Diagnostic:
    at: int  # Which line of the output gave it.
    path: str  # As the tool wrote it, so perhaps from a folder of the repository.
    line: str
    column: str
    code: str
    message: str
    warning: bool = False  # It does not fail the run.
    tool: str = ""

    @classmethod
    def of(cls, at: int, *matches: re.Match[str], **given: str) -> "Diagnostic":
        """From the groups of these names, and `level`."""
        said = {name: text for one in matches for name, text in one.groupdict().items() if text} | given
        line, column, code, message = (said.get(name, "") for name in ("line", "column", "code", "message"))
        warning = not said.get("level", "error").lower().endswith("error")
        path = re.sub(f"^{WORKSPACE}", "", slashed(said["path"]))
        return cls(at, path, line, column, code, message.strip(), warning)

    @cached_property
    def steady_message(self) -> str:
        """Without the counts, lengths and suggestions that change while the fault stays."""
        message = _SUGGESTION.sub("", self.message.translate(_QUOTES)).removesuffix(".")
        message = _QUOTED_OR_COUNT.sub(lambda at: at[1] or "N", re.sub(r"\b\d+ more\b", "N more", message))
        return normalised(message)[:MAX_WIDTH]

    @property
    def text(self) -> str:
        return f"{self.code} {self.steady_message}".strip()


@dataclass(frozen=True)
class Unreported:
    """A hunted diagnostic that a failing run does not show."""

    path: str  # Its file at this commit, from the root of the repository.
    text: str  # Its code and message.
    lines: Sequence[str]
    others: Sequence[Diagnostic]  # The same tool's errors, with paths from the root.
    file_differs: bool  # From the bad end's.

    @property
    def in_file(self) -> list[Diagnostic]:
        return [one for one in self.others if one.path == self.path]

    def printed(self, pattern: str) -> bool:
        return any(re.match(pattern, line) for line in self.lines)


@dataclass(frozen=True, kw_only=True)
class Linter:
    name: str  # Journals store it.
    rank: int  # The lowest rank that reads a line has it.
    read: Callable[[Sequence[str]], Iterable[Diagnostic]]
    ids: str  # A pattern for the start of its ids, since one run may hold several tools.
    checked: Callable[[Unreported], bool]  # Whether it got far enough to have reported the diagnostic.
    command: str = ""  # A pattern for its command, where the arguments are files and folders.
    project_file: str = ""  # Marks a folder that usually gets a run of its own.
    guesses: bool = False  # Its lines could be anything's, so the path must be a file of the repository.


def matching(pattern: re.Pattern[str], lines: Sequence[str]) -> Iterator[tuple[int, re.Match[str]]]:
    return ((at, match) for at, line in enumerate(lines) if (match := pattern.fullmatch(line)))


def one_a_line(pattern: re.Pattern[str], lines: Sequence[str]) -> Iterator[Diagnostic]:
    return (Diagnostic.of(at, match) for at, match in matching(pattern, lines))


def above_arrows(heading: re.Pattern[str], suffix: str, lines: Sequence[str]) -> Iterator[Diagnostic]:
    """rustc's layout, which Ruff shares: a heading, and `--> path:line:column` below it."""
    for at, arrow in matching(re.compile(rf" *--> {PATH}(?::cell \d+)?{POSITION}"), lines):
        if at and re.search(suffix, arrow["path"]) and (match := heading.fullmatch(lines[at - 1])):
            yield Diagnostic.of(at - 1, match, arrow)


def below_paths(row: re.Pattern[str], lines: Sequence[str]) -> Iterator[Diagnostic]:
    """A path on a line of its own, and then a row for each of its diagnostics."""
    path = ""
    for at, line in enumerate(lines):
        if path and (match := row.fullmatch(line)):
            yield Diagnostic.of(at, match, path=path)
        elif re.fullmatch(rf"{PATH}\.\w+:?", line):
            path = line.removesuffix(":")
        elif not line:
            path = ""
