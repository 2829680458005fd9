"""Expressions as a workflow holds them: inside text, as whole values, and as conditions."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from firstbad.report.errors.expressions import ExpressionFault
from firstbad.workflow.expressions.evaluate import Scope
from firstbad.workflow.expressions.syntax import STATUS_CHECKS, Node, parse
from firstbad.workflow.expressions.values import (
    ExpressionError,
    Untrusted,
    check_length,
    holds_untrusted,
    to_text,
    truthy,
)

_BODY = re.compile(r"((?:'[^']*'|[^'}]|\}(?!\}))*)\}\}")


def split(text: str) -> list[str]:
    """Plain text at the even places, the source of expressions at the odd ones."""
    pieces, position = [], 0
    while (start := text.find("${{", position)) >= 0:
        if not (body := _BODY.match(text, start + 3)):
            raise ExpressionError(ExpressionFault.NOT_CLOSED, text=text[start:].splitlines()[0])
        pieces += [text[position:start], body[1]]
        position = body.end()
    return [*pieces, text[position:]]


def fill_pieces(text: str, scope: Scope) -> list[str]:
    pieces, length = split(text), 0
    for place in range(1, len(pieces), 2):
        pieces[place] = to_text(scope.evaluate(pieces[place]))
        check_length(length := length + len(pieces[place]))
    return pieces


def fill_text(value: Any, scope: Scope) -> str:
    pieces = fill_pieces(to_text(value), scope)
    return Untrusted("".join(pieces)) if holds_untrusted(pieces) else "".join(pieces)


def fill(value: Any, scope: Scope) -> Any:
    """YAML data with its expressions evaluated. An expression that stands alone keeps its type."""
    if isinstance(value, Mapping):
        return {fill_text(name, scope): fill(item, scope) for name, item in value.items()}
    if isinstance(value, list):
        return [fill(item, scope) for item in value]
    if not isinstance(value, str):
        return value
    source = _alone(value)
    return fill_text(value, scope) if source is None else scope.evaluate(source)


def fill_texts(value: Any, scope: Scope) -> dict[str, str]:
    """A mapping of texts, such as `env` or `with`."""
    filled = fill(value, scope)
    if filled is not None and not isinstance(filled, Mapping):
        raise ExpressionError(ExpressionFault.NOT_MAPPING, text=to_text(value))
    return {name: to_text(item) for name, item in (filled or {}).items()}


def condition_tree(condition: Any) -> Node:
    """An `if`, with the `success()` that it implies."""
    text = to_text(condition).strip() or "success()"
    source = _alone(text) if "${{" in text else text
    # Text around an expression makes the whole a string, which is true whatever it says.
    tree = Node("literal", True) if source is None else parse(source)
    if any(node.kind == "call" and node.value in STATUS_CHECKS for node in tree.nodes()):
        return tree
    return Node("&&", None, (Node("call", "success"), tree))


def holds(condition: Any, scope: Scope) -> bool:
    return truthy(scope.checked_value(condition_tree(condition)))


def references(value: Any) -> set[tuple[str, ...]]:
    """The plain references in YAML data, with their prefixes. Broken expressions add none."""
    return {path for tree in trees(value) for node in tree.nodes() if (path := node.path())}


def trees(value: Any, bare: bool = False) -> Iterator[Node]:
    """The expressions in YAML data. `bare` is for an `if`, which needs no braces."""
    if isinstance(value, Mapping):
        for name, item in value.items():
            yield from trees(item, name == "if")
    elif isinstance(value, list | tuple):
        for item in value:
            yield from trees(item)
    elif isinstance(value, str):
        try:
            yield from map(parse, [value] if bare and "${{" not in value else split(value)[1::2])
        except ExpressionError:
            return


def _alone(text: str) -> str | None:
    pieces = split(text)
    return pieces[1] if len(pieces) == 3 and not (pieces[0] + pieces[2]).strip() else None
