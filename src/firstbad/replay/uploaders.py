"""Keeps a step that tests and also uploads its coverage from uploading at every commit."""

import os
import re
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from firstbad.replay import tox_plugin
from firstbad.replay.toolchains.launchers import write_script
from firstbad.report.messages.toolchains import ToolNote
from firstbad.workflow.steps.called_files import called_scripts
from firstbad.workflow.steps.command_roles import command_role
from firstbad.workflow.steps.commands import commands, started_commands
from firstbad.workflow.steps.python_tasks import TOX_FILES
from firstbad.workflow.steps.role_patterns import Role
from firstbad.workflow.syntax.model import StepDefinition


def reports(step: StepDefinition) -> Iterator[tuple[str, bool]]:
    """Each command that sends one, and whether `without_uploaders` stops it."""
    called = [(each.file, each.text) for each in called_scripts(step)]
    for file, script in (("", step.run), *called):
        # A task runner may have a PATH of its own, as has `uv run`.
        by_path = started_commands(script) if not file.endswith((".json", ".toml", ".py")) else ()
        for command in (each for each in commands(script) if command_role(each) is Role.REPORT):
            is_found = command in by_path or (file.endswith(TOX_FILES) and "tox" in step.run)
            if not re.match(r"(?:curl|wget) .*\.sh[\"']? (?:>|-o) ?\S+$", command):  # That only fetches one.
                yield command, is_found and command.partition(" ")[0] in tox_plugin.UPLOADERS


def without_uploaders(step: StepDefinition, env: Mapping[str, str], folder: Path) -> dict[str, str]:
    """The variables to change for this step. Makes `folder` if there are any."""
    if not any(is_stopped for _, is_stopped in reports(step)):
        return {}
    plugin = folder / "firstbad_tox-0.dist-info"
    plugin.mkdir(parents=True)
    (plugin / "METADATA").write_text("Name: firstbad-tox\nVersion: 0\n")
    (plugin / "entry_points.txt").write_text("[tox]\nfirstbad = _firstbad_tox\n")
    shutil.copyfile(tox_plugin.__file__, folder / "_firstbad_tox.py")
    for name in tox_plugin.UPLOADERS:  # What writes to a pipe fails if nothing reads it.
        write_script(folder / name, f'[ ! -p /dev/stdin ] || cat >/dev/null\necho "{ToolNote.NO_UPLOAD}"')
    return {
        name: os.pathsep.join(filter(None, (str(folder), env.get(name)))) for name in ("PATH", "PYTHONPATH")
    }
