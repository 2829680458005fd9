"""rustc and Clippy."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from firstbad.frameworks.common import linter
from firstbad.frameworks.common.linter import PATH, POSITION, Diagnostic, Linter, Unreported

_SAYS = r"(?P<level>error|warning)(?:\[(?P<code>E\d+)\])?: (?P<message>.+)"
_SHORT = re.compile(rf"{PATH}(?<=\.rs){POSITION}: {_SAYS}")
_CLIPPY = re.compile(r"rust-clippy/\S*#(\w+)")  # Only the link comes with every instance of a lint.
_DENIED = r" *(= )?note: .*(implied by|#\[deny|lint level|on the command line)"
_SYNTAX = re.compile(r"expected|unexpected|unknown|unterminated|mismatched closing|this file|cannot find")
_OWN_TARGET = re.compile(r"(^|/)(main\.rs|build\.rs|(bin|tests|examples|benches)/)")


def read(lines: Sequence[str]) -> Iterator[Diagnostic]:
    for one in linter.above_arrows(re.compile(_SAYS), r"\.rs$", lines):
        link = _CLIPPY.search("\n".join(takewhile(bool, lines[one.at : one.at + 100])))
        yield replace(one, code=f"clippy::{link[1]}") if link else one
    yield from linter.one_a_line(_SHORT, lines)


def checked(run: Unreported) -> bool:
    """An error stops the phases after its own, and the targets that need its crate. Lints come last."""
    if not run.others:
        return bool(re.match(r"E\d", run.text)) and run.printed(r" *Finished `?test")
    if any(not one.code and _SYNTAX.match(one.message) for one in run.others):
        return False
    if not run.in_file and any(_OWN_TARGET.search(path) for path in (run.path, run.others[0].path)):
        return False
    if codes := {one.code for one in run.others if one.code.startswith("E")}:
        return bool(run.in_file) and codes == {run.text.partition(" ")[0]}
    is_clippy = any(one.code for one in run.others)
    return run.printed(_DENIED) and (is_clippy or not run.text.startswith("clippy::"))


LINTER = Linter(
    name="rustc", rank=60, read=read, ids=r"[^:]+\.rs: ", checked=checked, project_file="Cargo.toml"
)
