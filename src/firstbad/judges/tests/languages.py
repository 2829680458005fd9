"""How a test looks in source code, and which files a runner's name for a place can mean."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from posixpath import dirname, splitext

from firstbad.frameworks.ids import JAVASCRIPT, SCRIPTS


@dataclass(frozen=True)
class Language:
    suffixes: tuple[str, ...]
    definition: str  # A pattern, with NAME in it, for the code that gives a test or a suite its name.
    fit: Callable[[str, str], int]  # How well a path matches a place: 0 for not at all, more for better.
    place_is_file: bool = True  # When not, the test's own name is needed to find its file.
    place_may_be_a_title: bool = False
    paths_are_scopes: bool = False

    def defines(self, text: str, name: str) -> bool:
        return name in text and bool(re.search(self.definition.replace("NAME", re.escape(name)), text))


def _tail(place: str, path: str) -> int:
    """Runners count from their own folder, which a script may have changed."""
    place = re.sub(r"^(\.\./)+", "", place)
    return 2 if path == place else int(path.endswith(f"/{place}"))


def _module(place: str, path: str) -> int:
    return _tail(place.replace(".", "/"), splitext(path)[0].removesuffix("/__init__"))


def _class(place: str, path: str) -> int:
    """JUnit's `classname` is a Java class, a Python module and class, or a file."""
    outer = place.partition("$")[0]
    return _tail(place, path) or _module(outer, path) or _module(outer.rpartition(".")[0] or outer, path)


def _package(place: str, path: str) -> int:
    pairs = zip(reversed(place.split("/")), reversed(dirname(path).split("/")), strict=False)
    shared = next((at for at, (ours, theirs) in enumerate(pairs) if ours != theirs), place.count("/") + 1)
    return (dirname(path) == "") + 2 * min(shared, path.count("/"))


def _crate(place: str, path: str) -> int:
    return 1 + (path.endswith(place) or place in splitext(path.replace("-", "_"))[0].split("/"))


_PYTHON = r"(?m)^[ \t]*(?:async def|def|class)[ \t]+NAME\b"
_LANGUAGES = {
    "pytest": Language((".py",), _PYTHON, _tail),
    "unittest": Language((".py",), _PYTHON, _module),
    **dict.fromkeys(JAVASCRIPT, Language(SCRIPTS, r"""\(\s*["'`] *NAME *["'`]""", _tail)),
    "go": Language(("_test.go",), r"(?m)^func NAME\(", _package, place_is_file=False),
    "cargo": Language((".rs",), r"\b(?:fn|mod) NAME\b", _crate, place_is_file=False, paths_are_scopes=True),
}
_ANY = Language(
    (
        ".java",
        ".kt",
        ".scala",
        ".groovy",
        ".cs",
        ".php",
        ".rb",
        ".py",
        ".c",
        ".cc",
        ".cpp",
        ".go",
        ".rs",
        *SCRIPTS,
    ),
    r"(?<!\w)NAME(?!\w)",
    _class,
    place_may_be_a_title=True,
)


def language_of(runner: str) -> Language:
    return _LANGUAGES.get(runner, _ANY)
