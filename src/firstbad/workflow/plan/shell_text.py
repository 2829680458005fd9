"""Values and conditions as POSIX shell, with each pending value read from its variable."""

import re
import shlex
from collections.abc import Mapping

from firstbad.workflow.expressions.evaluate import Scope
from firstbad.workflow.expressions.pending import awaits_run
from firstbad.workflow.expressions.syntax import Node
from firstbad.workflow.expressions.template import condition_tree
from firstbad.workflow.expressions.values import MARK, to_text, truthy
from firstbad.workflow.plan.bound_step import BoundStep

IN_WORKSPACE = 'cd "$GITHUB_WORKSPACE"'
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_PATTERNS = {"contains": "*{}*", "startswith": "{}*", "endswith": "*{}"}


def word(text: str) -> str:
    pieces = enumerate(MARK.split(text))
    return (
        "".join(f'"${piece}"' if index % 2 else shlex.quote(piece) for index, piece in pieces if piece)
        or "''"
    )


def exports(variables: Mapping[str, str]) -> list[str]:
    return [f"export {name}={word(value)}" for name, value in variables.items() if _NAME.fullmatch(name)]


def condition(step: BoundStep) -> str:
    """A command that succeeds when the step's `if` holds."""
    return shell_test(step.definition.data.get("if"), step.condition_scope)


def shell_test(written: object, scope: Scope) -> str:
    return _test(condition_tree(written), scope)


def _test(node: Node, scope: Scope) -> str:
    if not awaits_run(node, scope):
        return "true" if truthy(scope.value(node)) else "false"
    if node.kind in ("&&", "||"):
        tests = (_test(operand, scope) for operand in node.operands)
        joined = f" {node.kind} ".join(test for test in tests if (test, node.kind) != ("true", "&&"))
        return f"{{ {joined}; }}"
    if node.kind == "!":
        return f"{{ ! {_test(node.operands[0], scope)}; }}"
    operands = [] if node.path() else [_value(operand, scope) for operand in node.operands]
    if node.kind in ("==", "!="):
        return f"[ {operands[0]} {node.kind.replace('==', '=')} {operands[1]} ]"
    if node.kind in ("<", "<=", ">", ">="):
        return f"awk 'BEGIN {{ exit !(ARGV[1] {node.kind} ARGV[2]) }}' {' '.join(operands)}"
    if node.value in _PATTERNS:
        return f"case {operands[0]} in {_PATTERNS[node.value].format(operands[1])}) ;; *) false ;; esac"
    if node.value == "fromjson":
        return f"[ {operands[0]} = true ]"
    return f"[ -n {_value(node, scope)} ]"


def _value(node: Node, scope: Scope) -> str:
    if node.kind == "call" and node.value == "hashfiles":  # Conditions ask only whether there are any.
        patterns = " ".join(word(":(glob)" + to_text(scope.value(operand))) for operand in node.operands)
        return f'"$(git -C "$FIRSTBAD_TREE" ls-files -co -- {patterns})"'
    return word(to_text(scope.value(node)))
