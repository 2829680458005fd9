"""Computes the value of an expression."""

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from firstbad.report.errors.expressions import ExpressionFault
from firstbad.workflow.expressions.functions import FUNCTIONS, format_text
from firstbad.workflow.expressions.syntax import STATUS_CHECKS, Node, parse
from firstbad.workflow.expressions.values import (
    ExactNames,
    ExpressionError,
    Filtered,
    check_length,
    comparable,
    equal,
    holds_untrusted,
    is_primitive,
    member,
    to_number,
    to_text,
    truthy,
    untrusted,
)

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_ABSENT = object()


@dataclass(frozen=True)
class Scope:
    """What an expression can see. The names of `contexts` are in lower case."""

    contexts: Mapping[str, Any]
    hash_files: Callable[[Sequence[str]], str] = field(default=lambda patterns: "")

    def but(self, **contexts: Any) -> "Scope":
        return Scope({**self.contexts, **contexts}, self.hash_files)

    def extended(self, **contexts: Mapping[str, Any]) -> "Scope":
        return self.but(**{name: {**self.contexts[name], **more} for name, more in contexts.items()})

    def with_env(self, env: Mapping[str, str]) -> "Scope":
        return self.but(env=ExactNames(env))

    def evaluate(self, source: str) -> Any:
        return self.checked_value(parse(source))

    def checked_value(self, tree: Node) -> Any:
        for node in tree.nodes():
            if node.kind == "context" and node.value not in self.contexts:
                raise ExpressionError(ExpressionFault.NO_CONTEXT, name=node.value)
        return self.value(tree)

    def value(self, node: Node) -> Any:
        match node.kind:
            case "literal":
                return node.value
            case "context":
                return self.contexts[node.value]
            case "call":
                return self._call(node.value, node.operands)
            case "&&" | "||":
                for operand in node.operands:
                    if truthy(result := self.value(operand)) == (node.kind == "||"):
                        break
                return result
        return _operate(node.kind, *map(self.value, node.operands))

    def _call(self, name: str, operands: Sequence[Node]) -> Any:
        if name in STATUS_CHECKS:
            # A replay ends at its first failure, so only an action's `post` sees another status.
            return name in ("always", self.contexts.get("job", {}).get("status", "success"))
        if name == "case":
            return self._case(operands)
        used: dict[int, Any] = {}

        def argument(place: int) -> Any:
            if place not in used:
                used[place] = self.value(operands[place])
                check_length(sum(len(value) for value in used.values() if isinstance(value, str)))
            return used[place]

        if name == "hashfiles":
            return self.hash_files([to_text(self.value(operand)) for operand in operands])
        if name == "format":
            result = format_text(argument(0), len(operands) - 1, lambda place: argument(place + 1))
        else:
            result = FUNCTIONS[name](*map(argument, range(len(operands))))
        return untrusted(result) if holds_untrusted(used) else result

    def _case(self, operands: Sequence[Node]) -> Any:
        for test, outcome in zip(operands[::2], operands[1::2], strict=False):
            if not isinstance(holds := self.value(test), bool):
                raise ExpressionError(ExpressionFault.CASE_NOT_BOOLEAN)
            if holds:
                return self.value(outcome)
        return self.value(operands[-1])


def _operate(kind: str, left: Any, right: Any = None) -> Any:
    if kind == "!":
        return not truthy(left)
    if kind in ("==", "!="):
        return equal(left, right) == (kind == "==")
    if kind in _ORDERS:
        if not is_primitive(left):
            return left is right and kind.endswith("=")
        return _ORDERS[kind](*comparable(left, right))
    owners = left if isinstance(left, Filtered) else [left]
    if kind == "star":
        groups = (owner.values() if isinstance(owner, Mapping) else owner for owner in owners)
        return Filtered(
            item for group in groups if not isinstance(group, str | int | float | None) for item in group
        )
    found = Filtered(item for owner in owners if (item := _item(owner, right)) is not _ABSENT)
    return found if isinstance(left, Filtered) else next(iter(found), None)


def _item(owner: Any, index: Any) -> Any:
    if isinstance(owner, Mapping) and is_primitive(index):
        return member(owner, to_text(index), _ABSENT)
    if isinstance(owner, list) and 0 <= (place := to_number(index)) < len(owner):
        return owner[int(place)]
    return _ABSENT
