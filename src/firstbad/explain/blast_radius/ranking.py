"""The order of the blast radius."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import NamedTuple

from firstbad.explain.files import is_minor
from firstbad.result import BlastItem

MOST_OF_A_KIND = 100
# Where the first item of a kind ranks, and how far each next one falls: the top ten show many kinds.
_RANKS = {
    "also_broken": (0, 1),
    "changed": (5, 6),
    "dependency": (6, 8),
    "caller": (8, 6),
    "test": (10, 9),
    "importer": (11, 9),
    "later_commit": (13, 12),
    "release": (14, 20),
    "co_change": (15, 12),
    "owner": (18, 15),
    "branch": (40, 20),
}
MINOR = 25  # How much lower a changed test, document or data file ranks.


class Affected(NamedTuple):
    """An item that still knows which changed file it is listed for."""

    kind: str
    target: str
    reason: str
    because_of: str = ""
    checklist: bool = False


def at_fault_first(found: Iterable[Affected], at_fault: Collection[str]) -> list[BlastItem]:
    """These files and packages, then what is on the checklist, then what is listed because of them."""
    ordered = sorted(
        found, key=lambda it: (it.target not in at_fault, not it.checklist, it.because_of not in at_fault)
    )
    items = [BlastItem(item.kind, item.target, item.reason, item.checklist) for item in ordered]
    if any(item.checklist for item in items):
        return items
    # With nothing else to go by, the changed file itself is what to look at.
    first = next((item for item in items if item.kind == "changed"), None)
    return [replace(item, checklist=item is first) for item in items]


def ranked(items: Iterable[BlastItem]) -> tuple[BlastItem, ...]:
    """Interleave the kinds. Within a kind, the order given stands."""
    seen: Counter[str] = Counter()
    scored = []
    for item in items:
        first, fall = _RANKS[item.kind]
        if item.kind == "changed" and seen["changed"] and is_minor(item.target):
            first += MINOR
        if seen[item.kind] < MOST_OF_A_KIND:
            scored.append((first + fall * seen[item.kind], item))
        seen[item.kind] += 1
    return tuple(item for _, item in sorted(scored, key=lambda pair: pair[0]))
