"""A commit split into hunks, any set of which can be applied to its parent."""

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from firstbad.ecosystems.dependency_files import is_lock_file, kind_of
from firstbad.explain.files import is_code
from firstbad.explain.hunks.functions import enclosing
from firstbad.git import history, patches
from firstbad.git.inspection import read_blobs
from firstbad.git.patches import ABSENT, SUBMODULE, Edit, Entry, FileChange
from firstbad.git.repo import Repo
from firstbad.report.messages import explaining as messages
from firstbad.result import Hunk
from firstbad.text import decode

LARGEST_FILE = 4_000_000  # Bytes. A larger file is not shown.
CONTEXT = 2
MOST_LOCK_HUNKS = 50
MOST_LINES = 200  # Of one side of a hunk, in the result.
MOST_FRAMES, AROUND_FRAME = 5, 10  # Past those lines, the ones around a traceback's are kept too.


class RawHunk(NamedTuple):
    """A change that can be applied alone. `result.Hunk` is how it is shown."""

    change: FileChange
    kind: Literal["file", "contents", "lines", "mode", "name"]
    edit: Edit | None = None


HunkGroup = tuple[RawHunk, ...]  # Hunks that are only ever tried together.


class Patch:
    def __init__(self, store: Repo, parent: str, culprit: str) -> None:
        self.store = store
        self.parent = parent
        self.changes = patches.file_changes(store, parent, culprit)
        self._edits = patches.edits(store, parent, culprit)
        self._written: dict[tuple[RawHunk, ...], str] = {}

    def groups(self) -> list[HunkGroup]:
        # Half a lock file, or a manifest without its lock file, installs nothing.
        locked = {posixpath.dirname(change.path) for change in self.changes if is_lock_file(change.path)}
        tied: dict[str, list[RawHunk]] = {folder: [] for folder in sorted(locked)}
        groups: list[HunkGroup] = []
        for change in self.changes:
            above = [at for at in tied if not at or change.path.startswith(f"{at}/")]
            if above and (kind := kind_of(change.path)) and not kind.is_list:
                tied[max(above, key=len)] += self._hunks_of(change)
            else:
                groups += ((hunk,) for hunk in self._hunks_of(change))
        return groups + [tuple(hunks) for hunks in tied.values()]

    def _hunks_of(self, change: FileChange) -> Iterator[RawHunk]:
        old, new = change
        if not (old.is_file and new.is_file):
            yield RawHunk(change, "file")
            return
        if old.path != new.path:
            yield RawHunk(change, "name")
        if old.mode != new.mode:
            yield RawHunk(change, "mode")
        edits = self._edits.get((old.blob, new.blob), [])
        if (kind := kind_of(change.path)) and kind.is_list:  # Neighbouring lines are different packages.
            edits = [line for edit in edits for line in _line_by_line(edit)]
        yield from (RawHunk(change, "lines", edit) for edit in edits)
        if old.blob != new.blob and not edits:
            yield RawHunk(change, "contents")

    def commit(self, hunks: Sequence[RawHunk]) -> str:
        """The parent with these hunks, as a commit in the store."""
        by_change: dict[FileChange, list[RawHunk]] = {}
        for hunk in hunks:
            by_change.setdefault(hunk.change, []).append(hunk)
        entries = []
        for change, chosen in by_change.items():
            entry = self._entry(change, tuple(chosen))
            entries += [entry] if entry.path == change.old.path else [entry, change.old._replace(mode=ABSENT)]
        return patches.commit_with(self.store, self.parent, entries, messages.PART_SUBJECT)

    def _entry(self, change: FileChange, chosen: tuple[RawHunk, ...]) -> Entry:
        old, new = change
        kinds = {hunk.kind for hunk in chosen}
        if "file" in kinds:
            return new
        blob = new.blob if "contents" in kinds else old.blob
        if "lines" in kinds:
            blob = self._spliced(change, tuple(hunk for hunk in chosen if hunk.kind == "lines"))
        return Entry((new if "name" in kinds else old).path, (new if "mode" in kinds else old).mode, blob)

    def _spliced(self, change: FileChange, chosen: tuple[RawHunk, ...]) -> str:
        if len(chosen) == sum(hunk.kind == "lines" for hunk in self._hunks_of(change)):
            return change.new.blob
        if chosen not in self._written:
            lines, new = (_lines(history.read_blob(self.store, entry.blob)) for entry in change)
            edits = (hunk.edit for hunk in chosen if hunk.edit)
            for edit in sorted(edits, key=lambda edit: edit.old.start, reverse=True):
                lines[edit.old.start : edit.old.stop] = new[edit.new.start : edit.new.stop]
            self._written[chosen] = patches.write_blob(self.store, b"".join(lines))
        return self._written[chosen]

    def shown(
        self, hunks: Sequence[RawHunk], traceback: Mapping[str, Sequence[int]] | None = None
    ) -> list[Hunk]:
        """The hunks as people read them. Line numbers are the culprit's, as are those of `traceback`, by path."""
        blobs = (entry.blob for hunk in hunks for entry in hunk.change if entry.is_file)
        texts = {
            blob: [decode(line).rstrip("\r\n") for line in _lines(content)]
            for blob, content in read_blobs(self.store, blobs, LARGEST_FILE)
            if b"\0" not in content[:8000]
        }
        shown = []
        for path, group in groupby(hunks, key=lambda hunk: hunk.change.path):
            first = list(group)[: MOST_LOCK_HUNKS if is_lock_file(path) else None]
            frames = (traceback or {}).get(path, ())
            own = [
                self._shown(hunk, frames, *(texts.get(entry.blob) for entry in hunk.change)) for hunk in first
            ]
            if is_lock_file(path):  # It was tried whole, so it is one hunk.
                own = [Hunk(path, own[0].start, own[-1].end, "\n".join(it.diff for it in own))]
            shown += own
        return shown

    def _shown(
        self, hunk: RawHunk, frames: Sequence[int], old: list[str] | None, new: list[str] | None
    ) -> Hunk:
        change, edit = hunk.change, hunk.edit
        if edit and old is not None and new is not None:
            others = [other.edit for other in self._hunks_of(change) if other.edit and other != hunk]
            return _edited(change.path, edit, others, old, new, frames)
        added, deleted = change.old.mode == ABSENT, change.new.mode == ABSENT
        lines = (new if added else old if deleted else None) or []
        rows = _added(lines, Edit(range(0), range(len(lines))), frames) if added else _signed("-", lines)
        diff = "\n".join([_heading(hunk), *rows])
        return Hunk(change.path, 1 if lines else 0, len(lines), diff)


