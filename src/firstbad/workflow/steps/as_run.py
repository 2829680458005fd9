"""Whether a script publishes, read in the folder where it is about to run."""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path

from firstbad.workflow.steps.publishing import Publishing, publishing
from firstbad.workflow.syntax.model import StepDefinition


def publishing_as_run(
    script: str, cwd: Path, env: Mapping[str, str], read: Callable[[Path], bytes | None]
) -> Publishing | None:
    """`env` has the folders of the workspace and the action."""
    folders = {name: env[name] for name in ("GITHUB_ACTION_PATH", "GITHUB_WORKSPACE") if env.get(name)}
    for name, folder in folders.items():
        written = rf"\$\{{{name}\}}|\${name}\b|{re.escape(folder)}(?![\w.-])"
        script = f"./{_relative(folder, cwd)}".join(re.split(rf'"(?:{written})"|{written}', script))
    top = Path(os.path.commonpath(list(folders.values())))
    step = StepDefinition(
        {"run": script, "working-directory": _relative(cwd, top)}, lambda path: read(top / path)
    )
    return publishing(step)


def _relative(path: str | Path, start: Path) -> str:
    try:
        return Path(os.path.relpath(path, start)).as_posix()
    except ValueError:  # They are on different drives.
        return str(path)
