"""Judges read what a run really printed. Their verdicts lose the secrets here, before anything stores them.

In a test id, a benchmark's name or an error line, `***NAME***` stands for the value of NAME. So two ids stay
two, and a resumed search or the predicate, which is given the values again, can put them back and hunt on.
"""

import dataclasses
import re
from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from typing import Any, TypeVar

from firstbad.frameworks.common.symptoms import normalised
from firstbad.model import Verdict
from firstbad.report.safe import HIDDEN, redact, spellings

SHORTEST_PART = 6  # Of a secret that was cut off with its line.
_MARK = re.compile(r"\*\*\*([^\s*:]+)(?::(-?\d+))?\*\*\*")
# Fields that no run printed.
_OUR_OWN = ("runner", "picture", "ids_at", "step", "phase", "pattern", "path", "models")

T = TypeVar("T")


class Secrets:
    def __init__(self, env: Mapping[str, str], others: Sequence[str] = ()) -> None:
        self.values = (*others, *env.values())
        named = {**{str(number): value for number, value in enumerate(others)}, **dict(sorted(env.items()))}
        self._spellings = {
            f"{name}.{number}" if number else name: spelling
            for name, value in named.items()
            for number, spelling in enumerate(_forms(value))
        }
        self._labels = {spelling: label for label, spelling in self._spellings.items()}
        self._any = re.compile(
            "|".join(map(re.escape, sorted(self._labels, key=len, reverse=True))) or "(?!)"
        )

    def hide(self, record: T) -> T:
        """In every string of it."""
        return _mapped(record, self._marked) if self._labels else record

    def reveal(self, record: T) -> T:
        return _mapped(record, lambda text: _MARK.sub(self._unmarked, text)) if self._labels else record

    def redact(self, text: str) -> str:
        """For text that only people read."""
        return self._without_parts(redact(text, self.values), lambda label: HIDDEN)

    def stored(self, verdict: Verdict) -> Verdict:
        def quoted(text: str) -> str:
            return redact(self._without_parts(self._marked(text), _mark))

        return dataclasses.replace(
            self.hide(verdict),
            reason=self.redact(verdict.reason),
            excerpt=self.redact(verdict.excerpt),
            unread=tuple(map(self.redact, verdict.unread)),
            error_lines=_mapped(verdict.error_lines, quoted),
            symptoms={self._marked(test): _mapped(how, quoted) for test, how in verdict.symptoms.items()},
        )

    def _marked(self, text: str) -> str:
        return self._any.sub(lambda found: _mark(self._labels[found[0]]), text)

    def _unmarked(self, mark: re.Match[str]) -> str:
        if mark[1] not in self._spellings:
            return mark[0]
        spelling, length = self._spellings[mark[1]], int(mark[2] or 0)
        return spelling[:length] if length > 0 else spelling[length:]

    def _without_parts(self, text: str, mark: Callable[[str], str]) -> str:
        """A quotation is cut to size, which can leave the start of a secret at a line's end, or the reverse."""
        lines = text.split("\n")
        for spelling, label in self._labels.items():
            for at, line in enumerate(lines):
                lengths = range(min(len(spelling), len(line)), SHORTEST_PART - 1, -1)
                if kept := next((n for n in lengths if line.endswith(spelling[:n])), 0):
                    line = line[:-kept] + mark(f"{label}:{kept}")
                if kept := next((n for n in lengths if not at and line.startswith(spelling[-n:])), 0):
                    line = mark(f"{label}:{-kept}") + line[kept:]
                lines[at] = line
        return "\n".join(lines)


def _forms(secret: str) -> list[str]:
    """An error line is normalised, which takes out a part of a secret that looks like a time or an id."""
    whole = spellings(secret)
    rest = (form for form in map(normalised, whole) if len(re.sub(r"<\w+>", "", form)) >= SHORTEST_PART)
    return list(dict.fromkeys((*whole, *rest)))


def _mark(label: str) -> str:
    return f"{HIDDEN}{label}{HIDDEN}"


def _mapped(value: T, change: Callable[[str], str]) -> T:
    made: Any = value
    if isinstance(value, str) and not isinstance(value, Enum):
        made = change(value)
    elif isinstance(value, tuple):
        made = tuple(_mapped(each, change) for each in value)
    elif isinstance(value, Mapping):
        made = {_mapped(key, change): _mapped(each, change) for key, each in value.items()}
    elif dataclasses.is_dataclass(value) and not isinstance(value, type):
        names = (field.name for field in dataclasses.fields(value) if field.name not in _OUR_OWN)
        made = dataclasses.replace(value, **{name: _mapped(getattr(value, name), change) for name in names})
    result: T = made
    return result
