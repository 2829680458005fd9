"""The value of a shell's word or test, where it depends only on known variables."""

import operator
import re
from collections.abc import Mapping
from fnmatch import fnmatchcase

_PLAIN = r"[\w.@/:+-]*"
_WORD = r"""(?:"[^"$`\\]*"|'[^'$]*'|[\w.@/:*+-]+)"""
_BRACKETS = re.compile(r"\[\[ (.*) \]\]|\[ (.*) \]|test (.*)")
_COMPARISON = re.compile(rf"((?>{_WORD}+)) +(==?|!=|-(?:eq|ne|lt|le|gt|ge)) +((?>{_WORD}+))")
_EMPTINESS = re.compile(rf"(?:-([nz]) +|(?!-))((?>{_WORD}+))")
# With no groups and few repeats, so that it cannot take long.
_MATCHES = re.compile(rf"((?>{_WORD}+)) +=~ +((?:[\w.^$|-]|\\\.|\[[\w.-]+\]|[+*?]){{1,40}})")
_VARIABLE = re.compile(rf"\$(?:\{{(\w+)(?:(:?)[-=]({_PLAIN})|:?\?[^}}]*)?\}}|(\d|\w+))")
_SYSTEM = re.compile(r"\$\(uname(?: -s)?\)|`uname(?: -s)?`")


def word_value(word: str, variables: Mapping[str, str]) -> str | None:
    filled = _filled(word, variables)
    return _unquoted(filled) if re.fullmatch(f"(?>{_WORD}*)", filled) else None


def matches(word: str, pattern: str) -> bool | None:
    """As `case` and `[[ ... == ... ]]` match."""
    is_plain = re.fullmatch(r"""(?:[\w.@/:*+\[\]-]|"[\w.@/:+ -]*"|'[\w.@/:+ -]*')+""", pattern)
    return fnmatchcase(word, _unquoted(pattern)) if is_plain else None


def holds(test: str, variables: Mapping[str, str]) -> bool | None:
    """None when only a run can tell."""
    if not test.startswith(("[ ", "[[ ", "test ")) or ("||" in test and "&&" in test):
        return None
    parts = [part.strip() for part in re.split(r"\|\||&&", _filled(test, variables))]
    if test.startswith("[[ ") and test.find("]]") == len(test) - 2:  # One pair of brackets holds them all.
        parts = [f"[[ {part.removeprefix('[[').removesuffix(']]').strip()} ]]" for part in parts]
    inside = (_BRACKETS.fullmatch(part) for part in parts)
    results = {_holds(each[each.lastindex or 0].strip(), bool(each[1])) if each else None for each in inside}
    decisive = "||" in test
    return decisive if decisive in results else None if None in results else not decisive


def _holds(test: str, has_patterns: bool) -> bool | None:
    if found := _EMPTINESS.fullmatch(test):
        return bool(_unquoted(found[2])) == (found[1] != "z")
    if (found := _MATCHES.fullmatch(test)) and len(re.findall("[+*?]", found[2])) <= 3:
        try:
            return bool(re.search(found[2], _unquoted(found[1])[:100]))
        except re.error:
            return None
    if not (found := _COMPARISON.fullmatch(test)):
        return None
    left, sign, right = _unquoted(found[1]), found[2], _unquoted(found[3])
    if sign.startswith("-"):
        are_numbers = all(re.fullmatch("[0-9]{1,18}", each) for each in (left, right))
        return bool(getattr(operator, sign[1:])(int(left), int(right))) if are_numbers else None
    is_same = left == right if "*" not in right else matches(left, found[3]) if has_patterns else None
    return None if is_same is None else is_same != (sign == "!=")


def _filled(text: str, variables: Mapping[str, str]) -> str:
    def value(found: re.Match[str]) -> str:
        known = variables.get(found[1] or found[4])
        if known is None or not re.fullmatch(_PLAIN, known):
            return found[0]
        is_quoted = found.string.count('"', 0, found.start()) % 2
        return known or (found[3] if found[2] else "") or ("" if is_quoted else '""')

    if variables.get("RUNNER_OS") == "Linux":
        text = _SYSTEM.sub("Linux", text)
    return text if "'$" in text else _VARIABLE.sub(value, text)


def _unquoted(word: str) -> str:
    return re.sub("[\"']", "", word)
