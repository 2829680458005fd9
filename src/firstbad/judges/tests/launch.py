"""Puts an injection in place for one run, and reads what its hooks wrote down."""

import os
import re
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

from firstbad.frameworks.common.injection import FOLDER, Injection
from firstbad.sandbox.interfaces import Launch, Run

MAX_RECORD_BYTES = 32 * 1024 * 1024


def inject(run: Run, launch: Launch, injection: Injection) -> Launch:
    folder = hooks_folder(run)
    env = {**launch.env, **injection.variables}
    shims = {
        f"bin/{program}": text
        for program, text in injection.shims.items()
        if os.name == "posix" and shutil.which(program, path=env.get("PATH", ""))
    }
    for name, text in {**injection.files, **shims}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8", newline="\n")
        if name in shims:
            (folder / name).chmod(0o755)
    if injection.files or shims:
        run.share(folder)
    for name, value in {**injection.prepended, **({"PATH": f"{FOLDER}/bin"} if shims else {})}.items():
        env[name] = os.pathsep.join(filter(None, (value.replace(FOLDER, str(folder)), env.get(name))))
    for name, value in injection.appended.items():
        env[name] = f"{env.get(name, '')} {value.replace(FOLDER, folder.as_posix())}".strip()
    script = launch.script
    ours = shlex.quote(str(folder))
    for name in injection.prepended if injection.shims and os.name == "posix" else ():
        # A step that sets the variable afresh and names its program by path would get past the shims.
        script = re.sub(rf"(?m)^([ \t]*(?:export )?{name}=)(?=\S)", lambda at: f"{at[1]}{ours}:", script)
    return replace(launch, env=env, script=script)


def read_records(run: Run) -> list[str] | None:
    """Tested code can write here too, so take plain files only. None when there is too much."""
    try:
        entries = sorted(os.scandir(hooks_folder(run)), key=lambda entry: entry.name)
        files = [
            one for one in entries if one.name.endswith(".record") and one.is_file(follow_symlinks=False)
        ]
        if sum(file.stat().st_size for file in files) > MAX_RECORD_BYTES:
            return None
        return [Path(file).read_bytes().decode(errors="replace") for file in files]
    except OSError:
        return []


def hooks_folder(run: Run) -> Path:
    return run.temp / "firstbad-hooks"
