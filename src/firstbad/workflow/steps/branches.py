"""Settles a script's `if` and `case` statements that only compare known words, such as the runner's system."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase

_KEYWORD = re.compile(
    r"(?m)(?:^|(?<=;))[ \t]*(?:(?P<head>if|elif)[ \t](?P<test>[^;\n]*)[;\n]\s{0,200}then(?!\S)"
    r"|(?P<other>else(?!\S)|fi(?=[ \t]*(?:;|$))))"
)
_WORD = r"""("[^"$`\\]*"|'[^'$]*'|[\w.@/*+-]+)"""
_COMPARISON = re.compile(rf"{_WORD} +(==?|!=) +{_WORD}")
_EMPTINESS = re.compile(r'-([nz]) +"([^"$`\\]*)"')
_CASE = re.compile(  # With no other inside it.
    r"(?m)(?:^|(?<=;))[ \t]*case +(\S+) +in\s((?:(?!\bcase\b|\besac\b)[\s\S]){0,5000})\besac(?=[ \t]*(?:;|$))"
)
_ARM = re.compile(r"\s*\(?([^()\n]+)\)([\s\S]*)")
_VARIABLE = re.compile(r"\$(?:\{(\w+)\}|(\w+))")


@dataclass
class _Statement:
    is_settled: bool  # False once a branch may or may not be taken. The rest then stays as it is written.
    keeps: bool  # The branch being read.
    has_chosen: bool


def taken_branches(script: str, variables: Mapping[str, str]) -> str:
    """Each such statement gives way to the branch that runs. A script that is not understood stays whole."""
    code = re.sub(r"(?m)^[ \t]*#.*", "", script.replace("\r\n", "\n").replace("\\\n", " "))
    if "<<" in code:
        return script
    known = {name: value for name, value in variables.items() if not _is_set(name, code)}
    script = code = _CASE.sub(lambda found: _taken_arm(found, known), code)
    keywords = list(_KEYWORD.finditer(code))
    if len(re.findall(r"\b(?:if|elif|else|fi)\b", code)) != len(keywords):
        return script
    kept, inside, start = list[str](), list[_Statement](), 0
    for found in keywords:
        if all(each.keeps for each in inside):
            kept.append(code[start : found.start()])
        start, keyword, text = found.end(), found["head"] or found["other"], found[0]
        if keyword == "if":
            inside.append(_Statement(is_settled=True, keeps=False, has_chosen=False))
        if not inside:
            return script
        own = inside[-1]
        if own.is_settled:
            holds = False if own.has_chosen or keyword == "fi" else _holds(found["test"], known)
            own.is_settled, own.keeps = holds is not None, holds is not False
            own.has_chosen |= bool(holds)
            text = "\n" if own.is_settled else f"if {found['test']}; then"
        if all(each.keeps for each in inside[:-1]):
            kept.append(text)
        if keyword == "fi":
            inside.pop()
    return script if inside else "".join(kept) + code[start:]


def _is_set(name: str, code: str) -> bool:
    return name in code and bool(re.search(rf"(?<![\w${{]){re.escape(name)}\b", code))


def _filled(text: str, variables: Mapping[str, str]) -> str:
    def value(found: re.Match[str]) -> str:
        known = variables.get(found[1] or found[2])
        return known if known is not None and re.fullmatch(r"[\w.@/+-]*", known) else found[0]

    return text if "'$" in text else _VARIABLE.sub(value, text)


def _taken_arm(statement: re.Match[str], variables: Mapping[str, str]) -> str:
    word = _filled(statement[1], variables)
    if not re.fullmatch(_WORD, word) or ";&" in statement[2]:
        return statement[0]
    for text in filter(str.strip, statement[2].split(";;")):
        arm = _ARM.fullmatch(text)
        patterns = [each.strip() for each in arm[1].split("|")] if arm else []
        if not (arm and all(re.fullmatch(r"""[\w.@/*+-]+|(["'])[\w.@/+ -]*\1\*?""", it) for it in patterns)):
            return statement[0]
        if any(fnmatchcase(word.strip("\"'"), re.sub("[\"']", "", each)) for each in patterns):
            return f"\n{arm[2]}\n"
    return "\n"


def _holds(test: str | None, variables: Mapping[str, str]) -> bool | None:
    """None when only a run can tell. `else` has no test."""
    if test is None:
        return True
    test = test.strip()
    if not test.startswith(("[ ", "[[ ")) or ("||" in test and "&&" in test):
        return None
    results = []
    for part in re.split(r"\|\||&&", _filled(test, variables)):
        if empty := _EMPTINESS.fullmatch(part.strip("[] ")):
            results.append(bool(empty[2]) == (empty[1] == "n"))
            continue
        if not (found := _COMPARISON.fullmatch(part.strip("[] "))):
            return None
        left, right = found[1].strip("\"'"), found[3].strip("\"'")
        is_pattern = right == found[3] and "*" in right
        if is_pattern and not test.startswith("[["):
            return None
        results.append((fnmatchcase(left, right) if is_pattern else left == right) != (found[2] == "!="))
    return any(results) if "||" in test else all(results)
