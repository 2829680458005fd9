"""How likely each hunk is to be the cause, by the traceback and by what the failing run executed."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from firstbad.ecosystems.dependency_files import is_lock_file
from firstbad.explain.files import is_minor
from firstbad.explain.hunks.functions import enclosing
from firstbad.explain.hunks.needs import assigned_in, defined_in
from firstbad.explain.hunks.patch import Patch, RawHunk
from firstbad.explain.hunks.texts import HunkText, hunk_texts, words_in
from firstbad.report.messages.explaining import Clue
from firstbad.report.shortening import names_in, places_in, traceback_in
from firstbad.result import Hunk

_WEIGHTS = {
    Clue.TRACEBACK_LINE: 16,
    Clue.ERROR_TEXT: 10,
    Clue.ERROR_DEFINITION: 9,
    Clue.EXECUTED_LINE: 8,
    Clue.TRACEBACK_FUNCTION: 6,
    Clue.EXECUTED_NAME: 5,
    Clue.EXECUTED_FUNCTION: 4,
    Clue.ERROR_NAME: 2,
    Clue.TRACEBACK_FILE: 1,
}
LIKELY = 4  # From this weight on, a hunk is among those that are tried first.
_LITERAL = re.compile(r""""([^"{}%\\]{12,})|'([^'{}%\\]{12,})""")
_IMPORT = re.compile(r"^(?:from \S+ )?import\b|= require\(")
_NOT_CODE = ("#", "//", "/*", "* ", '"""')


@dataclass(frozen=True)
class FailingRun:
    """What is known of the failure at the culprit."""

    output: str = ""
    excerpt: str = ""
    executed: Mapping[str, Sequence[int | str]] = field(default_factory=dict)

    @cached_property
    def places(self) -> dict[str, set[int]]:
        return places_in(f"{self.excerpt}\n{self.output}")


class Likelihood:
    def __init__(self, patch: Patch, hunks: Sequence[RawHunk], run: FailingRun) -> None:
        self.texts = hunk_texts(patch, hunks)
        self._patch, self._run = patch, run
        sources = {text.path: text.new.lines for text in self.texts.values()}
        self._traceback = {path: traceback_in(run.places, path) for path in sources}
        self._ran = {
            path: sorted(it for it in run.executed.get(path, ()) if isinstance(it, int)) for path in sources
        }
        self._names_used = words_in(
            [line for path, ran in self._ran.items() for at in ran for line in sources[path][at - 1 : at]]
        )
        self._error_names = names_in(run.excerpt)
        self._clues = {hunk: list(self._clues_of(text)) for hunk, text in self.texts.items()}

    def weight(self, hunk: RawHunk) -> int:
        return sum(_WEIGHTS[clue] for clue in self._clues[hunk])

    def rank(self, hunk: RawHunk) -> tuple[bool, bool, bool, int, bool]:
        """The likeliest is the least. A test is always in its own traceback, which says nothing against it."""
        path = hunk.change.path
        text = self.texts[hunk]
        imports = not text.function and any(map(_IMPORT.search, (*text.added, *text.removed)))
        return is_minor(path), is_lock_file(path), self._is_comment(hunk), -self.weight(hunk), imports

    def shown(
        self,
        hunks: Iterable[RawHunk],
        proved: Collection[RawHunk] = (),
        most: int | None = None,
        decisive: Collection[RawHunk] = (),
    ) -> list[Hunk]:
        """The proved or decisive first, then the likeliest."""
        ordered = sorted(hunks, key=lambda hunk: (hunk not in proved, hunk not in decisive, self.rank(hunk)))
        # A lock file's hunks are shown as one.
        units: dict[RawHunk | str, list[RawHunk]] = {}
        for hunk in ordered:
            units.setdefault(hunk.change.path if is_lock_file(hunk.change.path) else hunk, []).append(hunk)
        chosen = list(units.values())[:most]
        shown = self._patch.shown([hunk for unit in chosen for hunk in unit], self._traceback)
        return [
            replace(
                it,
                proved=unit[0] in proved,
                decisive=unit[0] in decisive,
                evidence=str(next(iter(self._clues[unit[0]]), "")),
            )
            for it, unit in zip(shown, chosen, strict=True)
        ]

    def _is_comment(self, hunk: RawHunk) -> bool:
        lines = [line.strip() for line in (*self.texts[hunk].added, *self.texts[hunk].removed)]
        return bool(lines) and all(not line or line.startswith(_NOT_CODE) for line in lines)

    def _clues_of(self, text: HunkText) -> Iterator[Clue]:
        """The weightiest first."""
        traceback, ran = self._traceback[text.path], self._ran[text.path]
        literals = (one or other for line in text.added for one, other in _LITERAL.findall(line))
        on_line = bool(text.added) and _is_among(text, traceback)
        in_function = not on_line and _in_function(text, traceback)
        executed = _is_among(text, ran)
        entered = text.function.rpartition(".")[2] in self._run.executed.get(text.path, ())
        changed_words = words_in(text.added) ^ words_in(text.removed)
        before, after = (defined_in(lines) | assigned_in(lines) for lines in (text.removed, text.added))
        seen = {
            Clue.TRACEBACK_LINE: on_line,
            Clue.ERROR_TEXT: any(literal in self._run.excerpt for literal in literals),
            Clue.ERROR_DEFINITION: bool((before ^ after) & self._error_names),
            Clue.EXECUTED_LINE: executed and bool(text.added),
            Clue.TRACEBACK_FUNCTION: in_function,
            Clue.EXECUTED_NAME: not executed and bool(defined_in(text.added) & self._names_used),
            Clue.EXECUTED_FUNCTION: not (executed and text.added) and (entered or _in_function(text, ran)),
            Clue.ERROR_NAME: bool(changed_words & self._error_names),
            Clue.TRACEBACK_FILE: bool(traceback),
        }
        return (clue for clue in _WEIGHTS if seen[clue])


def _is_among(text: HunkText, numbers: Sequence[int]) -> bool:
    return bisect_left(numbers, text.numbers.start) < bisect_left(numbers, text.numbers.stop)


def _in_function(text: HunkText, numbers: Sequence[int]) -> bool:
    """If any of these lines is in the hunk's function, then so is the nearest on one side."""
    at, lines = bisect_left(numbers, text.numbers.start), text.new.lines
    nearest = (number for number in numbers[max(at - 1, 0) : at + 1] if 0 < number <= len(lines))
    return bool(text.function) and any(enclosing(lines, number - 1) == text.function for number in nearest)
