"""What Rust's test runners share."""

import re
import shlex
from posixpath import splitext

from firstbad.frameworks.common.ids import Case
from firstbad.frameworks.common.injection import MAX_NAMES, Selection
from firstbad.frameworks.common.layout import SourceLayout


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
