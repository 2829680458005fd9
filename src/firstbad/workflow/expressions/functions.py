"""The functions that depend on nothing but their arguments."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from firstbad.report.errors.expressions import ExpressionFault
from firstbad.workflow.expressions.values import (
    MARK,
    ExpressionError,
    check_length,
    equal,
    fold,
    is_primitive,
    to_text,
)

MAX_JSON_DEPTH = 100
# The runner's parser also takes single quotes, bare keys and a comma after the last item.
_LOOSE_JSON = re.compile(
    r"""(?P<double>"(?>(?:[^"\\]|\\.)*)"?)|(?<!\\)'(?P<single>(?>(?:[^'\\]|\\.)*))'"""
    r"""|\b(?P<key>\w++)(?=\s*+:)|(?<![\[{,]),(?=\s*+[]}])"""
)


def _joined(pieces: Iterator[str]) -> str:
    """The pieces as one text, given up as soon as it is too long."""
    kept, length = [], 0
    for piece in pieces:
        length += len(piece)
        check_length(length)
        kept.append(piece)
    return "".join(kept)


def format_text(template: Any, count: int, argument: Callable[[int], Any]) -> str:
    """`format`. Only the arguments that the template names are evaluated."""
    text = to_text(template)

    def fill(piece: str) -> str:
        if piece in ("{{", "}}"):
            return piece[0]
        if piece[0] not in "{}":
            return piece
        if len(piece) == 1:
            raise ExpressionError(ExpressionFault.BAD_FORMAT, text=text)
        if int(piece[1:-1]) >= count:
            raise ExpressionError(ExpressionFault.FORMAT_ARGUMENT, text=text)
        return to_text(argument(int(piece[1:-1])))

    return _joined(map(fill, re.findall(r"\{\{|\}\}|\{[0-9]{1,9}\}|[{}]|[^{}]+", text)))


def _on_texts(test: Callable[[str, str], bool]) -> Callable[[Any, Any], bool]:
    return lambda *pair: all(map(is_primitive, pair)) and test(*(fold(to_text(value)) for value in pair))


def _contains(whole: Any, part: Any) -> bool:
    if isinstance(whole, list):
        return any(equal(part, item) for item in whole)
    return _on_texts(str.__contains__)(whole, part)


def _join(items: Any, separator: Any = ",") -> str:
    if not isinstance(items, list):
        return to_text(items) if is_primitive(items) else ""
    between = to_text(separator) if is_primitive(separator) else ","
    return _joined((between if place else "") + to_text(item) for place, item in enumerate(items))


def _json_pieces(value: Any, indent: str) -> Iterator[str]:
    if is_primitive(value):
        quoted = value is None or isinstance(value, str)
        yield json.dumps(value, ensure_ascii=False) if quoted else to_text(value)
        return
    opening, closing = "{}" if isinstance(value, Mapping) else "[]"
    yield opening
    for place, item in enumerate(value):
        yield f"{',' if place else ''}\n{indent}  "
        if isinstance(value, Mapping):
            yield f"{json.dumps(item, ensure_ascii=False)}: "
        yield from _json_pieces(value[item] if isinstance(value, Mapping) else item, f"{indent}  ")
    yield f"\n{indent}{closing}" if value else closing


def _as_json(found: re.Match[str]) -> str:
    if (single := found["single"]) is not None:
        return (
            '"' + re.sub(r"""\\.|\"""", lambda it: {"\\'": "'", '"': '\\"'}.get(it[0], it[0]), single) + '"'
        )
    return f'"{found["key"]}"' if found["key"] else found["double"] or ""


def _from_json(value: Any) -> Any:
    text = to_text(value)
    if MARK.search(text):
        return text
    try:
        data = json.loads(_LOOSE_JSON.sub(_as_json, text), parse_int=float)
    except (ValueError, RecursionError):
        raise ExpressionError(ExpressionFault.NOT_JSON, text=text) from None
    level = [data]
    for _ in range(MAX_JSON_DEPTH):
        nested = [
            each.values() if isinstance(each, dict) else each for each in level if not is_primitive(each)
        ]
        if not (level := [item for items in nested for item in items]):
            return data
    raise ExpressionError(ExpressionFault.JSON_TOO_DEEP, limit=MAX_JSON_DEPTH)


FUNCTIONS: Mapping[str, Callable[..., Any]] = {
    "contains": _contains,
    "endswith": _on_texts(str.endswith),
    "fromjson": _from_json,
    "join": _join,
    "startswith": _on_texts(str.startswith),
    "tojson": lambda value: _joined(_json_pieces(value, "")),
}
