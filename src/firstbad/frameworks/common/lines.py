"""Turns terminal output or a CI log into the plain lines that the runner wrote."""

import re

MAX_LINE = 2000  # Longer lines are cut, which also bounds the work that a pattern can do on one.

_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][A-Z0-9])")
_STAMP = re.compile(r"(?:[^\t]{0,200}\t[^\t]{0,200}\t)?\ufeff?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{7}Z ?")
# What turbo and pnpm write before each line of a workspace's test script.
_TASK = re.compile(r"[\w@/.-]{1,100}(?::test(?::[\w-]{1,30})?| test): ?")
_MARKS = ("##[error]", "##[group]", "::group::")


def plain_lines(output: str) -> list[str]:
    text = _ESCAPE.sub("", output) if "\x1b" in output else output
    return [_plain(line) for line in text.removeprefix("\ufeff").split("\n")]


def _plain(line: str) -> str:
    line = line.rstrip().rpartition("\r")[2]  # A progress bar redraws its line.
    if stamp := _STAMP.match(line):
        line = line[stamp.end() :]
    if task := _TASK.match(line):
        line = line[task.end() :]
    for mark in _MARKS:
        line = line.removeprefix(mark)
    return line[:MAX_LINE]


def indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def slashed(path: str) -> str:
    return path.replace("\\", "/").removeprefix("./")
