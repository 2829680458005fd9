"""Narrows a step to the lines that may run, or to those that are sure to. So too the files that it calls."""

import re
from collections.abc import Callable, Iterable, Sequence

from firstbad.errors import FirstbadError
from firstbad.text import decode
from firstbad.workflow.expressions.evaluate import Scope
from firstbad.workflow.expressions.template import fill_texts
from firstbad.workflow.expressions.values import to_text
from firstbad.workflow.jobs.contexts import runner_variables
from firstbad.workflow.steps.branches import by_place, not_set_in, taken_branches
from firstbad.workflow.steps.names import with_known_values
from firstbad.workflow.steps.sure_commands import sure_commands
from firstbad.workflow.syntax.model import StepDefinition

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
    env = {name: to_text(value) for name, value in scope.contexts["env"].items()} | own
    of_runner = {"CI": "true", **runner_variables(scope)}
    variables = of_runner | ({"OSTYPE": "linux-gnu"} if of_runner["RUNNER_OS"] == "Linux" else {}) | env

    def narrow(text: str, arguments: Sequence[str] | None, callers: str) -> str:
        if arguments is None:
            return text
        return taken_branches(text, not_set_in(callers, variables) | by_place(arguments))

    data = {**known.data, "run": taken_branches(known.run, variables), "env": env}
    return StepDefinition(data, step.read, narrow=narrow)


def sure_lines(possible: StepDefinition, keep: Callable[[str], str] = sure_commands) -> StepDefinition:
    """Of those, the ones that are sure to run. By default they must also end the step if they fail."""

    def read(path: str) -> bytes | None:
        content = possible.read(path) if possible.read else None
        is_makefile = path.lower().endswith(("makefile", ".mk"))
        return _sure_rules(decode(content)).encode() if content and is_makefile else content

    def narrow(text: str, arguments: Sequence[str] | None, callers: str) -> str:
        all_callers = f"{possible.run}\n{callers}"
        return keep(possible.narrow(text, arguments, all_callers) if possible.narrow else text)

    return StepDefinition({**possible.data, "run": keep(possible.run)}, read, narrow=narrow)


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


def _sure_rules(makefile: str) -> str:
    """Without the commands inside its conditions, and those whose failure it ignores."""
    kept, depth = [], 0
    for line in re.sub(r"\r\n?", "\n", makefile).replace("\\\n", " ").split("\n"):
        depth += bool(re.match(r" *ifn?(?:eq|def)\b", line)) - (depth > 0 and line.split()[:1] == ["endif"])
        if not (line.startswith("\t") and (depth or re.match(r"\t[\s@+]*-", line))):
            kept.append(line)
    return "\n".join(kept)
