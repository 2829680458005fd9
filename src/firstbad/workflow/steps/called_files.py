"""What a script runs through the repository's own files: shell scripts, and the tasks of Make, npm and the like."""

import json
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

from firstbad.errors import FirstbadError
from firstbad.text import decode
from firstbad.workflow.steps.commands import commands_with_paths
from firstbad.workflow.steps.publishing_patterns import make_targets
from firstbad.workflow.steps.python_tasks import TOX_FILES, named_tasks, nox_script, tox_script
from firstbad.workflow.steps.task_files import TASK_RUNNERS
from firstbad.workflow.syntax.model import Read, StepDefinition, mapping

MAX_FOLLOWED = 40
READS_ARGUMENTS = r"(?m)^\s*case |\$\{?1"
_LONGEST = 200_000  # Characters of a file that are read.
_PACKAGE_SCRIPT = re.compile(r"(?:npm|pnpm|yarn|bun)(?: -\S+)*(?: run| run-script)?(?: -\S+)* ([\w:.*-]+)")
_MAKE_VARIABLE = re.compile(r"(?<!\$)\$[({](\w+)[)}]")
_RULE = re.compile(
    r"^([^\s#:=][^#:=\n]*)::?(?!=)([^\n=]*)$((?:\n(?:\t.*|#.*|ifn?(?:eq|def).*|else|endif|$))*)", re.M
)


@dataclass(frozen=True)
class CalledScript:
    file: str
    text: str
    folder: str  # Where it runs.
    arguments: tuple[str, ...] | None = None  # None for a task.


def called_scripts(step: StepDefinition, follows: Callable[[str], bool] = bool) -> list[CalledScript]:
    """The nearest first. `follows` says which shell scripts to read, by the command that calls each."""
    found = [CalledScript("", step.run, step.text("working-directory"))]
    env = mapping(step.data.get("env"))
    for caller in found:
        if step.read and len(found) <= MAX_FOLLOWED:
            callers = "\n".join(each.text for each in found)
            called = (_narrowed(each, step, callers) for each in _called(caller, step.read, follows, env))
            found += [each for each in dict.fromkeys(called) if each and each not in found]
    return found[1:]


def _narrowed(called: CalledScript, step: StepDefinition, callers: str) -> CalledScript | None:
    """None for a script with subcommands, when it is not known which of them runs."""
    text = step.narrow(called.text, called.arguments, callers) if step.narrow else called.text
    choice = r"(?m)^\s*case |\bif .*\$\{?1" if step.narrow else READS_ARGUMENTS
    return None if called.arguments and re.search(choice, text) else replace(called, text=text)


def may_call_files(script: str) -> bool:
    """Whether there may be anything to read, at some commit."""
    programs = (command.partition(" ")[0] for command in commands_with_paths(script))
    return any(
        program in TASK_RUNNERS or re.search(r"^(?:g?make|npm|pnpm|yarn|bun|[tn]ox)$|/|\.(?:ba)?sh$", program)
        for program in programs
    )


def _called(
    caller: CalledScript, read: Read, follows: Callable[[str], bool], env: Mapping[str, object]
) -> Iterator[CalledScript]:
    folder = caller.folder
    for command in commands_with_paths(caller.text)[:500]:
        program, _, rest = command.partition(" ")
        if program == "cd":
            folder = posixpath.join(folder, rest)
        elif program in ("make", "gmake"):
            yield from _make_rules(command, folder, read)
        elif program == "tox" and not re.match(r"(?:e|exec|l|list|c|config)\b|.*--(?:notest|version)", rest):
            yield from _tox_commands(command, folder, read, str(env.get("TOXENV") or ""))
        elif program == "nox" and not re.search(r"--(?:install-only|list|version)|(?<!\S)-l\b", rest):
            path, text = _text(read, folder, "noxfile.py")
            names = named_tasks(command, "-[se]|--sessions?")
            if names or not (env.get("NOXSESSION") or re.search(r" (?:-[kt]|--keywords|--tags)", command)):
                yield CalledScript(path, nox_script(text, names), folder)
        elif runner := TASK_RUNNERS.get(program):
            files = (_text(read, folder, name) for name in runner.files)
            path, text = next((found for found in files if found[1]), ("", ""))
            if script := text and runner.script(text, rest):
                yield CalledScript(path, script, folder)
        elif task := _PACKAGE_SCRIPT.match(command):
            yield from _package_scripts(task[1], folder, read)
        elif re.fullmatch(r"[\w./-]*(?:\.sh|\.bash|/[\w-]+)", program) and follows(command):
            path, text = _text(read, folder, program)
            is_shell = program.endswith("sh") or re.match(r"#!.*sh\b", text)
            if text and is_shell:
                yield CalledScript(
                    path, _settings_for(program, caller.text) + text, folder, tuple(rest.split())
                )


