"""Test ids, taken apart so that a test can be recognised after it has moved."""

import re
from collections.abc import Callable
from itertools import takewhile
from typing import NamedTuple

from firstbad.frameworks.common.symptoms import masked

MAX_DEPTH = 40  # Of suites inside suites.
EVERY_TEST = "*"  # As the variant of a whole that is selected: its tests must run, and not only load.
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

    def masked(self, is_constant: Callable[[str], bool]) -> "Case":
        """The same for every run of a test whose id holds a UUID, a time or the like."""
        *scope, name, variant = (masked(part, is_constant) for part in (*self.scope, self.name, self.variant))
        return Case(self.place, tuple(scope), name, variant)

    def selecting(self, stable: "Case") -> "Case":
        """What to narrow to: when the name is new in every run, all that stands beside it."""
        if self[:3] == stable[:3]:
            return self
        scope = takewhile(stable.scope.__contains__, self.scope)
        return Case(self.place, tuple(scope), "", EVERY_TEST)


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
