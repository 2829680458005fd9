"""Whether a failure is the very one that the bad end had. A search for a fix asks: another may outlast the bug."""

import re
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from firstbad.judges import error_lines
from firstbad.model import Symptom

MAX_STATEMENTS = 5
_EXPECTATION = re.compile(r"(?i)assert|expect|^fail|failure$|^$")


def statements(detail: Iterable[str], path: str, source: str) -> tuple[str, ...]:
    """The lines of a test's own file that its failure goes through."""
    place = rf'(?<![\w.-]){re.escape(PurePosixPath(path).name)}(?::|", line )([1-9][0-9]{{0,6}})'
    lines = source.split("\n")
    numbers = (int(number) for number in re.findall(place, "\n".join(detail)))
    found = (lines[number - 1].strip() for number in numbers if number <= len(lines))
    return tuple(dict.fromkeys(filter(None, found)))[:MAX_STATEMENTS]


def is_same(wanted: Symptom, here: Symptom, source: str) -> bool:
    """`source` is the test's file as it is here."""
    if wanted.phase != here.phase or (wanted.kind and here.kind and wanted.kind != here.kind):
        return False
    same_place = bool(wanted.statements) and set(wanted.statements) <= set(here.statements)
    unedited = set(wanted.statements) <= set(map(str.strip, source.split("\n")))
    if wanted.statements and here.statements and unedited and not same_place:
        return False
    if _without_numbers(wanted.message) == _without_numbers(here.message):
        return True
    # An expectation that is still not met may see another value. Any other error must read the same.
    return bool(_EXPECTATION.search(wanted.kind)) and (
        same_place or error_lines.alike(wanted.message.split("\n")[:1], here.message.split("\n")[:1])
    )


def are_same_lines(wanted: Sequence[str], here: Sequence[str]) -> bool:
    """For error lines that a search for a break would already take for the same."""
    if error_lines.name_an_error(wanted) != error_lines.name_an_error(here):
        return False
    first, second = error_lines.exception_in(wanted), error_lines.exception_in(here)
    return is_same(first, second, "") if first and second else not (first or second)


def _without_numbers(message: str) -> str:
    return re.sub(r"(?<!\w)-?\d+(\.\d+)?", "", message)
