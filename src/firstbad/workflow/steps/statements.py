"""Reads a shell script as statements that nest: what is inside an `if`, a `case`, a loop or a function."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache

from firstbad.workflow.steps.commands import without_here_documents

_MAX_DEPTH = 40
_QUOTING = re.compile(r"""\\.|\$\(|\$\{|[()}{"'`]|(?<!\S)#|\[\[ .{0,500}? \]\]""", re.DOTALL)
_CLOSERS = {"$(": ")", "${": "}", "(": ")", "{": "}", '"': '"', "`": "`"}
_SIMPLE = re.compile(r"(?>(?:[<>]&|&>|[^;&|\n()]|\((?>(?:[^()]|\([^()]*+\))*)\))+)")
_END = r"(?![^\s;&|)<>])"


class Kind(Enum):
    COMMAND = auto()
    LIST = auto()  # Commands with `&&`, `||` or `|` between them. Each arm's head is what precedes it.
    IF = auto()  # Each arm's head is its test, and that of `else` is empty.
    CASE = auto()
    LOOP = auto()
    FUNCTION = auto()
    GROUP = auto()


@dataclass(frozen=True)
class Statement:
    kind: Kind
    text: str = ""
    subject: str = ""  # The word of a `case`, the head of a loop, or a function's name.
    arms: Sequence[tuple[str, Sequence["Statement"]]] = ()


class _NotShell(Exception):
    pass


@lru_cache(maxsize=1024)
def statements(script: str) -> Sequence[Statement] | None:
    """None for a script that is not understood."""
    code = re.sub(r"(?<!<)<<(?!<)-?", "<", without_here_documents(script))
    try:
        return _Reader(code).block(r"\Z")
    except _NotShell:
        return None


def _masked(code: str) -> str:
    """As long as the code, with blanks for its comments and `_` for all that is quoted or substituted."""
    kept, closers, start, at = list[str](), list[str](), 0, 0
    ended = f"{code}\n"
    while found := _QUOTING.search(code, at):
        token, at, inside = found[0], found.end(), closers[-1] if closers else ""
        if not inside and token in "(){}":
            continue
        if not inside:
            kept.append(code[start : found.start()])
            start = found.start()
        if token == inside:
            closers.pop()
        elif token.startswith("[[") and inside:
            at = found.start() + 2
        elif inside == '"' and token not in ("$(", "${", "`"):
            continue
        elif token == "'" or (token == "#" and inside != "}"):
            if (end := ended.find("\n" if token == "#" else "'", at)) < 0:
                raise _NotShell
            at = end + (token == "'")
        elif token in _CLOSERS:
            closers.append(_CLOSERS[token])
        if not closers:
            kept.append((" " if token == "#" else "_") * (at - start))
            start = at
    if closers:
        raise _NotShell
    return "".join(kept) + code[start:]


class _Reader:
    def __init__(self, code: str) -> None:
        self._code, self._mask = code, _masked(code)
        self._at = self._depth = 0

    def block(self, end: str) -> list[Statement]:
        """As far as what matches `end`, which is left to be taken."""
        self._depth += 1
        found: list[Statement] = []
        while self._depth <= _MAX_DEPTH:
            self._take(r"(?:\s|;(?![;&])|&(?![&>]))*")
            if re.compile(end).match(self._mask, self._at):
                self._depth -= 1
                return found
            found.append(self._list())
        raise _NotShell

    def _take(self, pattern: str) -> str | None:
        if not (found := re.compile(rf"[ \t]*+(?:{pattern})").match(self._mask, self._at)):
            return None
        self._at = found.end()
        return self._code[found.start() : found.start() + len(found[0].rstrip())].strip()

    def _body(self, closer: str) -> list[Statement]:
        body = self.block(closer)
        self._take(closer)
        return body

    def _head(self, closer: str) -> str:
        return "; ".join(each.text for each in self._body(closer + _END))

    def _list(self) -> Statement:
        arms = [("", [self._command()])]
        while joint := self._take(r"(?:&&|\|\||\|&?)\s*"):
            arms.append((joint.split()[0], [self._command()]))
        text = " ".join(f"{joint} {each.text}" for joint, (each,) in arms).strip()
        return Statement(Kind.LIST, text, arms=arms) if arms[1:] else arms[0][1][0]

    def _command(self) -> Statement:
        start = self._at
        if compound := self._compound():
            self._take(rf"(?=\d?[<>]|&>){_SIMPLE.pattern}")
            return replace(compound, text=self._code[start : self._at].strip())
        if text := self._take(rf"(?!(?:then|elif|else|fi|do|done|esac|\}}){_END}){_SIMPLE.pattern}"):
            return Statement(Kind.COMMAND, text)
        raise _NotShell

    def _compound(self) -> Statement | None:
        if self._take(rf"if{_END}"):
            return Statement(Kind.IF, arms=self._if_arms())
        if head := self._take(r"case +\S+\s+in(?!\S)"):
            return Statement(Kind.CASE, subject=head[4:-2].strip(), arms=self._case_arms())
        if keyword := self._take(r"(?:while|until|for) "):
            head = f"{keyword} {self._head('do')}"
            return Statement(Kind.LOOP, subject=head, arms=[("", self._body(f"done{_END}"))])
        if head := self._take(r"(?:function +[\w:.-]+(?: *\(\))?|[\w:.-]+ *\(\))\s*\{(?!\S)"):
            name = re.findall(r"[\w:.-]+", head.removeprefix("function "))[0]
            return Statement(Kind.FUNCTION, subject=name, arms=[("", self._body(r"\}"))])
        if opener := self._take(r"\{(?!\S)|\((?!\()"):
            return Statement(Kind.GROUP, subject=opener, arms=[("", self._body(re.escape(_CLOSERS[opener])))])
        return None

    def _if_arms(self) -> list[tuple[str, list[Statement]]]:
        arms, keyword = [], "if"
        while keyword != "fi":
            test = "" if keyword == "else" else self._head("then")
            arms.append((test, self.block(f"(?:elif|else|fi){_END}")))
            keyword = self._take("elif|else|fi") or ""
        return arms

    def _case_arms(self) -> list[tuple[str, list[Statement]]]:
        arms = []
        while self._take(r"\s*") is not None and not self._take(f"esac{_END}"):
            if not (head := self._take(r"\(?[^()\n]+\)")):
                raise _NotShell
            arms.append((head.strip("()"), self.block(f";;|esac{_END}")))
            self._take(";;")
        return arms
