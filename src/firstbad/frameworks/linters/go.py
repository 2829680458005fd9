"""`go build` and `go vet`, and golangci-lint."""

import re
from collections.abc import Iterator, Sequence
from posixpath import dirname

from firstbad.frameworks.common.linter import Diagnostic, Linter, Unreported

# A test's log line has no column.
_LINE = re.compile(
    r"(?:vet: )?(?P<path>[^\s:]+\.go):(?P<line>\d+):(?P<column>\d+): (?P<message>.+?)"
    r"(?: \((?P<code>[a-z][a-z\d]+)\))?"
)
_STOPPED = r"vet: |\S+: (syntax error|too many errors|no required module|package \S+ is not|.*\(typecheck\)$)"


def read(lines: Sequence[str]) -> Iterator[Diagnostic]:
    compiling = (
        False  # The compiler's errors come below `# package`. Vet's have no heading, or `# [package]`.
    )
    for at, line in enumerate(lines):
        if match := _LINE.fullmatch(line):
            by_compiler = compiling or line.startswith("vet: ")
            yield Diagnostic.of(at, match, code="compile" if by_compiler else match["code"] or "vet")
        elif not line.startswith("\t"):
            compiling = bool(re.match(r"# [^\[]", line))


def checked(run: Unreported) -> bool:
    if not run.others or run.printed(_STOPPED):
        return False
    code, codes = run.text.partition(" ")[0], {one.code for one in run.others}
    if "compile" not in codes:
        return (code == "vet") == ("vet" in codes) or code == "compile"
    # A package that does not compile stops those that import it, and its own tests.
    beside = [one.path for one in run.others if dirname(one.path) == dirname(run.path)]
    reached = bool(run.in_file) if run.path.endswith("_test.go") else bool(beside)
    return code == "compile" and reached


LINTER = Linter(
    name="go build", rank=70, read=read, ids=r"[^:]+\.go: ", checked=checked, project_file="go.mod"
)
