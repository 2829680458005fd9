"""What Rust's test runners share."""

import re
import shlex
from collections.abc import Sequence
from itertools import takewhile
from posixpath import splitext

from firstbad.frameworks.common.ids import Case
from firstbad.frameworks.common.injection import MAX_NAMES, Selection
from firstbad.frameworks.common.layout import SourceLayout
from firstbad.frameworks.common.symptoms import PANIC, symptom_of
from firstbad.model import Symptom

_AFTER_MESSAGE = re.compile(r"\s*(?:$|note: |stack backtrace:)")


def symptom(lines: Sequence[str]) -> Symptom:
    for at, line in enumerate(lines):
        if " panicked at " in line:
            quoted = re.findall(r" panicked at '(.*?)(?:', \S+)?$", line)  # Before Rust 1.73.
            message = takewhile(lambda one: not _AFTER_MESSAGE.match(one), lines[at + 1 :])
            return symptom_of(PANIC, [*quoted, *message])
    return symptom_of(
        "", (line for line in lines if line.lstrip().startswith(("Error: ", "error", "note: test")))
    )


def split(test: str) -> Case:
    """For `crate module::name`."""
    crate, _, path = test.rpartition(" ")
    *modules, name = path.split("::")
    return Case(crate, tuple(modules), name)


def filters(selection: Selection) -> str:
    """Shell words; none when all must run. Bare names, so that a test still runs after its module moved."""
    names = sorted({test.case.name.rpartition("::")[2] for test in selection.tests})
    usable = (
        selection.narrow and len(names) <= MAX_NAMES and all(re.fullmatch(r"\w+", name) for name in names)
    )
    return shlex.join(names) if usable else ""


def fit_crate(place: str, path: str) -> int:
    return 1 + (path.endswith(place) or place in splitext(path.replace("-", "_"))[0].split("/"))


LAYOUT = SourceLayout((".rs",), r"\b(?:fn|mod) NAME\b", fit_crate, place_is_file=False, paths_are_scopes=True)
