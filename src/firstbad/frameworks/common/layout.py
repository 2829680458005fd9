"""How a test looks in source code, and which files a runner's name for a place can mean."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from posixpath import splitext


def fit_file(place: str, path: str) -> int:
    """Runners count from their own folder, which a script may have changed."""
    place = re.sub(r"^(\.\./)+", "", place)
    return 2 if path == place else int(path.endswith(f"/{place}"))


def fit_module(place: str, path: str) -> int:
    return fit_file(place.replace(".", "/"), splitext(path)[0].removesuffix("/__init__"))


@dataclass(frozen=True)
class SourceLayout:
    suffixes: tuple[str, ...]
    definition: str  # A pattern, with NAME in it, for the code that gives a test or a suite its name.
    fit: Callable[[str, str], int] = fit_file  # How well a path matches a place: 0 for not at all.
    place_is_file: bool = True  # When not, the test's own name is needed to find its file.
    place_may_be_a_title: bool = False
    paths_are_scopes: bool = False
    unlisted_skip: str = ""  # A pattern, with NAME in it, for a mark that keeps a test out of the output.
    roots: tuple[str, ...] = ()  # Folders of a project that the paths in a stack trace start from.

    def skips(self, text: str, name: str) -> bool:
        return bool(
            self.unlisted_skip and re.search(self.unlisted_skip.replace("NAME", re.escape(name)), text)
        )

    def defines(self, text: str, name: str) -> bool:
        return name in text and bool(re.search(self.definition.replace("NAME", re.escape(name)), text))
