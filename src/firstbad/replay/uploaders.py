"""Keeps a step that tests and also uploads its coverage from uploading at every commit."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from firstbad.replay import tox_plugin
from firstbad.report.messages.toolchains import ToolNote
from firstbad.workflow.plan.shell_text import word
from firstbad.workflow.steps.called_files import called_scripts
from firstbad.workflow.steps.command_roles import command_role
from firstbad.workflow.steps.commands import commands, started_commands
from firstbad.workflow.steps.python_tasks import TOX_FILES
from firstbad.workflow.steps.role_patterns import Role
from firstbad.workflow.syntax.model import StepDefinition

_PLUGIN = "firstbad_tox-0.dist-info"
_NPM_SHELL = "firstbad-npm-shell"
_SEARCH_PATHS = ("PATH", "PYTHONPATH")
# What writes to a pipe fails if nothing reads it.
_UPLOADER = f'#!/bin/sh\n[ ! -p /dev/stdin ] || cat >/dev/null\necho "{ToolNote.NO_UPLOAD}"\n'


def reports(step: StepDefinition) -> Iterator[tuple[str, bool]]:
    """Each command that sends one, and whether `without_uploaders` stops it."""
    called = [(each.file, each.text) for each in called_scripts(step)]
    for file, script in (("", step.run), *called):
        # A task runner may have a PATH of its own, as has `uv run`.
        has_own_path = file.endswith((".toml", ".py")) or (file.endswith(".json") and not _by_npm(step))
        by_path = () if has_own_path else started_commands(script)
        for command in (each for each in commands(script) if command_role(each) is Role.REPORT):
            is_found = command in by_path or (file.endswith(TOX_FILES) and "tox" in step.run)
            if not re.match(r"(?:curl|wget) .*\.sh[\"']? (?:>|-o) ?\S+$", command):  # That only fetches one.
                yield command, is_found and command.partition(" ")[0] in tox_plugin.UPLOADERS


def without_uploaders(step: StepDefinition, env: Mapping[str, str], folder: Path) -> dict[str, str]:
    """The variables to change for this step. Makes `folder` if there are any."""
    if not (files := _files(step)):
        return {}
    (folder / _PLUGIN).mkdir(parents=True)
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
        (folder / name).chmod(0o755)
    changed = {name: os.pathsep.join(filter(None, (str(folder), env.get(name)))) for name in _SEARCH_PATHS}
    return changed | ({"npm_config_script_shell": str(folder / _NPM_SHELL)} if _NPM_SHELL in files else {})


def shell_without_uploaders(step: StepDefinition) -> tuple[list[str], list[str]]:
    """The same for the predicate: the lines before the step, and those that set its variables."""
    if not (files := _files(step)):
        return [], []
    folder = '"$firstbad_work/uploaders"'
    lines = [f"mkdir -p {folder}/{_PLUGIN} || exit 125"]
    lines += [f"printf %s {word(text)} > {folder}/{name}" for name, text in files.items()]
    variables = [f'export {name}={folder}"${{{name}:+:${name}}}"' for name in _SEARCH_PATHS]
    if _NPM_SHELL in files:
        variables.append(f"export npm_config_script_shell={folder}/{_NPM_SHELL}")
    return [*lines, f"chmod +x {folder}/* || exit 125"], variables


def _files(step: StepDefinition) -> dict[str, str]:
    if not any(is_stopped for _, is_stopped in reports(step)):
        return {}
    files = dict.fromkeys(tox_plugin.UPLOADERS, _UPLOADER) | {
        f"{_PLUGIN}/METADATA": "Name: firstbad-tox\nVersion: 0\n",
        f"{_PLUGIN}/entry_points.txt": "[tox]\nfirstbad = _firstbad_tox\n",
        "_firstbad_tox.py": Path(tox_plugin.__file__).read_text(encoding="utf-8"),
    }
    if _by_npm(step):  # npm puts the project's own programs first on PATH, and then starts this.
        files[_NPM_SHELL] = '#!/bin/sh\nPATH="${0%/*}:$PATH" exec sh "$@"\n'
    return files


def _by_npm(step: StepDefinition) -> bool:
    """Whether npm runs its package scripts, with the usual shell."""
    settings = (step.read(".npmrc") if step.read else None) or b""
    programs = {command.partition(" ")[0] for command in commands(step.run)}
    is_npm = programs & {"npm", "pnpm", "yarn", "bun"} == {"npm"}
    return is_npm and os.name != "nt" and not re.search(r"(?i)script.shell", f"{settings!r} {step.data}")
