"""The commands that a script is sure to run, and whose failure it does not expect."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from firstbad.workflow.steps.statements import Kind, Statement, statements

_ASKS = re.compile(r"(?:\[\[?|!|test|which|command -v|type|hash|grep)(?!\S)|\(\(")
_GIVES_UP = re.compile(r"(?:exit|return) [1-9]|(?:die|fail|fatal|false)\b")
_MAY_END_WELL = re.compile(r"(?m)\b(?:exit|return)(?: 0)?[ \t]*(?:[;#)}]|$)|\bset \+e")
# Only a plain assignment fails with its `$(...)`.
_ASSIGNS_OUTPUT = re.compile(r'\w+="?\$\((?!.*\|\|)')
_SUBSTITUTION = re.compile(r"\$\([^()]*\)")


@lru_cache(maxsize=1024)
def sure_commands(script: str) -> str:
    """One a line. A function's commands stand where it is first called."""
    parsed = statements(script) or ()
    functions = {each.subject: each.arms[0][1] for each in parsed if each.kind is Kind.FUNCTION}
    try:
        return "\n".join(_block(parsed, functions))
    except RecursionError:  # Hundreds of functions, each of which calls the next.
        return ""


def unconditional_commands(script: str) -> str:
    """Those, and all else that stands outside any `if` or `case`, with its `$(...)`."""
    parsed = statements(script) or ()
    plain = (each.text for each in parsed if each.kind not in (Kind.IF, Kind.CASE, Kind.FUNCTION))
    return "\n".join([*plain, sure_commands(script)])


def _block(body: Sequence[Statement], functions: dict[str, Sequence[Statement]]) -> Iterator[str]:
    for each in body:
        if each.kind is Kind.FUNCTION:
            continue
        yield from _commands(each, functions)
        if _MAY_END_WELL.search(each.text):
            return


def _commands(statement: Statement, functions: dict[str, Sequence[Statement]]) -> Iterator[str]:
    kind, text, arms = statement.kind, statement.text, statement.arms
    if kind is Kind.COMMAND and (called := functions.pop(text.partition(" ")[0], None)):
        yield from _block(called, functions)
    elif kind is Kind.COMMAND:
        plain = (
            text if _ASSIGNS_OUTPUT.match(text) else _SUBSTITUTION.sub("$X", _SUBSTITUTION.sub("$X", text))
        )
        yield plain
    elif kind is Kind.GROUP or (kind is Kind.LOOP and re.match(r"for \w+ in \w", statement.subject)):
        yield from _block(arms[0][1], functions)
    elif kind is Kind.LIST:
        if all(_GIVES_UP.match(each.text) for joint, (each,) in arms if joint == "||"):
            for joint, (each,) in arms:
                if joint == "||" or _ASKS.match(each.text):
                    return
                yield from _commands(each, functions)
    elif (
        kind is Kind.IF
        and not arms[-1][0]
        and not any(re.search("command -v|which ", test) for test, _ in arms)
    ):
        first, *others = (list(_block(body, {})) for _, body in arms)
        starts = [{_start(command) for command in each} for each in others]
        yield from (command for command in first if all(_start(command) in each for each in starts))


def _start(command: str) -> tuple[str, ...]:
    """What the branches of an `if` must share for a command to count as one that all of them run."""
    words = command.split()
    return tuple(
        words if words[0] in ("echo", "printf", "export") else words[: 3 if words[0] == "sudo" else 2]
    )
