"""Small programs that we put on PATH."""

import shlex
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path

from firstbad.replay.toolchains.setup_step import WINDOWS, Provided, SetupStep
from firstbad.report.reasons.toolchains import SetupTask


def write_script(path: Path, body: str) -> None:
    with path.open("x", encoding="utf-8", newline="\n") as file:
        file.write(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


def write_launcher(path: Path, *argv: str | Path) -> None:
    """A program that runs `argv` with its own arguments added."""
    words = [str(word) for word in argv]
    write_script(path, f'exec {shlex.join(words)} "$@"')
    if WINDOWS:
        path.with_name(f"{path.name}.cmd").write_text(f"@{subprocess.list2cmdline(words)} %*\n")


def add_to_profile(step: SetupStep, lines: str) -> None:
    """For login shells. Tested code writes it, since the home folder is its own."""
    append = 'printf "%s\\n" "$1" >> "$HOME/.bash_profile"'
    step.check(SetupTask.WRITE_PROFILE, "", "sh", "-c", append, "sh", lines)


def on_path(
    step: SetupStep,
    programs: Iterable[Path],
    env: Mapping[str, str] | None = None,
    outputs: Mapping[str, str] | None = None,
) -> Provided:
    """Provide just these programs, and not the others in their folder."""
    folder = step.private_folder("bin")
    for program in filter(Path.exists, programs):
        if WINDOWS:
            write_launcher(folder / program.stem, program)
        else:
            (folder / program.name).symlink_to(program)
    return Provided((str(folder),), env or {}, outputs or {})


def beside(program: Path, *names: str) -> list[Path]:
    """The programs of these names in the same folder."""
    endings = (".exe", ".cmd", ".bat") if WINDOWS else ("",)
    paths = (program.with_name(name + ending) for name in names for ending in endings)
    return [path for path in paths if path.exists()]


def npm_programs(prefix: Path) -> Path:
    """Where `npm install --global` puts them."""
    return prefix if WINDOWS else prefix / "bin"
