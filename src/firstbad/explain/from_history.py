"""The blast radius that history shows: companions, later edits, releases and branches."""

from collections import Counter
from collections.abc import Iterator, Sequence

from firstbad.ecosystems.dependency_files import is_lock_file
from firstbad.explain.files import is_minor
from firstbad.git import history, inspection, patches
from firstbad.git.patches import ABSENT, Edit, Edits, FileChange
from firstbad.git.repo import Repo
from firstbad.model import short
from firstbad.result import BlastItem

MOST_PATHS = 100
MOST_LATER = 1000
MOST_NAMED = 5  # Of the later commits to a file, and of tags and branches. The rest are counted.
LARGEST_COMMIT = 50  # Files. A sweep over more says nothing about which belong together.
FEWEST_TOGETHER = 3
WHOLE_FILE = range(10**9)


def companions(repo: Repo, parent: str, changes: Sequence[FileChange], window: int) -> Iterator[BlastItem]:
    """Files that changed in at least half of a changed file's recent commits, but not this time."""
    changed = {entry.path for change in changes for entry in change}
    paths = [change.old.path for change in changes if change.old.mode != ABSENT][:MOST_PATHS]
    commits = inspection.past_changes(repo, parent, paths, window) if paths else []
    found = []
    for path in paths:
        own = [files for files in commits if path in files and len(files) <= LARGEST_COMMIT]
        for other, together in Counter(other for files in own for other in files - changed).items():
            if together >= max(FEWEST_TOGETHER, len(own) / 2):
                found.append((-together / (len(own) + 1), other, path, together, len(own)))
    existing = inspection.Tree(repo, parent).files if found else {}
    for _, other, path, together, total in sorted(found):
        if existing.pop(other, None):  # Once each, and not a file that has since been deleted.
            why = f"changed in {together} of the last {total} commits to `{path}`, but not in this one"
            yield BlastItem("co_change", other, why)


def later_commits(
    repo: Repo, culprit: str, bad: str, changes: Sequence[FileChange], edits: Edits
) -> Iterator[BlastItem]:
    """One item for each file, code first. Lines are followed from blob to blob, which holds across merges."""
    files = [change for change in changes if change.new.is_file and not is_lock_file(change.path)]
    files = sorted(files, key=lambda change: is_minor(change.path))[:MOST_PATHS]
    tracked = {}
    for old, new in files:
        made = [edit.new for edit in edits.get((old.blob, new.blob), ())]
        tracked[new.blob] = (new.path, [WHOLE_FILE] if old.mode == ABSENT else made)
    commits = inspection.descendants(repo, culprit, bad, MOST_LATER) if files and culprit != bad else []
    merges = {commit[0] for commit in commits if len(commit) > 2}
    pairs = [(sha, parent) for sha, *parents in commits for parent in parents]
    touched: dict[str, list[str]] = {change.path: [] for change in files}
    for sha, (before, after), later in patches.edits_along(repo, pairs, [change.path for change in files]):
        if before in tracked:
            path, spans = tracked[before]
            tracked.setdefault(after, (path, [_moved(span, later) for span in spans]))
            if sha not in merges and any(_meet(span, edit.old) for span in spans for edit in later):
                touched[path].append(sha)
    groups: dict[str, tuple[str, list[str]]] = {}
    told: set[str] = set()
    for path, shas in touched.items():
        if new_ones := [sha for sha in shas if sha not in told]:
            groups[new_ones[0]] = (path, new_ones[1:])
            told.update(new_ones)
    for commit in history.describe(repo, groups):
        path, others = groups[commit.sha]
        named = ", ".join(f"`{short(sha)}`" for sha in others[:MOST_NAMED])
        rest = f" and {len(others) - MOST_NAMED:,} more" if others[MOST_NAMED:] else ""
        then = f" (then {named}{rest})" if others else ""
        why = f"edits the culprit's lines in `{path}`{then}: {commit.subject.replace('`', '')}"
        yield BlastItem("later_commit", short(commit.sha), why)


def _meet(ours: range, theirs: range) -> bool:
    if not ours:  # Where the culprit only removed lines, look for an edit at that very place.
        return theirs.start <= ours.start <= theirs.stop and (not theirs or ours.start in theirs[1:])
    return theirs.start < ours.stop and ours.start < theirs.stop


def _moved(span: range, edits: Sequence[Edit]) -> range:
    start, stop = span.start, span.stop
    for old, new in edits:
        if old.start <= span.start:
            start = span.start + new.stop - old.stop if old.stop <= span.start else new.start
        if old.start < span.stop:
            stop = max(span.stop - old.stop, 0) + new.stop
    return range(start, max(start, stop))


def carriers(repo: Repo, culprit: str) -> Iterator[BlastItem]:
    """The oldest few of each kind, and the newest, which stands for the rest."""
    tags: dict[str, None] = {}
    branches: dict[str, None] = {}
    for ref in inspection.refs_containing(repo, culprit):
        _, kind, name = ref.split("/", 2)
        (tags if kind == "tags" else branches)[
            name.removeprefix("origin/") if kind == "remotes" else name
        ] = None
    for kind, noun, names in (("release", "tag", list(tags)), ("branch", "branch", list(branches))):
        why = f"this {noun} carries the culprit"
        skipped = names[MOST_NAMED:-1]
        yield from (BlastItem(kind, name, why) for name in (names[:MOST_NAMED] if skipped[1:] else names))
        if skipped[1:]:
            yield BlastItem(kind, names[-1], f"{why}, as do {len(skipped):,} more before it")
