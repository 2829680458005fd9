"""Test ids, taken apart so that a test can be recognised after it has moved."""

import re
from typing import NamedTuple

JAVASCRIPT = ("jest", "vitest", "node:test")
SCRIPTS = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx")
MAX_DEPTH = 40  # Of suites inside suites.
NESTING = " > "  # Between the suites and the name in a JavaScript id.


class Case(NamedTuple):
    place: str  # A file, module, package, crate or class; empty when the runner does not say.
    scope: tuple[str, ...] = ()  # Classes, suites or modules inside the place.
    name: str = ""  # Empty when the place or scope as a whole failed to load.
    variant: str = ""  # Parameters, or the path of a subtest.

    def holds(self, other: "Case") -> bool:
        """Whether this is a whole file, folder, module or class with the other inside it."""
        inside = other.place == self.place or other.place.startswith((f"{self.place}/", f"{self.place}."))
        return not self.name and inside and other.scope[: len(self.scope)] == self.scope


def split(runner: str, test: str) -> Case:
    if runner == "unittest":
        return _dotted(test)
    if runner == "cargo":
        return _rust(test)
    place, separator, rest = test.partition("::")
    if runner == "node:test" and not place.endswith(SCRIPTS):
        place, rest = "", test
    elif not separator:
        return Case(place)
    if runner in JAVASCRIPT:
        *suites, name = rest.split(NESTING)
        return Case(place, tuple(suites), name)
    stem = re.split("/" if runner == "go" else r"\[" if runner == "pytest" else r"[\[(]", rest, maxsplit=1)[0]
    *classes, name = (stem or rest).split("::")
    return Case(place, tuple(classes), name, rest[len(stem) :] if stem else "")


def tidy(runner: str, test: str) -> str:
    """Spaces around a JavaScript title survive in some parts of a runner's output and not in others."""
    if runner not in JAVASCRIPT:
        return test
    place, separator, rest = test.partition("::")
    titles = NESTING.join(title.strip() for title in (rest or place).split(NESTING))
    return f"{place}{separator}{titles}" if rest else titles


def guess_runner(test: str) -> str | None:
    """For an id that a person typed. JavaScript's runners share one form, so they are not told apart."""
    place, separator, rest = test.partition("::")
    if place.endswith(".py"):
        return "pytest"
    if place.endswith(SCRIPTS):
        return None
    if separator:
        return "go" if rest.startswith(("Test", "Example", "Fuzz")) else "cargo" if " " in place else None
    return "unittest" if re.fullmatch(r"\w+(\.\w+){2,}", test) else None


def _dotted(test: str) -> Case:
    parts = test.split(".")
    capitals = [at for at, part in enumerate(parts) if at and part.lstrip("_")[:1].isupper()]
    if not capitals:
        return Case(test)
    module, rest = ".".join(parts[: capitals[0]]), parts[capitals[0] :]
    return Case(module, tuple(rest)) if len(rest) == 1 else Case(module, tuple(rest[:-1]), rest[-1])


def _rust(test: str) -> Case:
    file, is_doc_test, item = test.partition(" - ")
    if is_doc_test:
        return Case(file, (), item)
    crate, _, path = test.rpartition(" ")
    *modules, name = path.split("::")
    return Case(crate, tuple(modules), name)
