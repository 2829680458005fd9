"""Reads an expression into a tree."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from firstbad.report.errors.expressions import ExpressionFault
from firstbad.workflow.expressions.values import ExpressionError, read_number

MAX_DEPTH = 50
MAX_LENGTH = 21_000
STATUS_CHECKS = ("success", "failure", "cancelled", "always")
ARGUMENTS = {  # The fewest and the most.
    **dict.fromkeys(("always", "cancelled"), (0, 0)),
    **dict.fromkeys(("success", "failure"), (0, 255)),
    **dict.fromkeys(("fromjson", "tojson"), (1, 1)),
    **dict.fromkeys(("format", "hashfiles"), (1, 255)),
    **dict.fromkeys(("contains", "startswith", "endswith"), (2, 2)),
    "join": (1, 2),
    "case": (3, 255),
}
_LEVELS = (("||",), ("&&",), ("==", "!="), ("<", "<=", ">", ">="))
_KEYWORDS = {"true": True, "false": False, "null": None, "NaN": math.nan, "Infinity": math.inf}
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]*")
_SYMBOL = re.compile(r"\s*('(?:[^']|'')*'|&&|\|\||[=!<>]=|[()\[\],*!<>])")
_NUMBER = re.compile(r"\s*([-+.0-9][^\s()\[\],!<>=&|]*)")
_WORD = re.compile(r"\s*(\.|\S[^\s()\[\],.!<>=&|]*)")


@dataclass(frozen=True)
class Node:
    kind: str  # literal, context, index, star, call, or an operator.
    value: Any = None
    operands: tuple["Node", ...] = ()
    depth: int = 1

    def nodes(self) -> Iterator["Node"]:
        yield self
        for operand in self.operands:
            yield from operand.nodes()

    def path(self) -> tuple[str, ...]:
        """The names of a plain reference such as `steps.a.outputs.b`, in lower case; else nothing."""
        if self.kind == "context":
            return (self.value,)
        if self.kind == "index" and self.operands[1].kind == "literal" and (start := self.operands[0].path()):
            return (*start, str(self.operands[1].value).lower())
        return ()


@lru_cache(maxsize=2048)
def parse(source: str) -> Node:
    if len(source) > MAX_LENGTH:
        raise ExpressionError(ExpressionFault.TOO_LONG, limit=MAX_LENGTH)
    return _Parser(source).whole() if source.strip() else Node("literal")


def _tokens(source: str) -> Iterator[str]:
    position, last = 0, "("
    while True:
        # A dot starts a number only where a value may start.
        value_expected = last in ("(", "[", ",", "!") or any(last in level for level in _LEVELS)
        found = (
            _SYMBOL.match(source, position)
            or (_NUMBER.match(source, position) if value_expected else None)
            or _WORD.match(source, position)
        )
        if not found:
            return
        position, last = found.end(), found[1]
        yield last


class _Parser:
    def __init__(self, source: str) -> None:
        self.source = source.strip()
        self.tokens = list(_tokens(self.source))[::-1]
        self.nesting = 0

    def whole(self) -> Node:
        tree = self.operation()
        if self.tokens:
            raise self.error(ExpressionFault.UNEXPECTED, token=self.tokens[-1])
        return tree

    def operation(self, level: int = 0) -> Node:
        if level == len(_LEVELS):
            return self.negation()
        left = self.operation(level + 1)
        while self.tokens and self.tokens[-1] in _LEVELS[level]:
            operator = self.tokens.pop()
            operands = [left, self.operation(level + 1)]
            while operator in ("&&", "||") and self.take(operator):  # A long chain is one level deep.
                operands.append(self.operation(level + 1))
            left = self.node(operator, None, *operands)
        return left

    def inner(self) -> Node:
        self.nesting += 1
        self.check_depth(self.nesting)
        tree = self.operation()
        self.nesting -= 1
        return tree

    def negation(self) -> Node:
        count = 0
        while self.take("!"):
            count += 1
        tree = self.indexes(self.primary())
        for _ in range(count):
            tree = self.node("!", None, tree)
        return tree

    def indexes(self, tree: Node) -> Node:
        while self.tokens and self.tokens[-1] in (".", "["):
            bracket = self.tokens.pop() == "["
            if self.take("*"):
                tree = self.node("star", None, tree)
            else:
                tree = self.node("index", None, tree, self.inner() if bracket else self.property_name())
            if bracket:
                self.expect("]")
        return tree

    def property_name(self) -> Node:
        token = self.next()
        if not _NAME.fullmatch(token):
            raise self.error(ExpressionFault.UNEXPECTED, token=token)
        return Node("literal", token)

    def primary(self) -> Node:
        token = self.next()
        if token == "(":
            tree = self.inner()
            self.expect(")")
            return tree
        if token in _KEYWORDS:
            return Node("literal", _KEYWORDS[token])
        if token[0] == "'" and token.count("'") % 2 == 0 and token[-1] == "'":
            return Node("literal", token[1:-1].replace("''", "'"))
        if _NAME.fullmatch(token):
            return self.call(token) if self.take("(") else Node("context", token.lower())
        if math.isnan(number := read_number(token)):
            raise self.error(ExpressionFault.UNEXPECTED, token=token)
        return Node("literal", number)

    def call(self, name: str) -> Node:
        if name.lower() not in ARGUMENTS:
            raise self.error(ExpressionFault.NO_FUNCTION, name=name)
        arguments: list[Node] = []
        while not self.take(")"):
            if arguments:
                self.expect(",")
            arguments.append(self.inner())
        fewest, most = ARGUMENTS[name.lower()]
        if not fewest <= len(arguments) <= most or (name.lower() == "case" and len(arguments) % 2 == 0):
            raise self.error(ExpressionFault.ARGUMENT_COUNT, name=name)
        return self.node("call", name.lower(), *arguments)

    def node(self, kind: str, value: Any, *operands: Node) -> Node:
        depth = 1 + max((operand.depth for operand in operands), default=0)
        self.check_depth(depth)
        return Node(kind, value, operands, depth)

    def check_depth(self, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise self.error(ExpressionFault.TOO_DEEP, limit=MAX_DEPTH)

    def take(self, token: str) -> bool:
        return bool(self.tokens and self.tokens[-1] == token and self.tokens.pop())

    def next(self) -> str:
        if not self.tokens:
            raise self.error(ExpressionFault.CUT_SHORT)
        return self.tokens.pop()

    def expect(self, wanted: str) -> None:
        if (token := self.next()) != wanted:
            raise self.error(ExpressionFault.UNEXPECTED, token=token)

    def error(self, fault: ExpressionFault, **values: object) -> ExpressionError:
        return ExpressionError(fault, source=" ".join(self.source[:120].split()), **values)
