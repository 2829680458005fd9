"""Reads what a step wrote to `GITHUB_ENV` and `GITHUB_OUTPUT`."""

import re

from firstbad.report.reasons.replay import bad_assignment


def assignments(text: str) -> dict[str, str]:
    """`NAME=value` lines and `NAME<<END` blocks. Anything else is a `ValueError`, as it fails the step."""
    found = {}
    lines = iter(text.replace("\r\n", "\n").replace("\0", "").split("\n"))
    for line in filter(None, lines):
        name, sign, rest = [*re.split(r"(=|<<)", line, maxsplit=1), "", ""][:3]
        if not name or not sign or (sign == "<<" and not rest):
            raise bad_assignment()
        if sign == "<<":
            block = []
            while (inner := next(lines, None)) != rest:
                if inner is None:
                    raise bad_assignment(name)
                block.append(inner)
            rest = "\n".join(block)
        found[name] = rest
    return found
