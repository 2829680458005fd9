"""npm's version ranges, as far as choosing between two locked versions needs them."""

import re

_VERSION = re.compile(r"v?(\d{1,18})\.(\d{1,18})\.(\d{1,18})(-[^+]*)?")
_COMPARATOR = re.compile(
    r"([<>]=?|[=^]|~>?)?v?((?:\d{1,18}|[xX*])(?:\.(?:\d{1,18}|[xX*])){0,2})(-[^+]*)?(?:\+.*)?"
)

Numbers = tuple[int, ...]


def numbers(version: str) -> Numbers:
    found = _VERSION.match(version)
    return tuple(map(int, found.groups()[:3])) if found else ()


def compatible(one: str, other: str) -> bool:
    """Whether they agree up to their first number that is not 0."""
    first, second = numbers(one), numbers(other)
    return bool(first and second) and _significant(first) == _significant(second)


def _significant(given: Numbers) -> Numbers:
    return given[: next((at for at, number in enumerate(given) if number), len(given)) + 1]


def satisfies(version: str, wanted: str) -> bool | None:
    """None when `wanted` is no range, such as a tag or an address."""
    found = _VERSION.match(version)
    wanted = re.sub(r"^npm:(?:@?[^@]+@)?", "", wanted)
    wanted = re.sub(r"(?<!\S)(\S++) ++- ++(\S++)", r">=\1 <=\2", wanted)
    choices = [re.sub(r"([<>=~^])\s+", r"\1", choice).split() for choice in wanted.split("||")]
    if not found or not all(_COMPARATOR.fullmatch(word) for words in choices for word in words):
        return None
    if found[4]:  # A pre-release serves only a range that names it.
        return any(word.lstrip("<>=~^v") == version for words in choices for word in words)
    return any(all(_holds(numbers(version), word) for word in words) for words in choices)


def _holds(version: Numbers, comparator: str) -> bool:
    found = _COMPARATOR.fullmatch(comparator)
    assert found
    sign, given = found[1] or "=", tuple(map(int, re.findall(r"\d+", re.split(r"[xX*]", found[2])[0])))
    own, bound = (*version[: len(given)], 1), (*given, 0 if found[3] else 1)
    if sign[0] in "^~":
        fixed = _significant(given) if sign == "^" else given[:2]
        return own >= bound and version[: len(fixed)] == fixed
    return (own == bound and "=" in sign) or (own < bound and "<" in sign) or (own > bound and ">" in sign)
