"""Finds a version of a tool: in the runner's tool cache, on PATH, with a version manager, on conda-forge."""

import contextlib
import os
import platform
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from firstbad.errors import Untestable
from firstbad.replay.toolchains import conda_worker
from firstbad.replay.toolchains.ci_versions import USUAL_IMAGE, ExactRelease, image_series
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
from firstbad.report.reasons.toolchains import SetupTask, ToolProblem, Unobtainable

_ARCHITECTURES = {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64"}
_PROGRAM_FOLDERS = ("bin", "", "Library/bin", "Contents/Home/bin", "lib/dotnet")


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
    log_name: str = ""  # Its name in `JobVersions.toolchains`.
    takes_newest: bool = False  # A range such as `3.x` means its newest match, and not any.


def parse_identity(kind: str, _: Path, output: str) -> Installation | None:
    """For a program that we ask to print `kind|version|its real path`."""
    said = re.search(rf"(?m)^{kind}\|(.+)\|(.+?)\s*$", output)
    return Installation(Path(said[2]), version_in(said[1]) or ()) if said else None


def find(step: SetupStep, tool: Tool, wanted: VersionRange = ANY) -> Installation:
    found = step.once((tool, wanted, step.in_container), lambda: _choose(step, tool, wanted))
    step.run.note(f"{tool.title} {dotted(found.version)}: {found.program}")
    return found


def find_or_nearest(step: SetupStep, tool: Tool, wanted: VersionRange) -> Installation:
    """For a language of which few series can be had here. The next newer one stands in for the others.

    On someone's own machine that takes CI's log, which shows whether the failure is still the same.
    """
    try:
        return find(step, tool, wanted)
    except Unobtainable:
        start = max((limit for sign, limit in wanted.choices[-1] if sign == ">="), default=())
        if not start or not (step.shared.ci_log or step.shared.on_runner):
            raise
        *major, last = (*start, 0)[: tool.series]
        for text in (dotted((*major, last + 1)), f">={dotted(start)}"):
            if found := _obtain(step, tool, parse_range(text)):
                note = ToolNote.STOOD_IN.format(tool.title, dotted(found.version), wanted.text)
                step.go_without(f"{tool.title} {wanted.text}", note)
                return found
        raise


def find_any(step: SetupStep, tool: Tool) -> Installation:
    """For our own use, or until a step sets up the job's: whichever is at hand."""
    return find_installed(step, tool) or find(step, tool)


def release_in_ci(step: SetupStep, tool: Tool, wanted: VersionRange = ANY) -> ExactRelease | None:
    return step.shared.ci.release(tool.log_name, wanted, tool.series)


def differs_from_ci(step: SetupStep, tool: Tool) -> bool:
    """Whether this machine's default is known not to be the version that CI had with no set-up step."""
    release = release_in_ci(step, tool)
    in_ci = release.first_numbers() if release else step.shared.ci.preinstalled(tool.log_name)
    return bool(in_ci and not ((own := find_installed(step, tool)) and in_ci.contains(own.version)))


def find_installed(step: SetupStep, tool: Tool, wanted: VersionRange = ANY) -> Installation | None:
    """A matching version that this machine already has."""
    if step.in_container:
        return None
    return next(_matching(step, tool, wanted, _candidates(step, tool, wanted)), None)


def install_packages(step: SetupStep, specs: Sequence[str]) -> Path | None:
    """The folder with these conda-forge packages, installed once; None when there are no such versions."""
    name = specs[0].split()[0]
    return step.once(("conda", *specs), lambda: install_into(step, step.shared_folder(name), specs))


def install_into(step: SetupStep, prefix: Path, specs: Sequence[str]) -> Path | None:
    downloads = step.once("conda", lambda: step.shared_folder("conda"))
    argv = [sys.executable, "-P", conda_worker.__file__, str(downloads), str(prefix), *specs]
    step.run.note(ToolNote.INSTALLING.format(", ".join(specs)))
    ended = step.run.execute(argv, cwd=step.run.temp)
    if ended.code not in (0, conda_worker.NO_SUCH_VERSION):
        raise SetupTask.INSTALL_FROM_CONDA.failed(specs[0], ended.code, ended.output)
    return prefix if ended.code == 0 else None


def program_in(folder: Path, names: Sequence[str]) -> Path | None:
    path = os.pathsep.join(str(folder / inner) for inner in _PROGRAM_FOLDERS)
    return next((Path(found) for name in names if (found := shutil.which(name, path=path))), None)


def _choose(step: SetupStep, tool: Tool, wanted: VersionRange) -> Installation:
    if release := release_in_ci(step, tool, wanted):
        return _as_in_ci(step, tool, release)
    if wanted == ANY:
        return _as_on_runner(step, tool)
    if wanted.newest or (tool.takes_newest and wanted.spans_series(tool.series)):
        return _newest(step, tool, wanted)
    wider = (wanted.widened(parts) for parts in range(2, tool.series - 1, -1))
    for attempt in (wanted, *filter(None, wider)):
        if found := find_installed(step, tool, attempt) or _install(step, tool, attempt):
            if attempt is not wanted:
                step.report(ToolNote.STOOD_IN.format(tool.title, dotted(found.version), wanted.text))
            return found
    raise ToolProblem.NOT_FOUND.unobtainable(tool.title, wanted.text)


def _as_in_ci(step: SetupStep, tool: Tool, release: ExactRelease) -> Installation:
    found = _obtain(step, tool, release.first_numbers())
    if found and not (release.is_prerelease and found.prefix):  # conda-forge has final releases only.
        if not release.required:
            step.report(ToolNote.AS_IN_CI.format(tool.title, dotted(found.version)))
        return found
    if release.required:
        raise ToolProblem.NOT_FOUND.reason(tool.title, release.text)
    if found := _obtain(step, tool, release.first_numbers(tool.series)):
        step.report(ToolNote.NOT_AS_IN_CI.format(tool.title, dotted(found.version), release.text))
        return found
    raise ToolProblem.NOT_AS_IN_CI.unobtainable(tool.title, release.text)


def _as_on_runner(step: SetupStep, tool: Tool) -> Installation:
    """No version was asked for."""
    ci, own = step.shared.ci, find_installed(step, tool)
    series = ci.preinstalled(tool.log_name)
    if series and not (own and series.contains(own.version)):
        found = _obtain(step, tool, series)
        if used := found or own:
            note = ToolNote.AS_ON_RUNNER if found else ToolNote.NOT_AS_ON_RUNNER
            step.report(note.format(tool.title, dotted(used.version), ci.image, series.text))
            return used
    if found := own or _install(step, tool, image_series(USUAL_IMAGE, tool.log_name) or ANY):
        return found
    raise ToolProblem.NOT_FOUND.unobtainable(tool.title, ANY.text)


def _newest(step: SetupStep, tool: Tool, wanted: VersionRange) -> Installation:
    """For a range, the set-up actions look no further than the runner's tool cache."""
    found = None
    if not (wanted.newest or step.in_container):
        found = next(_matching(step, tool, wanted, _in_tool_cache(step, tool, wanted)), None)
    with contextlib.suppress(Untestable):
        found = found or _install(step, tool, wanted)
    if not found:
        here = () if step.in_container else _matching(step, tool, wanted, _candidates(step, tool, wanted))
        found = max(here, key=lambda each: each.version, default=None) or _install(step, tool, wanted)
        if found and wanted.newest:
            step.report(ToolNote.STOOD_IN_FOR_LATEST.format(tool.title, dotted(found.version)))
    if not found:
        raise ToolProblem.NOT_FOUND.unobtainable(tool.title, wanted.text)
    if not wanted.newest:
        step.report(ToolNote.NEWEST_MATCH.format(tool.title, dotted(found.version), wanted.text))
    return found


def _obtain(step: SetupStep, tool: Tool, wanted: VersionRange) -> Installation | None:
    """For a version that has a fallback, a download that fails is no error."""
    if found := find_installed(step, tool, wanted):
        return found
    with contextlib.suppress(Untestable):
        return _install(step, tool, wanted)
    return None


def _install(step: SetupStep, tool: Tool, wanted: VersionRange) -> Installation | None:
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
    yield from _in_tool_cache(step, tool, wanted)
    yield from on_path
    for pattern in tool.manager_folders:
        variable, _, rest = pattern.partition("/")
        root, pattern = (env.get(variable[1:]), rest) if pattern[0] == "$" else (env.get("HOME"), pattern)
        yield from _newest_first(tool, wanted, {path: path.name for path in _glob(root, pattern)})


def _in_tool_cache(step: SetupStep, tool: Tool, wanted: VersionRange) -> Iterator[Path]:
    env = step.run.env
    if tool.tool_cache_name and (cache := env.get("RUNNER_TOOL_CACHE") or env.get("AGENT_TOOLSDIRECTORY")):
        machine = platform.machine().lower()
        pattern = f"{tool.tool_cache_name}/*/{_ARCHITECTURES.get(machine, machine)}"
        yield from _newest_first(tool, wanted, {path: path.parent.name for path in _glob(cache, pattern)})


def _matching(
    step: SetupStep, tool: Tool, wanted: VersionRange, programs: Iterable[Path]
) -> Iterator[Installation]:
    installed = (_identify(step, tool, program) for program in programs)
    return (found for found in installed if found and wanted.contains(found.version))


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
