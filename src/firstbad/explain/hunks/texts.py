"""The lines of each hunk, for guessing which hunks matter and which need each other."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from firstbad.explain.files import is_code
from firstbad.explain.hunks.functions import enclosing
from firstbad.explain.hunks.patch import Patch, RawHunk
from firstbad.git.inspection import LARGEST_SOURCE, read_blobs
from firstbad.text import decode

_WORD = re.compile(r"[^\W\d]\w*")
_CONTINUES = re.compile(r"[)\]{}]|(else|elif|except|finally|catch|end)\b")
_HOLDS_FUNCTIONS = re.compile(r"([a-z]+ )*(class|impl|trait|namespace|module|mod|describe)\b.*[:{]$")


@dataclass(frozen=True, eq=False)
class SourceText:
    lines: Sequence[str] = ()

    @cached_property
    def words(self) -> set[str]:
        return words_in(self.lines)

    @cached_property
    def imported(self) -> set[str]:
        return imported_in(self.lines)

    @cached_property
    def statements(self) -> list[int]:
        """For each line, the first line of the function or top-level statement that it is in, by indentation."""
        starts, start, depth, is_decorated = [], 0, 1000, False
        for at, line in enumerate(self.lines):
            words, indent = line.strip(), len(line) - len(line.lstrip())
            if words and not words.startswith(("#", "//")):
                if indent <= depth and not (is_decorated or _CONTINUES.match(words)):
                    start, depth = at, indent
                is_decorated = indent == depth and words.startswith("@")
                if indent == depth and _HOLDS_FUNCTIONS.match(words):
                    depth = 1000
            starts.append(start)
        return starts

    def statements_of(self, span: range) -> set[int]:
        """Those that these lines are part of, or that lines put in at this place would split."""
        if span:
            return {self.statements[at] for at in span if at < len(self.lines) and self.lines[at].strip()}
        rest = (at for at in range(span.start, len(self.lines)) if self.lines[at].strip())
        return {self.statements[at] for at in islice(rest, 1) if self.statements[at] < span.start}


@dataclass(frozen=True)
class HunkText:
    """Only code is read. The hunks of other files have no lines here."""

    hunk: RawHunk
    old: SourceText
    new: SourceText

    @property
    def path(self) -> str:
        return self.hunk.change.path

    @cached_property
    def removed(self) -> Sequence[str]:
        return self._side(self.old, self.hunk.edit and self.hunk.edit.old)

    @cached_property
    def added(self) -> Sequence[str]:
        return self._side(self.new, self.hunk.edit and self.hunk.edit.new)

    @property
    def numbers(self) -> range:
        """Its lines at the culprit, from 1. Where it only removes lines, the one that follows them."""
        first = self.hunk.edit.new.start + 1 if self.hunk.edit else 1
        return range(first, first + max(len(self.added), bool(self.hunk.edit)))

    @cached_property
    def function(self) -> str:
        edit = self.hunk.edit
        if not edit or not (self.added or self.removed):
            return ""
        lines, span = (self.new.lines, edit.new) if self.added else (self.old.lines, edit.old)
        return enclosing(lines, next((at for at in span if lines[at].strip()), span.start))

    def _side(self, source: SourceText, span: range | None) -> Sequence[str]:
        if span is not None:
            return source.lines[span.start : span.stop]
        return source.lines if self.hunk.kind == "file" else ()


def hunk_texts(patch: Patch, hunks: Sequence[RawHunk]) -> dict[RawHunk, HunkText]:
    blobs = (entry.blob for hunk in hunks for entry in hunk.change if entry.is_file and is_code(entry.path))
    sources = {
        blob: SourceText([decode(line).rstrip("\r")[:1000] for line in content.split(b"\n")])
        for blob, content in read_blobs(patch.store, blobs, LARGEST_SOURCE)
    }
    unread = SourceText()
    return {hunk: HunkText(hunk, *(sources.get(it.blob, unread) for it in hunk.change)) for hunk in hunks}


def words_in(lines: Sequence[str]) -> set[str]:
    return set(_WORD.findall("\n".join(lines)))


def imported_in(lines: Sequence[str]) -> set[str]:
    return words_in([line for line in lines if line.startswith(("import ", "from ", "use "))])
