"""The lines that commits add and remove, as text, so that one commit's change can be looked for in another's."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from firstbad.git.inspection import OFFLINE
from firstbad.git.patches import PATCH
from firstbad.git.repo import Repo

PAIRS_AT_ONCE = 2000


class LineChange(NamedTuple):
    """Stripped, and without lines that only moved. A file with no lines to show, or a mode, counts as one."""

    added: frozenset[bytes] = frozenset()
    removed: frozenset[bytes] = frozenset()


def line_changes(repo: Repo, pairs: Sequence[tuple[str, str]], paths: Sequence[str]) -> dict[str, LineChange]:
    """By commit, for each pair of a parent and a commit that differ in these paths."""
    changes: dict[str, LineChange] = {}
    for first in range(0, len(pairs) if paths else 0, PAIRS_AT_ONCE):
        wanted = "".join(f"{commit} {parent}\n" for parent, commit in pairs[first : first + PAIRS_AT_ONCE])
        # A partial clone may lack contents. What git printed until then still counts.
        patch = repo.call(
            *PATCH, "--stdin", "--no-renames", "--", *paths, stdin=wanted.encode(), env=OFFLINE
        ).out
        parts = re.split(rb"(?m)^([0-9a-f]{40,64})\n", patch)
        changes |= {sha.decode(): _read(diff) for sha, diff in zip(parts[1::2], parts[2::2], strict=True)}
    return changes


def saying(repo: Repo, shas: Sequence[str], word: str, phrases: Sequence[str]) -> set[str]:
    """The commits whose message has the word, in any case, and one of the phrases."""
    grep = ("log", "--no-walk=unsorted", "--stdin", "-z", "--format=%H %B", "-i", "-F", f"--grep={word}")
    found = repo.run(*grep, stdin="\n".join(shas).encode()).decode(errors="replace") if shas else ""
    messages = (entry.partition(" ") for entry in found.split("\0"))
    return {sha for sha, _, message in messages if any(phrase in message for phrase in phrases if phrase)}


def _read(diff: bytes) -> LineChange:
    added, removed = set(), set()
    for file in re.split(rb"(?m)^diff --git ", diff)[1:]:
        header, _, hunks = file.partition(b"\n@@")
        added |= {line.strip() for line in re.findall(rb"(?m)^\+(.*)", hunks)}
        removed |= {line.strip() for line in re.findall(rb"(?m)^-(.*)", hunks)}
        whole = re.search(rb"(?m)^old mode (\d+)\nnew mode (\d+)", header)
        if whole := whole or (None if hunks else re.search(rb"(?m)^index (\w+)\.\.(\w+)", header)):
            name = header.partition(b"\n")[0]
            removed.add(name + whole[1])
            added.add(name + whole[2])
    return LineChange(frozenset(added - removed), frozenset(removed - added))
