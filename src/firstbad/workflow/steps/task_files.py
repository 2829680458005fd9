"""The lines that a task of just, Task, Composer, Hatch or Invoke runs. A task that it needs shows as a call of that."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from firstbad.errors import FirstbadError
from firstbad.workflow.steps.python_tasks import invoke_lines
from firstbad.workflow.syntax.document import load_document
from firstbad.workflow.syntax.model import listed, mapping

_RECIPE = re.compile(r"^@?([A-Za-z_][\w-]*)(?: [^:\n]*)?:(?!=)(.*)((?:\n(?:[ \t].*|$))*)", re.MULTILINE)


@dataclass(frozen=True)
class TaskRunner:
    files: tuple[str, ...]  # In the order that it looks.
    lines: Callable[[str, Sequence[str]], Iterator[str]]

    def script(self, text: str, arguments: str) -> str:
        words = [word for word in arguments.partition(" -- ")[0].split() if not re.match(r"[-+]|\w+=", word)]
        try:
            return "\n".join(self.lines(text, words))
        except (FirstbadError, ValueError, RecursionError):
            return ""


def _just(text: str, words: Sequence[str]) -> Iterator[str]:
    recipes = {found[1]: found for found in _RECIPE.finditer(text.replace("\\\n", " "))}
    aliases = dict(re.findall(r"(?m)^alias +(\S+) *:= *(\S+)", text))
    for name in words or list(recipes)[:1]:
        if not (recipe := recipes.get(aliases.get(name, name))):
            return
        needs = re.sub(r"\((\S+)[^)]*\)", r"\1", recipe[2].partition("#")[0])
        yield from (f"just {need}" for need in needs.split() if need in recipes)
        yield _filled(re.sub(r"(?m)^[ \t]+[@-]*", "", recipe[3]))
        if recipe[0].partition(":")[0].split()[1:]:  # The other words are its arguments.
            return


def _task(text: str, words: Sequence[str]) -> Iterator[str]:
    tasks = mapping(mapping(load_document(text.encode(), "Taskfile")).get("tasks"))
    for name in words or ["default"]:
        task = tasks.get(name)
        own = mapping(task)
        needs = [each if isinstance(each, dict) else {"task": each} for each in listed(own.get("deps"))]
        for each in (*needs, *listed(own.get("cmds", own.get("cmd")) if own else task)):
            called = mapping(each).get("task")
            line = f"task {called}" if called else mapping(each).get("cmd", each)
            yield _filled(line) if isinstance(line, str) else ""


def _composer(text: str, words: Sequence[str]) -> Iterator[str]:
    name = next((word for word in words if word not in ("run", "run-script")), "")
    scripts = mapping(mapping(json.loads(text)).get("scripts"))
    for each in (f"pre-{name}-cmd", name, f"post-{name}-cmd"):
        for line in map(str, listed(scripts.get(each))):
            yield re.sub(r"^@", "composer ", re.sub(r"^@(?=(?:php|composer) )", "", line))


def _hatch(text: str, words: Sequence[str]) -> Iterator[str]:
    if len(words) < 2 or words[0] != "run":
        return
    table = tomllib.loads(text)
    environments = mapping(mapping(mapping(table.get("tool")).get("hatch", table)).get("envs"))
    environment, _, name = words[1].rpartition(":")
    scripts: dict[str, object] = {}
    for each in ("default", environment.partition(".")[0]):
        scripts |= dict(mapping(mapping(environments.get(each)).get("scripts")))
    for line in (str(line).lstrip("- ") for line in listed(scripts.get(name))):
        is_script = line.partition(" ")[0] in scripts.keys() - {name}
        yield f"hatch run {environment}:{line}" if is_script else line


def _filled(line: str) -> str:
    """`{{docker}} push` is taken to mean what it says."""
    return re.sub(r"\{\{ *\.?(\w+) *\}\}", lambda name: name[1].lower(), line)


TASK_RUNNERS = {
    "just": TaskRunner(("justfile", "Justfile", ".justfile"), _just),
    "task": TaskRunner(
        ("Taskfile.yml", "taskfile.yml", "Taskfile.yaml", "taskfile.yaml", "Taskfile.dist.yml"), _task
    ),
    "composer": TaskRunner(("composer.json",), _composer),
    "hatch": TaskRunner(("hatch.toml", "pyproject.toml"), _hatch),
    **dict.fromkeys(("invoke", "inv"), TaskRunner(("tasks.py",), invoke_lines)),
}
