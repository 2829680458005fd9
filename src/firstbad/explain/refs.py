"""The first release that has a commit, and the maintained branches that have it or lack it."""

import re
from typing import NamedTuple

from firstbad.git import inspection
from firstbad.git.inspection import Ref
from firstbad.git.repo import Repo

STALE_AFTER = 365 * 86400  # Seconds before the newest branch's last commit, so the answer does not age.
_VERSION = re.compile(r"(?:.*[/@_-])?[vVrR]?(\d+(?:[._]\d+)+|(?<=[vV])\d+)(.*)")
_FINAL = re.compile(r"(?i)([.-]?(post|p|final|release|ga)[.-]?\d*)?(\+.*)?")
_MAIN = re.compile(r"main|master|trunk|default")
_LONG_LIVED = re.compile(
    rf"(?i){_MAIN.pattern}|dev|develop|development|next|prod|production"
    r"|(stable|release|releases|maint|maintenance|support|lts)([/_-]?v?\d[\w.-]*|/[\w.-]+)?"
    r"|((rel|branch|version|series)[/_-]?)?v?\d+([._-](\d+|x))*([/_-](stable|maint|maintenance|lts|release|branch))?"
)


class MaintainedBranches(NamedTuple):
    """Each list has the most recently changed first."""

    having: list[Ref]
    lacking: list[Ref]


def first_release(repo: Repo, sha: str) -> Ref | None:
    """Among the tags that are versions. A pre-release counts only while no final release has the commit."""
    ranked = []
    for tag in inspection.refs_containing(repo, sha):
        if tag.is_tag and (version := _VERSION.fullmatch(tag.name)):
            numbers = [int(number) for number in re.findall(r"\d+", version[1])]
            # A tag such as `v2` follows the newest release of its series.
            ranked.append((not _FINAL.fullmatch(version[2]), len(numbers) == 1, tag.time, numbers, tag))
    return min(ranked)[-1] if ranked else None


def maintained_branches(repo: Repo, sha: str) -> MaintainedBranches:
    """Those named like a main or release branch, with a commit in the last year of the project's life.

    It goes by ancestry: a branch that got the change by a cherry-pick lacks this commit.
    """
    branches = [ref for ref in inspection.refs(repo) if not ref.is_tag]
    newest = max((branch.time for branch in branches), default=0)
    kept: dict[str, Ref] = {}
    for branch in reversed(branches):  # Of a local branch and the remote's, the newer stands for both.
        if _LONG_LIVED.fullmatch(branch.name) and branch.time >= newest - STALE_AFTER:
            kept.setdefault(branch.name, branch)
    having = inspection.containing(repo, sha, list(kept.values()))
    return MaintainedBranches(having, [branch for branch in kept.values() if branch not in having])


def is_main(branch: Ref) -> bool:
    return bool(_MAIN.fullmatch(branch.name))
