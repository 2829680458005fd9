"""Reads JSON that holds comments, and changes it in place so that they stay."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

_STRING_OR_COMMENT = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"?|(//[^\r\n]*|/\*.*?\*/)|/\*.*', re.DOTALL)
_GAP = re.compile(r"[\s,:]*")
_decode = json.JSONDecoder().raw_decode


class _Member(NamedTuple):
    key: str | int
    value: Any
    start: int  # Of its key, in an object.
    value_start: int
    end: int


def without_comments(text: str) -> str:
    """Spaces take their place, so that positions stay."""
    return _STRING_OR_COMMENT.sub(
        lambda found: re.sub(r"[^\r\n]", " ", found[0]) if found[1] else found[0], text
    )


def updated(text: str, wanted: Any, indent: str, newline: str) -> str:
    """`wanted` may differ from the text by members that were added at the end, or removed, at any depth."""
    while not _is_same(json.loads(plain := without_comments(text)), wanted):
        text = _one_change(text, plain, len(plain) - len(plain.lstrip()), wanted, indent, newline)
    return text


def _one_change(
    text: str, plain: str, at: int, wanted: Any, indent: str, newline: str, depth: int = 1
) -> str:
    members, is_object = list(_members(plain, at)), plain[at] == "{"
    keys = list(wanted) if is_object else list(range(len(wanted)))
    for number, member in enumerate(members):
        if member.key in keys and _is_same(member.value, wanted[member.key]):
            continue
        if member.key not in keys or (not is_object and len(members) > len(keys)):
            return _removed(text, plain, members, number)
        if not (isinstance(member.value, dict | list) and type(member.value) is type(wanted[member.key])):
            return text[: member.value_start] + json.dumps(wanted[member.key]) + text[member.end :]
        return _one_change(text, plain, member.value_start, wanted[member.key], indent, newline, depth + 1)
    key = next(key for key in keys if key not in [member.key for member in members])
    lines = f"\n{f'{json.dumps(key)}: ' if is_object else ''}{json.dumps(wanted[key], indent=indent)}"
    end = len(text[: _decode(plain, at)[1] - 1].rstrip())  # After any comment on the last member.
    last = members[-1].end if members else end
    added = lines.replace("\n", newline + indent * depth)
    return f"{text[:last]}{',' if members else ''}{text[last:end]}{added}{text[end:]}"


def _is_same(one: Any, other: Any) -> bool:
    return json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)  # NaN is not equal to itself.


def _members(plain: str, at: int) -> Iterator[_Member]:
    is_object, number = plain[at] == "{", 0
    at = _skip(plain, at + 1)
    while plain[at] not in "]}":
        key, value_start = _decode(plain, at) if is_object else (number, at)
        value, end = _decode(plain, value_start := _skip(plain, value_start))
        yield _Member(key, value, at, value_start, end)
        at, number = _skip(plain, end), number + 1


def _skip(plain: str, at: int) -> int:
    gap = _GAP.match(plain, at)
    return gap.end() if gap else at


def _removed(text: str, plain: str, members: list[_Member], number: int) -> str:
    """With one comma. Comments that someone wrote inside it stay."""
    start, end = members[number].start, members[number].end
    if len(members) > 1:
        comma = plain.index(",", members[min(number, len(members) - 2)].end)
        text = text[:comma] + text[comma + 1 :]
        start, end = (start - 1, end - 1) if comma < start else (start, end)
    before, after = text[:start], text[end:]
    inside = [found[1] for found in _STRING_OR_COMMENT.finditer(text[start:end]) if found[1]]
    if inside:
        return before + "".join(f"{comment}\n" for comment in inside) + after
    kept = before.rstrip()
    joins_comment = "//" in kept.rpartition("\n")[2] and not re.match(r"[ \t]*\r?\n", after)
    return (before if joins_comment else kept) + after
