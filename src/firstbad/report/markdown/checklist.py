"""The blast radius as a task list, and the ticks that people put on it."""

import re
from collections.abc import Iterator, Sequence

from firstbad.model import counted
from firstbad.report import safe
from firstbad.report.markdown.layout import folded, left_out, paragraphs
from firstbad.result import BlastItem

IN_VIEW = 10
LABELS = {
    "also_broken": "Also broken",
    "co_change": "Usually changes too",
    "later_commit": "Later commit",
}
# An item is known by its label and target. Its reason, place and rank may change between edits.
_ITEM = re.compile(r"[-*] \[(?P<tick>[ xX])\] (?P<key>\*\*[^*]+\*\* (?P<fence>`+).+?(?<!`)(?P=fence)(?!`))")
_FENCE = re.compile(r"(`{3,})[a-z]*")


def checklist(items: Sequence[BlastItem], most: int) -> str:
    # A file that is both changed and a covering test needs looking at only once.
    first = {(item.kind in ("changed", "test") or item.kind, item.target): item for item in reversed(items)}
    kept = set(first.values())
    items = [item for item in items if item in kept]
    lines = [_line(item) for item in items[:most]]
    more = folded(counted(len(lines) - IN_VIEW, "more item"), "\n".join(lines[IN_VIEW:]))
    return paragraphs("\n".join(lines[:IN_VIEW]), more, left_out(len(items) - most, "item"))


def _line(item: BlastItem) -> str:
    label = LABELS.get(item.kind) or re.sub(r"[^a-z]+", " ", item.kind[:30]).strip().capitalize() or "Other"
    return f"- [ ] **{label}** {safe.code(item.target)}: {safe.sentence(item.reason, 300)}"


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
