"""Today's callers of the functions at fault, found by name."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from firstbad.explain.blast_radius.ranking import Affected
from firstbad.explain.files import is_code, is_minor, is_vendored
from firstbad.explain.hunks.functions import enclosing
from firstbad.explain.hunks.needs import defined_in
from firstbad.explain.imports import Imports
from firstbad.git import inspection
from firstbad.git.repo import Repo
from firstbad.report.messages import blast_radius as reasons
from firstbad.report.shortening import is_distinctive
from firstbad.result import Hunk
from firstbad.text import decode

MOST_FILES = 200
MOST_CALLS = 20  # In one file.
_CONSTRUCTORS = ("__init__", "__new__", "__post_init__", "constructor")
_NO_CODE = ("#", "//", "*", "/*", ">>>")


def callers(store: Repo, sha: str, hunks: Sequence[Hunk]) -> Iterator[Affected]:
    """One item for each file, other files before the function's own."""
    functions = dict.fromkeys((hunk.path, hunk.function) for hunk in hunks if hunk.function)
    tree, listed = inspection.Tree(store, sha), set[str]()
    for home, function in functions:
        name = next((part for part in reversed(function.split(".")) if part not in _CONSTRUCTORS), "")
        if not name.isidentifier() or name.startswith("__") or home not in tree.files:
            continue
        paths = inspection.files_with_words(store, sha, [name])
        paths = [path for path in paths if is_code(path) and not is_vendored(path) and not is_minor(path)]
        texts = {path: decode(content).split("\n") for path, content in tree.read(paths[:MOST_FILES])}
        defining = {
            path for path, lines in texts.items() if name in defined_in([it for it in lines if name in it])
        }
        near = {path for path, imported in Imports(tree).of(texts) if home in imported}
        near |= {
            path for path in texts if path.endswith((".go", ".java", ".kt")) and _same_folder(path, home)
        }
        # A call of a plain word, such as `get`, is that function's only in a file that can see it.
        plausible = texts.keys() if is_distinctive(name) and defining <= {home} else near - defining
        for path in sorted(
            {*plausible, home} & texts.keys() - listed, key=lambda it: (it == home, it not in near, it)
        ):
            inside = [it for it in _calling(texts[path], name) if (path, it) != (home, function)]
            if inside:
                listed.add(path)
                yield Affected("caller", path, reasons.calls(function, name, inside), home, checklist=True)


def _calling(lines: Sequence[str], name: str) -> list[str]:
    """The functions with a call of it. The top level has no name."""
    call = re.compile(rf"(?<![\w`]){name}\(")
    numbers = [
        at
        for at, line in enumerate(lines)
        if call.search(line) and not line.lstrip().startswith(_NO_CODE) and name not in defined_in([line])
    ]
    return list(dict.fromkeys(enclosing(lines, at) for at in numbers[:MOST_CALLS]))


def _same_folder(one: str, other: str) -> bool:
    return posixpath.dirname(one) == posixpath.dirname(other)
