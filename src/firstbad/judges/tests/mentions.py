"""Which files of the repository a failure mentions."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from firstbad.frameworks.common.excerpt import paths_in

MAX_FILES = 20
_NOT_OURS = {"..", ".git", "node_modules", "site-packages", "dist-packages"}


def without_tree(text: str, tree: Path) -> str:
    """Scratch paths differ from run to run, and mean nothing to a reader."""
    for top in dict.fromkeys((os.path.realpath(tree), str(tree))):
        for prefix in (f"{Path(top).as_uri()}/", top + os.sep):
            text = text.replace(prefix, "")
    return text


def files_mentioned(
    lines: Sequence[str], tree: Path, cwd: Path, test_files: Sequence[str] = (), roots: Sequence[str] = ()
) -> tuple[str, ...]:
    """Paths may be counted from any folder above the failing test's files, or from `roots` inside one."""
    bases = dict.fromkeys(
        [cwd, tree, *(tree / above for file in test_files[:3] for above in Path(file).parents)]
    )
    bases |= dict.fromkeys(base / root for base in bases for root in roots)
    found = (_locate(word, bases, tree) for word in paths_in(lines))
    return tuple(dict.fromkeys([*filter(None, found), *test_files]))[:MAX_FILES]


def _locate(word: str, bases: Iterable[Path], tree: Path) -> str | None:
    for base in bases:
        path = Path(os.path.normpath(base / word))
        if path.is_relative_to(tree) and os.path.isfile(path):
            inside = path.relative_to(tree)
            return None if _NOT_OURS & set(inside.parts) else inside.as_posix()
    return None