def _settings_for(program: str, caller: str) -> str:
    """`A=1 ./run.sh` amounts to a first line `A=1` in that script."""
    line = caller.partition(program)[0].rpartition("\n")[2]
    found = caller.count(program) == 1 and re.fullmatch(r" *((?:\w+=[\w.-]* +)+)(?:(?:ba)?sh +)?", line)
    return "".join(f"{setting}\n" for setting in found[1].split()) if found else ""


def _make_rules(command: str, folder: str, read: Read) -> Iterator[CalledScript]:
    options = dict(re.findall(r" -([Cf]) ?(\S+)", command))
    folder = posixpath.join(folder, options.get("C", ""))
    names = [options["f"]] if "f" in options else ["Makefile", "GNUmakefile", "makefile"]
    path, text = next((found for name in names if (found := _text(read, folder, name))[1]), ("", ""))
    rules = [(rule[1].split(), rule[2], rule[3]) for rule in _RULE.finditer(text.replace("\\\n", " "))]
    default = re.findall(r"(?m)^\.DEFAULT_GOAL *:?= *(\S+)", text) or [
        targets[0] for targets, _, _ in rules if targets[0][0] not in ".%"
    ]
    wanted = make_targets(command) or default[:1]
    for target in wanted:
        for targets, needs, recipe in rules:
            if target in targets:
                needs, _, inline = needs.partition("#")[0].partition(";")
                wanted += [name for name in needs.split() if name not in wanted]
                recipe = re.sub(r"(?m)^(?:\t[\s@+-]*|[^\t\n].*)", "", f"\t{inline}{recipe}")
                recipe = _MAKE_VARIABLE.sub(lambda name: _make_value(name[1], text, command), recipe)
                yield CalledScript(path, recipe, folder)


def _make_value(name: str, makefile: str, command: str) -> str:
    """Its one plain value, or what it asks git. Otherwise `$(DOCKER) push` is taken to mean what it says."""
    values = re.findall(rf"(?m)^[ \t]*(?:export +)?{name}[ \t]*[:?+]?=(.*)", makefile)
    if len(values) == 1 and (asked := re.fullmatch(r"\s*\$\(shell (git .*)\)\s*", values[0])):
        return f"$({asked[1]})"
    is_plain = len(values) == 1 and re.fullmatch(r"[ \t]*[a-z][\w./= -]*", values[0])
    says_more = (
        is_plain and f" {name}=" not in command and not re.fullmatch(rf"(?i) *\S*{name}\S* *", values[0])
    )
    return values[0].strip() if says_more else name.lower()


def _tox_commands(command: str, folder: str, read: Read, tox_env: str) -> Iterator[CalledScript]:
    names = named_tasks(command, "-e") or re.findall(r"[\w.-]+", tox_env)
    for name in re.findall(r" (?:-c|--conf)[ =](\S+)", command) or TOX_FILES:
        path, text = _text(read, folder, name)
        if (script := tox_script(path, text, names)) is not None:
            yield CalledScript(path, script, folder)
            return


def _package_scripts(name: str, folder: str, read: Read) -> Iterator[CalledScript]:
    path, text = _text(read, folder, "package.json")
    try:
        scripts = mapping(mapping(json.loads(text)).get("scripts"))
    except (ValueError, RecursionError):
        return
    pattern = re.escape(re.sub(r"\*{2,}", "**", name)).replace(r"\*\*", ".*").replace(r"\*", "[^:]*")
    names = [each for each in scripts if name.count("*") <= 2 and re.fullmatch(pattern, each)]
    for each in (hook + own for own in names if own not in ("ci", "install") for hook in ("pre", "", "post")):
        if isinstance(scripts.get(each), str):
            yield CalledScript(path, scripts[each], folder)


def _text(read: Read, folder: str, name: str) -> tuple[str, str]:
    path = posixpath.normpath(posixpath.join(folder, name))
    if not re.fullmatch(r"(?!/|\.\.)[\w./ -]+", path):
        return path, ""
    try:
        return path, re.sub(r"\r\n?", "\n", decode(read(path) or b"")[:_LONGEST])
    except FirstbadError:
        return path, ""
