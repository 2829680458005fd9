"""Test ids, taken apart so that a test can be recognised after it has moved."""

import re
from typing import NamedTuple

MAX_DEPTH = 40  # Of suites inside suites.
NESTING = " > "  # Between the titles of suites and tests, where they are free text.


class Case(NamedTuple):
    place: str  # A file, module, package, crate or class; empty when the runner does not say.
    scope: tuple[str, ...] = ()  # Classes, suites or modules inside the place.
    name: str = ""  # Empty when the place or scope as a whole failed to load.
    variant: str = ""  # Parameters, or the path of a subtest.

    def holds(self, other: "Case") -> bool:
        """Whether this is a whole file, folder, module or class with the other inside it."""
        inside = other.place == self.place or other.place.startswith((f"{self.place}/", f"{self.place}."))
        return not self.name and inside and other.scope[: len(self.scope)] == self.scope


def split_names(test: str, variant_start: str) -> Case:
    """For `place::Class::name`, with a variant from where the pattern matches."""
    place, _, rest = test.partition("::")
    stem = re.split(variant_start, rest, maxsplit=1)[0] or rest
    *classes, name = stem.split("::")
    return Case(place, tuple(classes), name, rest[len(stem) :])


def split_titles(test: str, suffixes: tuple[str, ...] = ("",)) -> Case:
    """For `file::suite > title`. An id that starts with no file of these kinds is all titles."""
    place, _, rest = test.partition("::")
    if not place.endswith(suffixes):
        place, rest = "", test
    *suites, name = rest.split(NESTING)
    return Case(place, tuple(suites), name)
