"""Which hunks probably cannot run without which, from the names that they define and use.

A wrong guess costs runs and nothing else: the reduction ends by trying each hunk's removal regardless.
"""

import posixpath
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import pairwise

from firstbad.explain.files import stem
from firstbad.explain.hunks.reduction import Needs
from firstbad.explain.hunks.texts import HunkText, SourceText, imported_in, words_in
from firstbad.git.patches import ABSENT

_FUNCTION = re.compile(r"\b(?:def|fn|fun|function\*?|func(?: \([^)]*\))?) (\w+)")
_SHARED = re.compile(
    r"\b(?:class|struct|enum|trait|interface|type|mod) (\w+)"
    r"|^(?:(?:export|pub|const|let|var|static|#define) )*(\w+) ?(?::[^=]*)?=(?!=)"
    r"|\b(?:self|this|cls|exports)\.(\w+) ?(?::[^=]*)?=(?!=)|^\s+(?:[a-z]+ )*(\w+) ?\([^;=]*\)[^;=()]*\{$"
)
_ASSIGNED = re.compile(r"^\s*(?:(?:const|let|var|mut|for) )*([\w, {}]+?) ?(?::[^=]*)?(?:=(?!=)| in )")
# Any word of such a line may be a name that it brings in: an import, a parameter, or one line of either.
_INTRODUCES = re.compile(
    r"""\s*(?:import\b|from \S+ import|(?:pub )?use |\w+(?:: .*)?,$|(?:\w+ )?"[\w./-]+"$)"""
)

Texts = Sequence[Sequence[HunkText]]  # By part.
_Side = Callable[[HunkText], tuple[Sequence[str], SourceText, bool]]


def needs_of(parts: Texts) -> Needs:
    by_name = [*_uses(parts, _added), *((giver, user) for user, giver in _uses(parts, _removed))]
    by_name += _signatures(parts)
    return Needs(
        by_name,
        same_statement=_tied(parts, _statements),
        same_file=_tied(parts, lambda text: [text.path]),
    )


def defined_in(lines: Sequence[str]) -> set[str]:
    """The names that other functions and files could use."""
    found = (match for line in lines for kind in (_FUNCTION, _SHARED) if (match := kind.search(line[:200])))
    return {name for match in found for name in match.groups() if name}


def assigned_in(lines: Sequence[str]) -> set[str]:
    return words_in([match[1] for line in lines if (match := _ASSIGNED.match(line[:200]))])


def _added(text: HunkText) -> tuple[Sequence[str], SourceText, bool]:
    return text.added, text.old, text.hunk.change.old.mode == ABSENT or text.hunk.kind == "name"


def _removed(text: HunkText) -> tuple[Sequence[str], SourceText, bool]:
    return text.removed, text.new, text.hunk.change.new.mode == ABSENT or text.hunk.kind == "name"


def _uses(parts: Texts, side: _Side) -> Iterator[tuple[int, int]]:
    """Pairs of a part that uses a name and a part that defines it, where the other commit lacks the name."""
    givers: dict[tuple[str, str], set[int]] = {}  # By file and name. No file stands for any.
    importable: dict[str, set[int]] = {}  # Variables, which count in another file only where it imports them.
    for part, text in _each(parts):
        lines, other, whole_file = side(text)
        # A short name, as in `import typing as t`, may be a word of some comment already.
        local = (_local(lines) - other.words) | (imported_in(lines) - other.imported)
        shared = defined_in(lines) - other.words
        for name in assigned_in(lines) - other.words:
            importable.setdefault(name, set()).add(part)
        for path in (entry.path for entry in text.hunk.change if whole_file):
            is_package = stem(path) in ("__init__", "index", "mod")
            shared.add(posixpath.basename(posixpath.dirname(path) if is_package else path).partition(".")[0])
        for key in (
            *(("", name) for name in shared),
            *((text.path, it) for it in local),
        ):
            givers.setdefault(key, set()).add(part)
    for part, text in _each(parts):
        lines = side(text)[0]
        for name in words_in([line for line in lines if _INTRODUCES.match(line[:200])]):
            yield from ((part, giver) for giver in importable.get(name, ()))
        for name in words_in(lines):
            own = givers.get((text.path, name), set())
            yield from ((part, giver) for giver in givers.get(("", name), ()))
            for giver in () if part in own else own:
                yield part, giver
                if text.path.endswith(".go"):  # An unused import or variable does not compile.
                    yield giver, part


def _local(lines: Sequence[str]) -> set[str]:
    whole = [line for line in lines if _INTRODUCES.match(line[:200]) or _FUNCTION.search(line[:200])]
    return words_in(whole) | assigned_in(lines)


def _signatures(parts: Texts) -> Iterator[tuple[int, int]]:
    """A changed signature goes with the changed calls, and a function that moves away needs its new place."""
    added: dict[str, set[int]] = {}
    calls: dict[str, set[int]] = {}
    for part, text in _each(parts):
        for name in _FUNCTION.findall("\n".join(text.added)):
            added.setdefault(name, set()).add(part)
        for name in re.findall(r"\b(\w+)\(", "\n".join(text.added) if text.removed else ""):
            calls.setdefault(name, set()).add(part)
    for part, text in _each(parts):
        for name in _FUNCTION.findall("\n".join(text.removed)):
            if name.startswith("__"):
                continue
            if part in added.get(name, ()):
                yield from (pair for call in calls.get(name, ()) for pair in ((part, call), (call, part)))
            else:
                yield from ((part, place) for place in added.get(name, ()))


def _statements(text: HunkText) -> Iterator[Hashable]:
    """Half of the edits to a function, or to one long `if`, often leave no valid code."""
    if edit := text.hunk.edit:
        for source, span in ((text.old, edit.old), (text.new, edit.new)):
            yield from ((text.path, source, start) for start in source.statements_of(span))


def _tied(parts: Texts, keys: Callable[[HunkText], Iterable[Hashable]]) -> list[tuple[int, int]]:
    together: dict[Hashable, list[int]] = {}
    for part, text in _each(parts):
        for key in keys(text):
            together.setdefault(key, []).append(part)
    return [pair for tied in together.values() for pair in pairwise([*tied, tied[0]])]


def _each(parts: Texts) -> Iterator[tuple[int, HunkText]]:
    return ((part, text) for part, texts in enumerate(parts) for text in texts)
