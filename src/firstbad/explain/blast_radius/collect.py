"""Puts the blast radius together from the code, the dependency files, CODEOWNERS and history."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from firstbad.errors import Stopped
from firstbad.explain.blast_radius import from_history
from firstbad.explain.blast_radius.callers import callers
from firstbad.explain.blast_radius.from_code import Dependants, changed_files
from firstbad.explain.blast_radius.owners import code_owners
from firstbad.explain.blast_radius.ranking import MOST_OF_A_KIND, Affected, at_fault_first, ranked
from firstbad.explain.bumps.listing import bumps
from firstbad.explain.files import FileRole, role
from firstbad.git import inspection, patches
from firstbad.git.repo import Repo
from firstbad.model import Commit, Outcome
from firstbad.report.messages import blast_radius as reasons
from firstbad.report.messages.blast_radius import Topic
from firstbad.result import BlastItem, Bump, Hunk

LARGEST_DIFF = 2000  # Files. Past that, lines are not counted or followed.
# How far back history is read. A culprit that changes only text or data gets a quick look.
WINDOW, QUICK_WINDOW = 2000, 200


class BlastRadius(NamedTuple):
    items: tuple[BlastItem, ...]
    bumps: tuple[Bump, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Findings:
    """What the search has learned, by which the blast radius is ranked."""

    hunks: Sequence[Hunk] = ()  # Those at fault, or else the likeliest.
    packages: Collection[str] = ()  # Likewise.
    failure: str = ""  # The failing tests' ids and their output.
    outcomes: Mapping[str, Outcome] = field(default_factory=dict)  # By commit.
    script: str = ""  # The check's shell text, with its set-up.


def blast_radius(
    store: Repo, culprit: Commit, parent: str, bad: str, findings: Findings | None = None
) -> BlastRadius:
    """What concerns the files and packages at fault leads its kind. For a checkpoint, history is not read."""
    findings = findings or Findings()
    at_fault = {*(hunk.path for hunk in findings.hunks), *findings.packages}
    sha, has_history = culprit.sha, culprit.id is None
    changes = patches.file_changes(store, parent, sha)
    found: list[Affected] = []
    notes: list[str] = []
    edits: patches.Edits = {}
    untested: set[str] = set()
    renamed: dict[str, str] = {}
    moved: tuple[Bump, ...] = ()

    @contextmanager
    def optional(topic: Topic) -> Iterator[None]:
        """One topic's failure, such as an object that a partial clone lacks, leaves the others standing."""
        try:
            yield
        except Stopped:
            raise
        except Exception as error:
            notes.append(reasons.left_out(topic, error))

    with optional(Topic.LINE_COUNTS):
        edits = patches.edits(store, parent, sha) if len(changes) <= LARGEST_DIFF else {}
    with optional(Topic.CALLERS):
        renamed = from_history.renamed_since(store, sha, bad, [hunk.path for hunk in findings.hunks])
        today = [replace(hunk, path=renamed.get(hunk.path, hunk.path)) for hunk in findings.hunks]
        found += callers(store, bad, today)
    with optional(Topic.IMPORTERS):
        dependants = Dependants(inspection.Tree(store, sha), changes)
        found += dependants.items(at_fault, findings.failure, with_importers=not found)
        untested = dependants.untested()
    found += changed_files(changes, edits, untested)
    with optional(Topic.DEPENDENCIES):
        moved = bumps(store, changes, findings.script)
        found += _dependencies(moved, changes)
    with optional(Topic.OWNERS):
        found += code_owners(store, bad if has_history else sha, changes[:LARGEST_DIFF], at_fault)
    if has_history:
        quick = all(role(change.path) is FileRole.OTHER for change in changes)
        with optional(Topic.CO_CHANGES):
            found += from_history.co_changes(store, parent, changes, QUICK_WINDOW if quick else WINDOW)
        if not quick or inspection.is_recent(store, sha, bad, QUICK_WINDOW):
            with optional(Topic.LATER_COMMITS):
                found += from_history.later_commits(store, sha, bad, changes, edits, findings.hunks, renamed)
            with optional(Topic.REFS):
                found += from_history.tags_and_branches(store, culprit, bad, findings.outcomes)
    counts = Counter(item.kind for item in found).items()
    notes += (
        reasons.shortened(kind, MOST_OF_A_KIND, count) for kind, count in counts if count > MOST_OF_A_KIND
    )
    return BlastRadius(ranked(at_fault_first(found, at_fault)), moved, tuple(notes))


def _dependencies(moved: Sequence[Bump], changes: Sequence[patches.FileChange]) -> list[Affected]:
    if moved:
        return [Affected("dependency", bump.package, reasons.bumped(bump), bump.path) for bump in moved]
    files = (change.path for change in changes if role(change.path) is FileRole.DEPENDENCY)
    return [Affected("dependency", path, reasons.NO_VERSION_READ) for path in files]
