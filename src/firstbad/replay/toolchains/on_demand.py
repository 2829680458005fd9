"""Installs a program of the runner when anything first calls it, be it a step, a Makefile or a test.

Each missing program has a placeholder on PATH, so a script that only looks for it finds it, as on the runner.
A placeholder that is called leaves a file and ends the step. The run is then made again, with the program.
"""

import contextlib
import os
import re
import shlex
import sys
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from firstbad.errors import Untestable
from firstbad.judges.missing import missing_programs
from firstbad.replay.toolchains.launchers import write_launcher, write_script
from firstbad.replay.toolchains.preinstalled import TOOLCHAIN_PROGRAMS
from firstbad.replay.toolchains.runner_programs import HOST_ONLY, SOURCES, ProgramSource
from firstbad.replay.toolchains.setup_step import LACKED, PLACEHOLDERS, Provided, SetupStep
from firstbad.replay.toolchains.sudo import install_from_debian
from firstbad.replay.toolchains.tools import install_packages, program_in
from firstbad.report.messages.toolchains import ToolNote
from firstbad.report.reasons.toolchains import ToolProblem, Unobtainable
from firstbad.sandbox.installed_copies import names_in
from firstbad.sandbox.interfaces import Exit, RunAgain

# pip runs these if it finds them, only to describe the machine. They are installed when a step fails for them.
_PROBED = frozenset(("rustc", "lsb_release"))
_RUNNERS_FOLDER = re.compile(r"(?<![\w/.])(/usr/local/bin|/opt|/home/runner|/usr/share)(?![\w.-])")
_NOT_FOUND = 127
_END_OF_OUTPUT = 3000


@dataclass(frozen=True)
class _Missing:
    """What one install lacks."""

    obtainable: frozenset[str] = frozenset()
    unobtainable: frozenset[str] = frozenset()


