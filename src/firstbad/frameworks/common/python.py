"""What Python's test runners share."""

import re
from collections.abc import Mapping

from firstbad.frameworks.common.excerpt import MAX_LINES
from firstbad.frameworks.common.injection import FOLDER, Injection, Selection, hook, shims

DEFINITION = r"(?m)^[ \t]*(?:async def|def|class)[ \t]+NAME\b"
_LAUNCHERS = ("python", "python3", "pytest", "py.test", "coverage", "uv", "poetry", "pdm", "pipenv")
_KEEP_PYTHONPATH = """case :${PYTHONPATH-}: in
  *":$folder:"*) ;;
  *) export PYTHONPATH="$folder${PYTHONPATH:+:$PYTHONPATH}" ;;
esac"""


def on_path(selection: Selection, files: Mapping[str, str], appended: Mapping[str, str]) -> Injection:
    """Makes the files importable in every Python of the step. One named `firstbad_startup.py` is imported."""
    common = {name: hook(name) for name in ("firstbad_common.py", "sitecustomize.py")}
    return Injection(
        {**files, **common, **selection.as_file(thorough=True, appended=appended)},
        shims(_KEEP_PYTHONPATH, *_LAUNCHERS),
        prepended={"PYTHONPATH": FOLDER},
        appended=appended,
    )


def from_last_frame(lines: list[str]) -> list[str]:
    """A traceback ends with the cause."""
    frames = [at for at, line in enumerate(lines) if re.match(r"> |  File ", line)]
    return lines[max(0, min(max(frames, default=0), len(lines) - MAX_LINES + 1)) :]
