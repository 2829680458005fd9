"""Values that only a run can tell. A plan carries each as a mark that names a shell variable."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from firstbad.workflow.expressions.evaluate import Scope
from firstbad.workflow.expressions.syntax import Node
from firstbad.workflow.expressions.values import MARK, ExpressionError


def pending(variable: str) -> str:
    return f"\ue000{re.sub('[^A-Za-z0-9_]', '_', variable)}\ue001"


def shown(text: str) -> str:
    return MARK.sub(r"${\1}", text)


class AnyName(Mapping[str, str]):
    """An object that has every name, though it lists none."""

    def __iter__(self) -> Iterator[str]:
        return iter(())

    def __len__(self) -> int:
        return 0


class Pending(AnyName):
    """Each name stands for the variable that has it, in upper case, after a prefix."""

    def __init__(self, prefix: str) -> None:
        self.prefix = prefix

    def __getitem__(self, name: str) -> str:
        return pending(self.prefix + name.upper())


def is_pending(value: Any) -> bool:
    if isinstance(value, Mapping):
        return isinstance(value, Pending) or any(map(is_pending, value.values()))
    if isinstance(value, list):
        return any(map(is_pending, value))
    return isinstance(value, str) and bool(MARK.search(value))


def awaits_run(tree: Node, scope: Scope) -> bool:
    """Whether the expression reads a pending value, or files."""
    if path := tree.path():
        try:
            return path[0] in scope.contexts and is_pending(scope.value(tree))
        except ExpressionError:
            return False
    reads_files = tree.kind == "call" and tree.value == "hashfiles"
    return reads_files or any(awaits_run(operand, scope) for operand in tree.operands)