class OnDemand:
    """One for a whole search. `ci_log` is the failed step's output in CI."""

    def __init__(self, ci_log: str) -> None:
        self._has_log = bool(ci_log.strip())
        self._missing_in_ci = set(missing_programs(ci_log))
        self._called: set[str] = set()
        self._from_conda: dict[str, Path] = {}
        self._missing: dict[Path, _Missing] = {}

    @property
    def called(self) -> frozenset[str]:
        """The programs that runs have asked for so far."""
        return frozenset(self._called)

    def prepare(self, step: SetupStep, called: Collection[str], other_version: Collection[str]) -> SetupStep:
        """Adds the placeholders. Those of `other_version` hide what this machine has under their names."""
        if sys.platform != "linux":
            return step
        top = step.run.state / PLACEHOLDERS
        first, last, installed = top / "first", top / "last", step.private_folder("programs")
        for folder in (first, last, step.run.state / LACKED):
            folder.mkdir(parents=True, exist_ok=True)
        for name, program in dict(self._from_conda).items():
            write_launcher(
                installed / name, program
            )  # Through a link, a script would not find its own files.
        step = _with_last(step, installed)
        known = {*SOURCES, *TOOLCHAIN_PROGRAMS, *HOST_ONLY} - self._missing_in_ci
        listed = {name for folder in step.env["PATH"].split(os.pathsep) for name in names_in(Path(folder))}
        missing = {name for name in known if not (name in listed and step.which(name))}
        obtainable = {name for name in missing if name not in called and _can_get(step, name)}
        self._missing[step.run.state] = _Missing(
            frozenset((*obtainable, *other_version)), frozenset(missing - obtainable - {*other_version})
        )
        lacked = shlex.quote(str(step.run.state / LACKED))
        write_script(top / "placeholder", f': > {lacked}/"${{0##*/}}"\nkill -s TERM 0\nexit {_NOT_FOUND}')
        _link(top / "placeholder", first, other_version)
        _link(top / "placeholder", last, obtainable - _PROBED)
        step.run.share(step.run.state / LACKED)
        return _with_last(step.after(Provided((str(first),) if other_version else ())), last)

    def install_called(self, step: SetupStep, failed_output: str = "") -> None:
        """Raises `RunAgain` when the run has called a program that it did not have."""
        missing = self._missing.get(step.run.state, _Missing())
        reported = _PROBED.intersection(missing_programs(failed_output[-_END_OF_OUTPUT:]))
        if called := missing.obtainable & {*_lacked(step), *reported}:
            for source in {SOURCES[name] for name in called if name in SOURCES}:
                step.once(source, partial(self._install, step, source))
            self._called.update(called)
            raise RunAgain

    def lack_behind(self, step: SetupStep, ended: Exit) -> tuple[Unobtainable, bool] | None:
        """The runner's software that a failed step went without, and whether its failure is void for that."""
        missing, lacked = self._missing.get(step.run.state, _Missing()), _lacked(step)
        if "rustup" in lacked:
            return ToolProblem.ONLY_ON_RUNNER.unobtainable("rustup"), True
        for name in missing_programs(ended.output[-_END_OF_OUTPUT:]):
            if name in missing.unobtainable:
                # With CI's log, the search tells the tests that fail only here from the others.
                stopped = ended.code == _NOT_FOUND or ended.output.rstrip().endswith(f"Error {_NOT_FOUND}")
                is_void = stopped or not self._has_log
                return ToolProblem.ONLY_ON_RUNNER.unobtainable(name), is_void
        if step.run.user is not None and (denied := _runners_folder(ended.output[-_END_OF_OUTPUT:])):
            return ToolProblem.NOT_WRITABLE.unobtainable(denied), False
        # The command may fail as root too.
        return (ToolProblem.NEEDS_ROOT.unobtainable(), False) if "sudo" in lacked else None

    def forget_lacked(self, step: SetupStep) -> None:
        """What one step did without is no reason for a later one's failure."""
        # As tested code, which could have put a link in the folder's place.
        if marks := [step.run.state / LACKED / name for name in ("rustup", "sudo") if name in _lacked(step)]:
            step.execute("rm", "-f", *marks)

    def _install(self, step: SetupStep, source: ProgramSource) -> None:
        names = ", ".join(source.debian)
        if source.debian and install_from_debian(step, *source.debian):
            step.report(ToolNote.FROM_DEBIAN.format(names))
            return
        with contextlib.suppress(Untestable):
            if prefix := source.conda and install_packages(step, [source.conda]):
                programs = {name: program_in(prefix, (name,)) for name in source.programs}
                self._from_conda |= {name: program for name, program in programs.items() if program}
                step.report(ToolNote.FROM_CONDA.format(source.conda))
                return
        step.report(ToolNote.NOT_INSTALLED.format(source.conda or names))


def _runners_folder(output: str) -> str | None:
    """One that the runner's user may write to, and that tested code was kept out of."""
    denied = (line for line in output.splitlines() if re.search(r"Permission denied|EACCES", line))
    return next((found[1] for line in denied if (found := _RUNNERS_FOLDER.search(line))), None)


def _can_get(step: SetupStep, name: str) -> bool:
    source = SOURCES.get(name)
    return bool(source.conda or step.run.user is not None) if source else name in TOOLCHAIN_PROGRAMS


def _lacked(step: SetupStep) -> list[str]:
    try:
        return os.listdir(step.run.state / LACKED)
    except OSError:
        return []


def _link(script: Path, folder: Path, names: Iterable[str]) -> None:
    for name in names:
        try:
            os.link(script, folder / name)  # It keeps its name for a caller that resolves symbolic links.
        except OSError:
            (folder / name).symlink_to(script)


def _with_last(step: SetupStep, folder: Path) -> SetupStep:
    """At the end of PATH, so that whatever the job installs itself comes first."""
    return replace(step, env={**step.env, "PATH": f"{step.env.get('PATH', '')}{os.pathsep}{folder}"})
