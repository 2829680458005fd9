"""Finds a version of a tool: in the runner's tool cache, on PATH, with a version manager, on conda-forge."""

import contextlib
import os
import platform
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from firstbad.errors import Untestable
from firstbad.replay.toolchains import conda_worker
from firstbad.replay.toolchains.setup_step import SetupStep
from firstbad.replay.toolchains.versions import (
    ANY,
    Version,
    VersionRange,
    dotted,
    parse_range,
    version_in,
)
from firstbad.report.messages.toolchains import ToolNote
from firstbad.report.reasons.toolchains import SetupTask, ToolProblem

_ARCHITECTURES = {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64"}
_PROGRAM_FOLDERS = ("bin", "", "Library/bin", "Contents/Home/bin")


@dataclass(frozen=True)
class Installation:
    program: Path
    version: Version
    prefix: Path | None = None  # Set when we installed it.


@dataclass(frozen=True)
class Tool:
    title: str
    programs: tuple[str, ...]
    package: str  # On conda-forge.
    version_args: tuple[str, ...] = ("--version",)
    parse: Callable[[Path, str], Installation | None] | None = None  # For output that also says where it is.
    tool_cache_name: str = ""  # A pattern for its folder in the runner's tool cache.
    manager_folders: tuple[str, ...] = ()  # Patterns under HOME for the folders of version managers.
    series: int = 2  # How many numbers name a release series, within which another release may stand in.
    extras: tuple[str, ...] = ()
    default: str = (
        ""  # The version to install when none is asked for, if hosted runners lag behind the newest.
    )


def find(step: SetupStep, tool: Tool, wanted: VersionRange = ANY) -> Installation:
    found = step.once((tool, wanted, step.in_container), lambda: _choose(step, tool, wanted))
    step.run.note(f"{tool.title} {dotted(found.version)}: {found.program}")
    return found


def find_installed(step: SetupStep, tool: Tool, wanted: VersionRange = ANY) -> Installation | None:
    """A matching version that this machine already has."""
    if step.in_container:
        return None
    installed = (_identify(step, tool, program) for program in _candidates(step, tool, wanted))
    return next((found for found in installed if found and wanted.contains(found.version)), None)


def install_packages(step: SetupStep, specs: Sequence[str]) -> Path | None:
    """The folder with these conda-forge packages, installed once; None when there are no such versions."""

    def install() -> Path | None:
        downloads = step.once("conda", lambda: step.shared_folder("conda"))
        prefix = step.shared_folder(specs[0].split()[0])
        argv = [sys.executable, "-P", conda_worker.__file__, str(downloads), str(prefix), *specs]
        step.run.note(ToolNote.INSTALLING.format(", ".join(specs)))
        ended = step.run.execute(argv, cwd=step.run.temp)
        if ended.code not in (0, conda_worker.NO_SUCH_VERSION):
            raise SetupTask.INSTALL_FROM_CONDA.failed(specs[0], ended.code, ended.output)
        return prefix if ended.code == 0 else None

    return step.once(("conda", *specs), install)


def program_in(folder: Path, names: Sequence[str]) -> Path | None:
    path = os.pathsep.join(str(folder / inner) for inner in _PROGRAM_FOLDERS)
    return next((Path(found) for name in names if (found := shutil.which(name, path=path))), None)


def _choose(step: SetupStep, tool: Tool, wanted: VersionRange) -> Installation:
    if wanted.newest:
        return _newest(step, tool, wanted)
    wider = (wanted.widened(parts) for parts in range(2, tool.series - 1, -1))
    for attempt in (wanted, *filter(None, wider)):
        if found := find_installed(step, tool, attempt) or _install(step, tool, attempt):
            if attempt is not wanted:
                step.report(ToolNote.STOOD_IN.format(tool.title, dotted(found.version), wanted.text))
            return found
    raise ToolProblem.NOT_FOUND.reason(tool.title, wanted.text)


def _newest(step: SetupStep, tool: Tool, wanted: VersionRange) -> Installation:
    with contextlib.suppress(Untestable):
        if found := _install(step, tool, wanted):
            return found
    found = _choose(step, tool, ANY)
    step.report(ToolNote.STOOD_IN_FOR_LATEST.format(tool.title, dotted(found.version)))
    return found


def _install(step: SetupStep, tool: Tool, wanted: VersionRange) -> Installation | None:
    if wanted == ANY and tool.default:
        wanted = parse_range(tool.default)
    prefix = install_packages(step, [f"{tool.package} {wanted.conda_spec()}", *tool.extras])
    program = prefix and program_in(prefix, tool.programs)
    found = _identify(step, tool, program) if program else None
    if prefix and not found:
        raise ToolProblem.DOES_NOT_START.reason(tool.title, wanted.text)
    return Installation(found.program, found.version, prefix) if found else None


def _identify(step: SetupStep, tool: Tool, program: Path) -> Installation | None:
    def ask() -> Installation | None:
        # Asked away from the tree, where a commit's own version file would steer a version manager.
        env = {**step.run.env, "PATH": f"{program.parent}{os.pathsep}{step.run.env.get('PATH', '')}"}
        ended = step.run.execute([str(program), *tool.version_args], cwd=step.run.temp, env=env)
        if ended.timed_out:
            raise ToolProblem.LOOKUP_TIMED_OUT.reason(tool.title)
        if ended.code != 0:
            return None
        if tool.parse:
            return tool.parse(program, ended.output)
        version = version_in(ended.output)
        return Installation(program, version) if version else None

    return step.once((tool, program), ask)


def _candidates(step: SetupStep, tool: Tool, wanted: VersionRange) -> Iterator[Path]:
    env = step.run.env
    on_path = [
        Path(found)
        for folder in dict.fromkeys(env.get("PATH", "").split(os.pathsep))
        for name in tool.programs
        if os.path.isabs(folder) and (found := shutil.which(name, path=folder))
    ]
    if wanted == ANY:  # No version was asked for, so the machine's default is the right one.
        yield from on_path
    if tool.tool_cache_name and (cache := env.get("RUNNER_TOOL_CACHE") or env.get("AGENT_TOOLSDIRECTORY")):
        machine = platform.machine().lower()
        pattern = f"{tool.tool_cache_name}/*/{_ARCHITECTURES.get(machine, machine)}"
        yield from _newest_first(tool, wanted, {path: path.parent.name for path in _glob(cache, pattern)})
    yield from on_path
    for pattern in tool.manager_folders:
        variable, _, rest = pattern.partition("/")
        root, pattern = (env.get(variable[1:]), rest) if pattern[0] == "$" else (env.get("HOME"), pattern)
        yield from _newest_first(tool, wanted, {path: path.name for path in _glob(root, pattern)})


def _glob(root: str | None, pattern: str) -> list[Path]:
    try:
        return sorted(Path(root).glob(pattern)) if root else []
    except OSError:
        return []


def _newest_first(tool: Tool, wanted: VersionRange, folders: dict[Path, str]) -> Iterator[Path]:
    """Their programs, without those whose folder's name already rules them out."""
    versions = {folder: version_in(name) or () for folder, name in folders.items()}
    for folder in sorted(versions, key=versions.__getitem__, reverse=True):
        ruled_out = len(versions[folder]) == 3 and not wanted.contains(versions[folder])
        if not ruled_out and (program := program_in(folder, tool.programs)):
            yield program
