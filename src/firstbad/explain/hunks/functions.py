"""The function or class around a line, found by indentation. Git's own guess misses every method."""

import re
from collections.abc import Sequence

_NOT_NAMES = r"(?!(?:if|else|for|while|switch|catch|return|do|try|with|match|new|await|function|func)\b)"
_KEYWORDS = r"def|fn|func|fun|function\*?|class|struct|enum|trait|interface|mod"
_DEFINITIONS = tuple(
    re.compile(pattern)
    for pattern in (
        r"func \(\w* ?\*?(\w+)[^)]*\) (\w+)",  # A Go method.
        r"(?:unsafe )?impl(?:<[^>]*>)? (?:.* for )?(\w+)",
        rf"(?:[a-z]+(?:\(\w+\))? )*(?:{_KEYWORDS}) (\w+)",
        r"(?:[a-z]+ )*(?:[\w$]+\.)*([\w$]+) ?[=:] ?(?:async )?(?:function\b|(?:\(.*\)[^=]*|\w+ )=>)",
        r"""(?:it|test|describe)\(["'`]([^"'`]+)""",
        # C and its kin.
        rf"(?:{_NOT_NAMES}[\w<>\[\],*&:]+ )*\*?{_NOT_NAMES}([\w$:]+) ?\([^;=]*\)[^;=()]*\{{$",
    )
)


def enclosing(lines: Sequence[str], number: int) -> str:
    """Such as `Cart.total`. Empty at the top level."""
    names: list[str] = []
    depth = 1000
    for line in reversed(lines[: number + 1]):
        words = line.strip()
        indent = len(line) - len(line.lstrip())
        # A closing bracket ends a long signature, whose first line is further up at the same depth.
        if words and indent < depth and not words.startswith((")", "{", "#", "//", "where")):
            depth = indent
            found = next(filter(None, (pattern.match(words[:200]) for pattern in _DEFINITIONS)), None)
            names[:0] = found.groups() if found else ()
        if not depth:
            break
    return ".".join(names)
