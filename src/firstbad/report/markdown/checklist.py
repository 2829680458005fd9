"""The blast radius as a task list, and the ticks that people put on it."""

import re
from collections.abc import Iterator, Sequence

from firstbad.report import overview, safe
from firstbad.result import BlastItem

# An item is known by its label and target. Its reason, place and rank may change between edits.
_ITEM = re.compile(r"[-*] \[(?P<tick>[ xX])\] (?P<key>\*\*[^*]+\*\* (?P<fence>`+).+?(?<!`)(?P=fence)(?!`))")
_FENCE = re.compile(r"(`{3,})[a-z]*")


def checklist(items: Sequence[BlastItem]) -> str:
    return "\n".join(
        f"- [ ] **{overview.label(item)}** {safe.code(item.target)}: {safe.sentence(item.reason, 300)}"
        for item in items
    )


def carry_ticks(old: str, new: str) -> str:
    """The new body, with each item ticked that was ticked in the old one."""
    ticked = {item["key"] for _, item in _items(old.splitlines()) if item["tick"] != " "}
    lines = new.split("\n")
    for number, item in _items(lines):
        if item["key"] in ticked:
            lines[number] = f"- [x]{lines[number][5:]}"
    return "\n".join(lines)


def _items(lines: Sequence[str]) -> Iterator[tuple[int, re.Match[str]]]:
    fence = ""
    for number, line in enumerate(lines):
        if fence:  # A test's output may look like a ticked item.
            fence = "" if line == fence else fence
        elif opening := _FENCE.fullmatch(line):
            fence = opening[1]
        elif item := _ITEM.match(line):
            yield number, item
