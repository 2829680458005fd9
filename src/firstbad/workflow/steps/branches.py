"""Settles a script's `if`, `case` and `&&` where they only compare known words, such as the runner's system."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from firstbad.workflow.steps.shell_tests import holds, matches, word_value
from firstbad.workflow.steps.statements import Kind, Statement, statements

_ASSIGNMENT = re.compile(r"(?:export |readonly )?(\w+)=(.*)")


def taken_branches(script: str, variables: Mapping[str, str]) -> str:
    """Each such statement gives way to the branch that runs. A script that is not understood stays whole."""
    if not re.search(r"\b(?:if|case|test) |\[ ", script) or (parsed := statements(script)) is None:
        return script
    settler = _Settler(script, variables)
    parts = [(each, settler.block([each], is_sure=True)) for each in parsed]
    return "\n".join(_without_idle_functions(parts)) if settler.has_settled else script


def _without_idle_functions(parts: Sequence[tuple[Statement, str]]) -> list[str]:
    """Each part is a statement with its text. Only a branch that is gone may have called a function."""
    idle = {each.subject: text for each, text in parts if each.kind is Kind.FUNCTION}
    reached = [text for each, text in parts if each.kind is not Kind.FUNCTION]
    for text in reached:
        reached += [idle.pop(name) for name in set(re.findall(r"[\w:.-]+", text)) & idle.keys()]
    return [text for each, text in parts if each.kind is not Kind.FUNCTION or each.subject not in idle]


def by_place(arguments: Sequence[str]) -> dict[str, str]:
    """A script's arguments as its variables. None is known unless all are plain words."""
    is_known = all(re.fullmatch(r"[\w.@/:=+-]+", word) and word != "X" for word in arguments)
    return {str(at): word for at, word in enumerate([*arguments, "", "", ""], 1) if is_known}


def not_set_in(script: str, variables: Mapping[str, str]) -> dict[str, str]:
    named = _bare_words(script)
    moves_arguments = "shift" in named or "set --" in script
    return {
        name: value
        for name, value in variables.items()
        if not (moves_arguments if name.isdecimal() else name in named)
    }


@lru_cache(maxsize=256)
def _bare_words(script: str) -> Counter[str]:
    """A variable that is named with no `$` may be set there."""
    return Counter(re.findall(r"(?<![\w${])\w+", re.sub(r"(?m)^[ \t]*#.*", "", script)))


class _Settler:
    def __init__(self, script: str, variables: Mapping[str, str]) -> None:
        self._given, self._named = variables, _bare_words(script)
        self._known = not_set_in(script, variables)
        self.has_settled = False

    def block(self, body: Sequence[Statement], is_sure: bool) -> str:
        return "\n".join(line for each in body for line in self._lines(each, is_sure))

    def _lines(self, statement: Statement, is_sure: bool) -> Iterator[str]:
        kind, subject, arms = statement.kind, statement.subject, statement.arms
        if kind is Kind.IF:
            yield from self._if(statement, is_sure)
        elif kind is Kind.CASE:
            yield from self._case(statement, is_sure)
        elif kind is Kind.LOOP:
            yield from (f"{subject}; do", self.block(arms[0][1], is_sure=False), "done")
        elif kind is Kind.FUNCTION:
            outer = self._known
            self._known = {name: value for name, value in outer.items() if not name.isdecimal()}
            yield from (f"{subject}() {{", self.block(arms[0][1], is_sure=False), "}")
            self._known = outer
        elif kind is Kind.LIST:
            yield self._list(statement)
        else:
            if is_sure and (found := _ASSIGNMENT.fullmatch(statement.text)) and self._named[found[1]] == 1:
                own = {name: value for name, value in self._given.items() if name == found[1]}
                value = word_value(found[2], self._known | own)
                self._known |= {} if value is None else {found[1]: value}
            yield statement.text

    def _if(self, statement: Statement, is_sure: bool) -> Iterator[str]:
        keyword = "if"
        for test, body in statement.arms:
            is_taken = holds(test, self._known) if test else True
            self.has_settled |= bool(test) and is_taken is not None
            if is_taken is None:
                yield from (f"{keyword} {test}; then", self.block(body, is_sure=False))
                keyword = "elif"
            elif is_taken:
                yield from ["else"] if keyword != "if" else []
                yield self.block(body, is_sure and keyword == "if")
                break
        yield from ["fi"] if keyword != "if" else []

    def _case(self, statement: Statement, is_sure: bool) -> Iterator[str]:
        word = word_value(statement.subject, self._known)
        for patterns, body in statement.arms:
            found = {None if word is None else matches(word, each.strip()) for each in patterns.split("|")}
            if True in found:
                yield self.block(body, is_sure)
                break
            if None in found:
                arms = (f"{head})\n{self.block(each, is_sure=False)}\n;;" for head, each in statement.arms)
                yield from (f"case {statement.subject} in", *arms, "esac")
                return
        self.has_settled = True

    def _list(self, statement: Statement) -> str:
        """`TEST && COMMAND` or `TEST || COMMAND`."""
        (_, (test,)), (joint, _), *rest = statement.arms
        is_true = holds(test.text, self._known)
        if is_true is None or joint not in ("&&", "||") or any(other != joint for other, _ in rest):
            return statement.text
        self.has_settled = True
        return statement.text[len(test.text) + 4 :] if is_true == (joint == "&&") else ""
