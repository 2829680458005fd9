"""Finds a version of a tool: in the runner's tool cache, on PATH, with a version manager, on conda-forge."""

import os
import platform
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from firstbad.errors import Untestable
from firstbad.replay.toolchains import conda_worker
from firstbad.replay.toolchains.setup_step import Step, last_words
from firstbad.replay.toolchains.versions import ANY, Version, Wanted, dotted, parse_range, version_in

_ARCHITECTURES = {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64"}
_PROGRAM_FOLDERS = ("bin", "", "Library/bin", "Contents/Home/bin")


@dataclass(frozen=True)
class Found:
    program: Path
    version: Version
    prefix: Path | None = None  # Set when we installed it.


@dataclass(frozen=True)
class Tool:
    title: str
    programs: tuple[str, ...]
    package: str  # On conda-forge.
    question: tuple[str, ...] = ("--version",)
    read: Callable[[Path, str], Found | None] | None = None  # For answers that also say where it lives.
    cached_as: str = ""  # A pattern for its folder in the runner's tool cache.
    managed: tuple[str, ...] = ()  # Patterns under HOME for the folders of version managers.
    series: int = 2  # How many numbers name a release series, within which another release may stand in.
    extras: tuple[str, ...] = ()
    usual: str = ""  # The version to install when none is asked for, if hosted runners lag behind the newest.


def find(step: Step, tool: Tool, wanted: Wanted = ANY) -> Found:
    found = step.search.once((tool, wanted, step.in_container), lambda: _choose(step, tool, wanted))
    step.run.note(f"{tool.title} {dotted(found.version)}: {found.program}")
    return found


def find_here(step: Step, tool: Tool, wanted: Wanted = ANY) -> Found | None:
    """A matching version that this machine already has."""
    if step.in_container:
        return None
    for program in _candidates(step, tool, wanted):
        found = _identify(step, tool, program)
        if found and wanted.admits(found.version):
            return found
    return None


def install_packages(step: Step, specs: Sequence[str]) -> Path | None:
    """The folder with these conda-forge packages, installed once; None when there are no such versions."""

    def install() -> Path | None:
        downloads = step.search.once("conda", lambda: step.folder(step.run.cache, "conda"))
        prefix = step.folder(step.run.cache, specs[0].split()[0])
        argv = [sys.executable, "-P", conda_worker.__file__, str(downloads), str(prefix), *specs]
        step.run.note(f"Installing {', '.join(specs)} from conda-forge")
        ended = step.run.execute(argv, cwd=step.run.temp)
        if ended.code not in (0, conda_worker.NO_SUCH_VERSION):
            raise Untestable(f"`{specs[0]}` could not be installed from conda-forge: {last_words(ended)}")
        return prefix if ended.code == 0 else None

    return step.search.once(("conda", *specs), install)


def program_in(folder: Path, names: Sequence[str]) -> Path | None:
    path = os.pathsep.join(str(folder / inner) for inner in _PROGRAM_FOLDERS)
    return next((Path(found) for name in names if (found := shutil.which(name, path=path))), None)


def _choose(step: Step, tool: Tool, wanted: Wanted) -> Found:
    if wanted.newest:
        return _newest(step, tool, wanted)
    wider = (wanted.widened(parts) for parts in range(2, tool.series - 1, -1))
    for attempt in (wanted, *filter(None, wider)):
        if found := find_here(step, tool, attempt) or _install(step, tool, attempt):
            if attempt is not wanted:
                step.tell(f"{tool.title} {dotted(found.version)} stood in for {wanted.text}.")
            return found
    raise Untestable(
        f"{tool.title} {wanted.text} is neither on this machine nor on conda-forge; "
        "put it on PATH, or set it up in a step before the host action"
    )


def _newest(step: Step, tool: Tool, wanted: Wanted) -> Found:
    try:
        found = _install(step, tool, wanted)
    except Untestable:
        found = None
    if found is None:
        found = _choose(step, tool, ANY)
        step.tell(f"{tool.title} {dotted(found.version)} stood in for the latest release.")
    return found


def _install(step: Step, tool: Tool, wanted: Wanted) -> Found | None:
    if wanted == ANY and tool.usual:
        wanted = parse_range(tool.usual)
    prefix = install_packages(step, [f"{tool.package} {wanted.spelled()}", *tool.extras])
    program = prefix and program_in(prefix, tool.programs)
    found = _identify(step, tool, program) if program else None
    if prefix and not found:
        raise Untestable(f"{tool.title} {wanted.text} from conda-forge does not start on this machine")
    return Found(found.program, found.version, prefix) if found else None


def _identify(step: Step, tool: Tool, program: Path) -> Found | None:
    def ask() -> Found | None:
        # Asked away from the tree, where a commit's own version file would steer a version manager.
        env = {**step.run.env, "PATH": f"{program.parent}{os.pathsep}{step.run.env.get('PATH', '')}"}
        ended = step.run.execute([str(program), *tool.question], cwd=step.run.temp, env=env)
        if ended.timed_out:
            raise Untestable(f"time ran out while looking for {tool.title}")
        if ended.code != 0:
            return None
        if tool.read:
            return tool.read(program, ended.output)
        version = version_in(ended.output)
        return Found(program, version) if version else None

    return step.search.once((tool, program), ask)


def _candidates(step: Step, tool: Tool, wanted: Wanted) -> Iterator[Path]:
    env = step.run.env
    on_path = [
        Path(found)
        for folder in dict.fromkeys(env.get("PATH", "").split(os.pathsep))
        for name in tool.programs
        if os.path.isabs(folder) and (found := shutil.which(name, path=folder))
    ]
    if wanted == ANY:  # No version was asked for, so the machine's default is the right one.
        yield from on_path
    if tool.cached_as and (cache := env.get("RUNNER_TOOL_CACHE") or env.get("AGENT_TOOLSDIRECTORY")):
        machine = platform.machine().lower()
        pattern = f"{tool.cached_as}/*/{_ARCHITECTURES.get(machine, machine)}"
        yield from _newest_first(tool, wanted, {path: path.parent.name for path in _glob(cache, pattern)})
    yield from on_path
    for pattern in tool.managed:
        variable, _, rest = pattern.partition("/")
        root, pattern = (env.get(variable[1:]), rest) if pattern[0] == "$" else (env.get("HOME"), pattern)
        yield from _newest_first(tool, wanted, {path: path.name for path in _glob(root, pattern)})


def _glob(root: str | None, pattern: str) -> list[Path]:
    try:
        return sorted(Path(root).glob(pattern)) if root else []
    except OSError:
        return []


def _newest_first(tool: Tool, wanted: Wanted, folders: dict[Path, str]) -> Iterator[Path]:
    """Their programs, without those whose folder's name already rules them out."""
    versions = {folder: version_in(name) or () for folder, name in folders.items()}
    for folder in sorted(versions, key=versions.__getitem__, reverse=True):
        ruled_out = len(versions[folder]) == 3 and not wanted.admits(versions[folder])
        if not ruled_out and (program := program_in(folder, tool.programs)):
            yield program
