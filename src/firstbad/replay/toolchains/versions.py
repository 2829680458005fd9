"""Version ranges as workflows write them: `3.12`, `20.x`, `^1.2`, `>=3.9,<4`, `~=3.11`, `18 || 20`."""

import operator
import re
from dataclasses import dataclass

from firstbad.report.reasons.toolchains import ToolProblem

Version = tuple[int, ...]
Bound = tuple[str, Version]

MAX_RANGE_LENGTH = 200
_COMPARE = {">=": operator.ge, "<": operator.lt}
_TERM = re.compile(
    r"(?P<sign>~=|==?=?|!=|>=|<=|[<>^~])?\s*v?"
    r"(?:(?P<numbers>[0-9]{1,9}(?:\.[0-9]{1,9})*)(?:\.[x*])*|[x*](?:\.[x*])*)"
    r"(?:[-+][0-9a-z.+-]+|(?:a|b|rc|beta)[0-9]+)?(?:[\s,]+|$)"
)


@dataclass(frozen=True)
class VersionRange:
    """Any one of `choices`, each a set of bounds that must all hold."""

    text: str
    choices: tuple[tuple[Bound, ...], ...] = ((),)
    newest: bool = False  # What happens to be installed may be years old.

    def contains(self, version: Version) -> bool:
        return any(
            all(_COMPARE[sign](_padded(version), _padded(limit)) for sign, limit in bounds)
            for bounds in self.choices
        )

    def spans_series(self, parts: int) -> bool:
        """Whether it accepts releases of several series, each named by `parts` numbers."""
        if len(self.choices) > 1:
            return True
        low = max((_padded(limit) for sign, limit in self.choices[0] if sign == ">="), default=None)
        return low is None or self.contains(_next(low[:parts]))

    def conda_spec(self) -> str:
        """As a conda version spec. The `a0` keeps out the pre-releases of an upper limit."""
        return "|".join(
            ",".join(f"{sign}{dotted(limit)}{'a0' if sign == '<' else ''}" for sign, limit in bounds) or ">=0"
            for bounds in self.choices
        )

    def widened(self, parts: int) -> "VersionRange | None":
        """The whole release series, named by `parts` numbers, in which this range starts."""
        starts = [limit for sign, limit in self.choices[-1] if sign == ">="]
        if not starts or len(starts[0]) <= parts:
            return None
        return parse_range(dotted(starts[0][:parts]))


ANY = VersionRange("any")
NEWEST = VersionRange("latest", newest=True)


def dotted(version: Version) -> str:
    return ".".join(map(str, version))


def version_in(text: str) -> Version | None:
    """The first version in what a program says of itself, or in a folder's name."""
    found = re.search(r"[0-9]+(?:\.[0-9]+)+", text) or re.search(r"[0-9]+", text)
    return tuple(map(int, found[0].split("."))) if found else None


def version_range(tool: str, text: str) -> VersionRange:
    """What a workflow or a version file asks for, which may be nothing."""
    try:
        return parse_range(text) if text else ANY
    except ValueError:
        raise ToolProblem.NOT_A_RANGE.reason(text[:60], tool) from None


def parse_range(text: str) -> VersionRange:
    """Read an npm or Python range; ValueError when it is neither. Pre-release tags are dropped."""
    plain = text.strip().lower()
    if plain in ("latest", "current", "stable"):
        return NEWEST
    if not plain or len(plain) > MAX_RANGE_LENGTH:
        raise ValueError(text)
    return VersionRange(text.strip(), tuple(_bounds(choice.strip()) for choice in plain.split("||")))


def _bounds(choice: str) -> tuple[Bound, ...]:
    low, hyphen, high = choice.partition(" - ")
    rest = f">={low} <={high}" if hyphen else choice
    bounds: list[Bound] = []
    while rest:
        term = _TERM.match(rest)
        if not term:
            raise ValueError(choice)
        if term["numbers"]:
            bounds += _term(term["sign"] or "=", tuple(map(int, term["numbers"].split("."))))
        rest = rest[term.end() :]
    return tuple(bounds)


def _term(sign: str, version: Version) -> list[Bound]:
    if sign in (">=", "<"):
        return [(sign, version)]
    if sign in (">", "<="):
        return [(">=" if sign == ">" else "<", _next(version))]
    if sign == "!=":  # Such exclusions name old, broken releases, and the newest match is taken.
        return []
    significant = next((place for place, number in enumerate(version, 1) if number), len(version))
    fixed = {"^": significant, "~": 2, "~=": max(len(version) - 1, 1)}.get(sign, len(version))
    return [(">=", version), ("<", _next(version[:fixed]))]


def _next(version: Version) -> Version:
    return (*version[:-1], version[-1] + 1)


def _padded(version: Version) -> Version:
    return version + (0,) * (4 - len(version))