def _lines(content: bytes) -> list[bytes]:
    """Lines as git counts them: only a line feed ends one."""
    *whole, rest = content.split(b"\n")
    return [line + b"\n" for line in whole] + [rest] * bool(rest)


def _line_by_line(edit: Edit) -> list[Edit]:
    if len(edit.old) != len(edit.new):
        return [edit]
    return [Edit(range(old, old + 1), range(new, new + 1)) for old, new in zip(*edit, strict=True)]


def _heading(hunk: RawHunk) -> str:
    old, new = hunk.change
    if hunk.kind == "name":
        return "\n".join((f"rename from {old.path}", f"rename to {new.path}"))
    if old.mode == ABSENT:
        return f"new file mode {new.mode}"
    if new.mode == ABSENT:
        return f"deleted file mode {old.mode}"
    if old.mode == new.mode == SUBMODULE:
        return f"-Subproject commit {old.blob}\n+Subproject commit {new.blob}"
    if hunk.kind in ("mode", "file") and old.mode != new.mode:
        return f"old mode {old.mode}\nnew mode {new.mode}"
    return messages.NO_TEXT_DIFF if new.is_file else messages.LINK_DIFF


def _edited(
    path: str, edit: Edit, others: Sequence[Edit], old: list[str], new: list[str], frames: Sequence[int]
) -> Hunk:
    """Context stops short of the file's other hunks, so the text applies to the parent as it stands."""
    first = max(
        [0, edit.old.start - CONTEXT, *(it.old.stop for it in others if it.old.stop <= edit.old.start)]
    )
    last = min(
        [len(old), edit.old.stop + CONTEXT, *(it.old.start for it in others if it.old.start >= edit.old.stop)]
    )
    before, after = old[first : edit.old.start], old[edit.old.stop : last]
    lead, around = len(before), len(before) + len(after)
    old_range, new_range = (
        f"{side.start - lead + bool(len(side) + around)},{len(side) + around}" for side in edit
    )
    rows = [
        f"@@ -{old_range} +{new_range} @@",
        *_signed(" ", before),
        *_signed("-", old[edit.old.start : edit.old.stop]),
        *_added(new, edit, frames),
        *_signed(" ", after),
    ]
    lines, span = (new, edit.new) if edit.new else (old, edit.old)
    written = [number for number in span if lines[number].strip()] or [span.start]
    function = _function_of(lines, written) if is_code(path) or path.endswith(".sh") else ""
    start = min(edit.new.start + 1, len(new))
    return Hunk(path, start, max(start, edit.new.stop), "\n".join(rows), function)


def _function_of(lines: Sequence[str], numbers: Sequence[int]) -> str:
    """The one in which a hunk begins, unless it runs on through several others."""
    names = [enclosing(lines, numbers[(len(numbers) - 1) * step // 4]) for step in range(5)]
    others = {name for name in names if name and not f"{name}.".startswith(f"{names[0]}.")}
    return "" if len(others) > 1 else names[0]


def _added(new: Sequence[str], edit: Edit, frames: Sequence[int]) -> list[str]:
    """The start, and under a header each, the later lines that a traceback passes through."""
    rows, done = _signed("+", new[edit.new.start : edit.new.stop]), edit.new.start + MOST_LINES
    for frame in [it for it in frames if done < it <= edit.new.stop][:MOST_FRAMES]:
        start, done = max(done, frame - 1 - AROUND_FRAME), min(edit.new.stop, frame + AROUND_FRAME)
        if start < done:
            rows += [f"@@ -{edit.old.stop},0 +{start + 1},{done - start} @@", *_signed("+", new[start:done])]
    return rows


def _signed(sign: str, lines: Sequence[str]) -> list[str]:
    rest = [messages.more_lines(len(lines) - MOST_LINES)] if lines[MOST_LINES:] else []
    return [sign + line[:1000] for line in lines[:MOST_LINES]] + rest
