"""Narrows a step to the lines that may run, or to those that are sure to. So too the files that it calls."""

import re
from collections.abc import Iterable

from firstbad.errors import FirstbadError
from firstbad.text import decode
from firstbad.workflow.expressions.evaluate import Scope
from firstbad.workflow.expressions.template import fill_texts
from firstbad.workflow.expressions.values import to_text
from firstbad.workflow.jobs.contexts import runner_variables
from firstbad.workflow.steps.branches import taken_branches
from firstbad.workflow.steps.names import with_known_values
from firstbad.workflow.syntax.model import StepDefinition

# The lines of a script that may not run, or whose failure it expects. An assignment fails with its `$(...)`.
_BLOCK_START = re.compile(r"(?:^|[\s;])(?:if|case|while|until) |\(\) *\{|^\s*function ")
_BLOCK_END = re.compile(r"(?:^|;)\s*(?:fi|esac|done|\})(?![\w-])")
_GUARDED = re.compile(r'\|\||(?:\]|\btest [^;&]*|\b(?:which|command -v) [^;&]*) *&&|^(?!\s*\w+="?\$\().*\$\(')
_ENDS_WELL = re.compile(r"(?m)\bexit(?: 0)?[ \t]*(?:[;#]|$)")
_WRITES_CONSTANT = re.compile(
    r"""(?m)^[ \t]*echo (["']?)(\w+)=([\w./ -]+)\1 *>> *"?\$\{?GITHUB_ENV\}?"?[ \t]*$"""
)


def possible_lines(step: StepDefinition, scope: Scope) -> StepDefinition:
    """With the known values written in, and without the branches that are known not to run."""
    known = with_known_values(step, scope)
    try:
        own = fill_texts(step.data.get("env"), scope)
    except FirstbadError:
        return known
    written = {name: to_text(value) for name, value in scope.contexts["env"].items()}
    env = written | own
    run = taken_branches(known.run, runner_variables(scope) | env)
    return StepDefinition({**known.data, "run": run, "env": env}, step.read)


def sure_lines(possible: StepDefinition) -> StepDefinition:
    """Of those, the ones that are sure to run, and to end the step if they fail."""

    def read(path: str) -> bytes | None:
        content = possible.read(path) if possible.read else None
        if content and path.endswith(".json"):  # Each package script is one string.
            return re.sub(rb'"[^"\n]*\|\|[^"\n]*"', b'""', content)
        is_makefile = path.lower().endswith(("makefile", ".mk"))
        return content and _unconditional(decode(content), is_makefile).encode()

    return StepDefinition({**possible.data, "run": _unconditional(_ENDS_WELL.split(possible.run)[0])}, read)


def with_constants(scope: Scope, earlier: Iterable[tuple[StepDefinition, Scope, bool]]) -> Scope:
    """With the plain words that steps wrote to `GITHUB_ENV`. Each has its scope, and whether it is sure to run."""
    found: dict[str, str] = {}
    for step, own, is_sure in earlier:
        if "GITHUB_ENV" not in step.run:
            continue
        names = re.findall(r"\b(\w+)(?:=|<<)", step.run)
        found = {name: value for name, value in found.items() if name not in names}
        written = _WRITES_CONSTANT.findall(sure_lines(possible_lines(step, own)).run) if is_sure else []
        found |= {name: value for _, name, value in written if names.count(name) == 1}
    return scope.with_env({**scope.contexts["env"], **found}) if found else scope


def _unconditional(script: str, is_makefile: bool = False) -> str:
    """A Makefile keeps the heads of its rules."""
    kept, depth = [], 0
    for line in re.sub(r"\r\n?", "\n", script).replace("\\\n", " ").split("\n"):
        code = "" if line.lstrip().startswith("#") else line
        depth += len(_BLOCK_START.findall(code)) + bool(depth and re.search(r"\bfor .*\bin\b", code))
        depth += bool(re.match(r"ifn?(?:eq|def)\b", code))
        if (not depth and not _GUARDED.search(code)) or (is_makefile and not line.startswith("\t")):
            kept.append(line)
        depth = max(depth - len(_BLOCK_END.findall(code)) - (code.strip() == "endif"), 0)
    return "\n".join(kept).partition("set +e")[0]
