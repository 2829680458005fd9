"""Reads `/bisect` from a comment. What it yields are names and ids, never shell text or options."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from firstbad.report.errors import action as errors

LONGEST_LINE = 2000

_COMMAND = re.compile(r"(?i)/bisect(?:\s+|$)")
_FENCE = re.compile(r"\s*(?:[-*+]\s+|\d+[.)]\s+)?(`{3,}(?=[^`]*$)|~{3,})")
_HTML_BLOCK = re.compile(r"(?i)<!--|<(pre|code|blockquote)\b")
_ARGUMENT = re.compile(
    r"""(?:(?P<key>[A-Za-z]+)\s*=\s*)?"""
    r"""(?:"([^"]*)"|'([^']*)'|`([^`]*)`|“([^”]*)”|‘([^’]*)’|(\S+(?: \([^()]*\))?))(?:\s+|$)"""
)
_REF = re.compile(r"\w[\w./+@-]{0,200}(?:[~^]\d{0,6}){0,10}")
_RUN_URL = re.compile(
    r"(?i)<?(https?://[\w.:-]+)/([\w.-]+/[\w.-]+)/actions/runs/([0-9]{1,18})"
    r"(?:/attempts/([0-9]{1,4})|/jobs?/([0-9]{1,18}))?/?(?:[?#]\S*)?>?"
)


@dataclass(frozen=True)
class RunLink:
    server_url: str
    repository: str
    run: int
    attempt: int | None = None
    job: int | None = None


@dataclass(frozen=True)
class Command:
    good: str = ""
    bad: str = ""
    job: str = ""
    tests: tuple[str, ...] = ()
    flaky: bool = False
    accept: bool = False
    fix: bool = False
    link: RunLink | None = None


def find_command(body: str) -> str | None:
    """The arguments of the first `/bisect` that starts a line of the writer's own words."""
    for line in _own_lines(body):
        if start := _COMMAND.match(line):
            return line[start.end() :]
    return None


def read_command(arguments: str) -> Command:
    if len(arguments) > LONGEST_LINE:
        raise errors.long_command(most=LONGEST_LINE)
    command = Command()
    for match in _ARGUMENT.finditer(arguments):
        value = next(group for group in match.groups()[1:] if group is not None).strip()
        command = (
            _with_value(command, match["key"].lower(), value) if match["key"] else _with_word(command, value)
        )
    if command.accept and command != Command(accept=True):
        raise errors.accept_with_arguments()
    if command.link and command.bad:
        raise errors.link_with_bad()
    return command


def read_run_link(text: str) -> RunLink | None:
    match = _RUN_URL.fullmatch(text.strip())
    if match is None:
        return None
    attempt, job = (int(number) if number else None for number in match.groups()[3:])
    return RunLink(match[1], match[2], int(match[3]), attempt, job)


def _with_word(command: Command, word: str) -> Command:
    if word.lower() == "flaky":
        return replace(command, flaky=True)
    if word.lower() == "fix":
        return replace(command, fix=True)
    if word.lower() == "accept":
        return replace(command, accept=True)
    if (link := read_run_link(word)) and command.link is None:
        return replace(command, link=link)
    raise errors.unknown_word(word=_shown(word))


def _with_value(command: Command, key: str, value: str) -> Command:
    if key not in ("good", "bad", "job", "test"):
        raise errors.unknown_key(key=_shown(key))
    # pytest reads an argument that starts with @ as a file of further arguments.
    plain = value.isprintable() and value[:1] not in ("", "-", "@")
    if not plain or (key in ("good", "bad") and (not _REF.fullmatch(value) or ".." in value)):
        raise errors.bad_value(key, _shown(value))
    if key == "test":
        return replace(command, tests=(*command.tests, value))
    if getattr(command, key):
        raise errors.repeated_key(key=key)
    return replace(command, **{key: value})  # type: ignore[arg-type]


def _shown(text: str) -> str:
    return text.replace("`", "'")[:80] or " "


def _own_lines(body: str) -> Iterator[str]:
    """The lines that are not quoted, fenced, indented as code or hidden."""
    closing: re.Pattern[str] | None = None
    for line in re.split(r"\r\n?|\n", body.lstrip("\ufeff").strip()):
        if closing:
            closing = None if closing.search(line) else closing
        elif fence := _FENCE.match(line):
            closing = re.compile(rf"^\s*{fence[1]}{fence[1][0]}*\s*$")
        elif line.lstrip().startswith(">"):
            closing = re.compile(r"^\s*$")  # A quotation runs on to the next blank line.
        else:
            if not line.startswith(("    ", "\t")):
                yield line.strip()
            closing = _html_closing(line)


def _html_closing(line: str) -> re.Pattern[str] | None:
    """What ends the comment or element that this line leaves open."""
    at = 0
    while opened := _HTML_BLOCK.search(line, at):
        closing = re.compile(f"(?i)</{opened[1]}>" if opened[1] else "-->")
        closed = closing.search(line, opened.end())
        if closed is None:
            return closing
        at = closed.end()
    return None
