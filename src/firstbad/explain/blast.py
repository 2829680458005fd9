"""The blast radius: what else the culprit may have touched, ranked, each item with its reason."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from firstbad.ecosystems.parsing import text_of
from firstbad.explain import dependencies, from_code, from_history
from firstbad.explain.files import Role, is_minor, role
from firstbad.explain.owners import PLACES, owners
from firstbad.git import inspection, patches
from firstbad.git.patches import FileChange
from firstbad.git.repo import Repo
from firstbad.result import BlastItem, Bump

MOST_OF_A_KIND = 100
LARGEST_DIFF = 2000  # Files. Past that, lines are not counted or followed.
# How far back history is read. A culprit that changes only text or data gets a quick look.
WINDOW, QUICK_WINDOW = 2000, 200
# Where the first item of a kind ranks, and how far each next one falls: the top ten show many kinds.
_RANKS = {
    "also_broken": (0, 1),
    "changed": (5, 6),
    "dependency": (6, 8),
    "test": (10, 9),
    "importer": (11, 9),
    "later_commit": (13, 12),
    "release": (14, 20),
    "co_change": (15, 12),
    "owner": (18, 15),
    "branch": (40, 20),
}
MINOR = 25  # How much lower a changed test, document or data file ranks.


@dataclass
class Survey:
    items: list[BlastItem] = field(default_factory=list)
    bumps: list[Bump] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @contextmanager
    def part(self, name: str) -> Iterator[None]:
        """One part's failure, such as an object that a partial clone lacks, leaves the others standing."""
        try:
            yield
        except Exception as error:
            self.notes.append(f"The blast radius leaves out {name} ({cause(error)}).")


def cause(error: Exception) -> str:
    return " ".join(str(error).split())[:200] or type(error).__name__


def blast_radius(store: Repo, culprit: str, parent: str, bad: str | None) -> Survey:
    """With no `bad`, as for checkpoints, history is not read."""
    found = Survey()
    changes = patches.file_changes(store, parent, culprit)
    edits: patches.Edits = {}
    untested: set[str] = set()
    with found.part("line counts"):
        edits = patches.edits(store, parent, culprit) if len(changes) <= LARGEST_DIFF else {}
    with found.part("importers and tests"):
        found.items, untested = from_code.dependants(inspection.Tree(store, culprit), changes)
    found.items += from_code.changed_files(changes, edits, untested)
    with found.part("dependencies"):
        found.bumps = dependencies.bumps(store, changes)
        found.items += _dependencies(found.bumps, changes)
    with found.part("owners"):
        found.items += _owners(store, bad or culprit, changes)
    if bad:
        quick = all(role(change.path) is Role.OTHER for change in changes)
        with found.part("files that often change too"):
            found.items += from_history.companions(store, parent, changes, QUICK_WINDOW if quick else WINDOW)
        if not quick or inspection.is_recent(store, culprit, bad, QUICK_WINDOW):
            with found.part("later commits"):
                found.items += from_history.later_commits(store, culprit, bad, changes, edits)
            with found.part("releases and branches"):
                found.items += from_history.carriers(store, culprit)
    for kind, count in Counter(item.kind for item in found.items).items():
        if count > MOST_OF_A_KIND:
            found.notes.append(
                f"The blast radius lists the first {MOST_OF_A_KIND} of {count:,} `{kind}` items."
            )
    found.items = ranked(found.items)
    return found


def led_by(
    store: Repo, culprit: str, guilty: Sequence[FileChange], items: list[BlastItem]
) -> list[BlastItem]:
    """The importers and tests of the guilty files first, each with a reason that names a guilty file."""
    leading, _ = from_code.dependants(inspection.Tree(store, culprit), guilty)
    changed = {item.target for item in items if item.kind == "changed"}
    leading = [item for item in leading if item.kind == "test" or item.target not in changed]
    told = {(item.kind, item.target) for item in leading}
    return leading + [item for item in items if (item.kind, item.target) not in told]


def ranked(items: Iterable[BlastItem]) -> list[BlastItem]:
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
    return [item for _, item in sorted(scored, key=lambda pair: pair[0])]


def _dependencies(bumps: Sequence[Bump], changes: Sequence[FileChange]) -> Iterator[BlastItem]:
    for bump in bumps:
        yield BlastItem("dependency", bump.package, f"{dependencies.movement(bump)} in `{bump.path}`")
    for change in () if bumps else changes:
        if role(change.path) is Role.DEPENDENCY:
            yield BlastItem(
                "dependency", change.path, "check what it installs now; no moved version was read"
            )


def _owners(store: Repo, sha: str, changes: Sequence[FileChange]) -> Iterator[BlastItem]:
    names = [f"{sha}:{place}" for place in PLACES]
    for _, content in list(inspection.read_blobs(store, names, inspection.LARGEST_SOURCE))[:1]:
        owned = owners(text_of(content), (change.path for change in changes[:LARGEST_DIFF]))
        for owner, paths in sorted(owned.items(), key=lambda item: -len(item[1])):
            others = f" and {len(paths) - 1:,} more of the changed files" if paths[1:] else ""
            yield BlastItem("owner", owner, f"owns `{paths[0]}`{others}, by CODEOWNERS")
