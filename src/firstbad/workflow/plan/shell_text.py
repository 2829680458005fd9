"""Values and conditions as POSIX shell, with each pending value read from its variable."""

import shlex

from firstbad.workflow.expressions.evaluate import Scope
from firstbad.workflow.expressions.pending import awaits_run
from firstbad.workflow.expressions.syntax import Node
from firstbad.workflow.expressions.template import condition_tree
from firstbad.workflow.expressions.values import MARK, to_text, truthy
from firstbad.workflow.plan.step_loop import BoundStep

_PATTERNS = {"contains": "*{}*", "startswith": "{}*", "endswith": "*{}"}


def word(text: str) -> str:
    pieces = enumerate(MARK.split(text))
    return (
        "".join(f'"${piece}"' if place % 2 else shlex.quote(piece) for place, piece in pieces if piece)
        or "''"
    )


def condition(move: BoundStep) -> str | None:
    """A command that succeeds when the step's `if` holds; None when that is settled already."""
    tree = condition_tree(move.step.data.get("if"))
    return _test(tree, move.condition_scope) if awaits_run(tree, move.condition_scope) else None


def _test(node: Node, scope: Scope) -> str:
    if not awaits_run(node, scope):
        return "true" if truthy(scope.value(node)) else "false"
    if node.kind in ("&&", "||"):
        tests = [_test(operand, scope) for operand in node.operands]
        return (
            "{ "
            + f" {node.kind} ".join(test for test in tests if (test, node.kind) != ("true", "&&"))
            + "; }"
        )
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
