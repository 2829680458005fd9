"""The blast radius that history shows: files that change together, later edits, releases and branches."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from firstbad.ecosystems.dependency_files import is_lock_file
from firstbad.explain.backports import is_reverted
from firstbad.explain.blast_radius.ranking import Affected
from firstbad.explain.files import is_minor
from firstbad.explain.refs import first_release, is_main, maintained_branches
from firstbad.git import history, inspection, patches
from firstbad.git.patches import ABSENT, Edit, Edits, FileChange
from firstbad.git.repo import GitError, Repo
from firstbad.model import Commit, Outcome, short
from firstbad.report.messages import blast_radius as reasons
from firstbad.result import Hunk

MOST_PATHS = 100
MOST_LATER = 1000
MOST_NAMED = 5  # Of the later commits to a file, and of tags and branches. The rest are counted.
LARGEST_COMMIT = 50  # Files. A sweep over more says nothing about which belong together.
FEWEST_TOGETHER = 3
WHOLE_FILE = range(10**9)


def co_changes(repo: Repo, parent: str, changes: Sequence[FileChange], window: int) -> Iterator[Affected]:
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
            yield Affected("co_change", other, reasons.changes_with(path, together, total), path)


def renamed_since(repo: Repo, culprit: str, bad: str, paths: Sequence[str]) -> dict[str, str]:
    """The names that these files of the culprit have at the bad commit, where they differ."""
    asked = list(dict.fromkeys(paths))[:MOST_NAMED] if culprit != bad else []
    if all(history.file_size(repo, bad, path) is not None for path in asked):
        return {}
    changes = patches.file_changes(repo, culprit, bad)
    return {old.path: new.path for old, new in changes if old.path in asked and old.path != new.path}


def later_commits(
    repo: Repo,
    culprit: str,
    bad: str,
    changes: Sequence[FileChange],
    edits: Edits,
    hunks: Sequence[Hunk],
    renamed: Mapping[str, str],
) -> Iterator[Affected]:
    """One item for each file, code first. Lines are followed from blob to blob, which holds across merges.

    In the files of `hunks`, only their lines are followed.
    """
    at_fault = {hunk.path for hunk in hunks}
    files = [change for change in changes if change.new.is_file and not is_lock_file(change.path)]
    files = sorted(files, key=lambda change: (change.path not in at_fault, is_minor(change.path)))[
        :MOST_PATHS
    ]
    tracked = {}
    for old, new in files:
        made = [edit.new for edit in edits.get((old.blob, new.blob), ())]
        own = [range(hunk.start - 1, hunk.end) for hunk in hunks if hunk.path == new.path]
        made = [span for span in made if any(span.start in lines for lines in own)] or made
        tracked[new.blob] = (new.path, [WHOLE_FILE] if old.mode == ABSENT else made)
    commits = inspection.descendants(repo, culprit, bad, MOST_LATER) if files and culprit != bad else []
    merges = {commit[0] for commit in commits if len(commit) > 2}
    pairs = [(sha, parent) for sha, *parents in commits for parent in parents]
    touched: dict[str, list[str]] = {change.path: [] for change in files}
    paths = [*touched, *renamed.values()]
    for sha, (before, after), later in patches.edits_along(repo, pairs, paths):
        if before in tracked:
            path, spans = tracked[before]
            tracked.setdefault(after, (path, [_moved(span, later) for span in spans]))
            if sha not in merges and any(_overlap(span, edit.old) for span in spans for edit in later):
                touched[path].append(sha)
    groups: dict[str, tuple[str, list[str]]] = {}
    listed: set[str] = set()
    for path, shas in touched.items():
        if new_ones := [sha for sha in shas if sha not in listed]:
            groups[new_ones[0]] = (path, new_ones[1:])
            listed.update(new_ones)
    for commit in history.describe(repo, groups):
        path, others = groups[commit.sha]
        why = reasons.edits_later(renamed.get(path, path), commit.subject, others, MOST_NAMED)
        yield Affected("later_commit", short(commit.sha), why, path, path in at_fault)


def _overlap(ours: range, theirs: range) -> bool:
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


def tags_and_branches(
    repo: Repo, commit: Commit, bad: str, outcomes: Mapping[str, Outcome]
) -> Iterator[Affected]:
    """The first release and the maintained branches, then a few of the other refs that contain the culprit."""
    culprit = commit.sha

    def has_revert(ref: inspection.Ref) -> bool:
        with suppress(GitError):  # A partial clone may lack the files.
            return ref.sha not in outcomes and is_reverted(repo, commit, ref)
        return False

    release = first_release(repo, culprit)
    if release:
        why = reasons.first_release(outcomes.get(release.sha), has_revert(release))
        yield Affected("release", release.name, why, checklist=True)
    maintained = maintained_branches(repo, culprit).having
    for number, branch in enumerate(maintained):
        # Everyone knows that the branch which was searched has it.
        searched = branch.sha == bad or (is_main(branch) and history.is_ancestor(repo, bad, branch.sha))
        reverted = not searched and number < MOST_NAMED and has_revert(branch)
        why = reasons.maintained_branch(outcomes.get(branch.sha), reverted)
        yield Affected("branch", branch.name, why, checklist=not (searched or reverted))
    listed = {(ref.is_tag, ref.name) for ref in (release, *maintained) if ref}
    refs = [ref for ref in inspection.refs_containing(repo, culprit) if (ref.is_tag, ref.name) not in listed]
    for kind, is_tag in (("release", True), ("branch", False)):
        names = list(dict.fromkeys(ref.name for ref in refs if ref.is_tag is is_tag))
        skipped = names[MOST_NAMED:-1]
        for name in names[:MOST_NAMED] if skipped[1:] else names:
            yield Affected(kind, name, reasons.contains_culprit(is_tag))
        if skipped[1:]:
            yield Affected(kind, names[-1], reasons.contains_culprit(is_tag, len(skipped)))
