"""Puts a kit in place for one run, and reads what its hooks wrote down."""

import os
import re
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

from firstbad.frameworks.narrowing.kit import FOLDER, Kit
from firstbad.sandbox.interfaces import Launch, Run

MAX_RECORD_BYTES = 32 * 1024 * 1024


def equip(run: Run, launch: Launch, kit: Kit) -> Launch:
    folder = _folder(run)
    env = dict(launch.env)
    shims = {
        f"bin/{program}": text
        for program, text in kit.shims.items()
        if os.name == "posix" and shutil.which(program, path=env.get("PATH", ""))
    }
    for name, text in {**kit.files, **shims}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8", newline="\n")
        if name in shims:
            (folder / name).chmod(0o755)
    if kit.files or shims:
        run.share(folder)
    for name, value in {**kit.prepended, **({"PATH": f"{FOLDER}/bin"} if shims else {})}.items():
        env[name] = os.pathsep.join(filter(None, (value.replace(FOLDER, str(folder)), env.get(name))))
    for name, value in kit.appended.items():
        env[name] = f"{env.get(name, '')} {value.replace(FOLDER, folder.as_posix())}".strip()
    script = launch.script
    if "PYTHONPATH" in kit.prepended and kit.shims and os.name == "posix":
        # A step that sets the variable afresh and names its Python by path would lose the hooks.
        ours = shlex.quote(str(folder))
        script = re.sub(r"(?m)^([ \t]*(?:export )?PYTHONPATH=)(?=\S)", lambda at: f"{at[1]}{ours}:", script)
    return replace(launch, env=env, script=script)


def read_records(run: Run) -> list[str]:
    """Tested code can write here too, so take plain files only, and only so much."""
    try:
        entries = sorted(os.scandir(_folder(run)), key=lambda entry: entry.name)
        files = [
            one for one in entries if one.name.endswith(".record") and one.is_file(follow_symlinks=False)
        ]
        if sum(file.stat().st_size for file in files) > MAX_RECORD_BYTES:
            return []
        return [Path(file).read_bytes().decode(errors="replace") for file in files]
    except OSError:
        return []


def _folder(run: Run) -> Path:
    return run.temp / "firstbad-hooks"
