"""What the stand-in for an action is given, and what it gives back."""

import contextlib
import itertools
import os
import re
import shlex
import shutil
import threading
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from firstbad.replay.toolchains.ci_versions import CiVersions
from firstbad.replay.toolchains.version_file import read_versions
from firstbad.replay.toolchains.versions import Version, VersionRange
from firstbad.report.messages.toolchains import ToolNote
from firstbad.report.reasons.toolchains import SetupTask, ToolProblem
from firstbad.sandbox.interfaces import Exit, Run

T = TypeVar("T")
WINDOWS = os.name == "nt"
# Folders of an install: what stands on PATH for missing programs, and a file for each that was called in vain.
PLACEHOLDERS, LACKED = "placeholders", "lacked"


@dataclass(frozen=True)
class Provided:
    path: tuple[str, ...] = ()  # Goes in front of PATH, in this order.
    env: Mapping[str, str] = field(default_factory=dict)
    outputs: Mapping[str, str] = field(default_factory=dict)
    artifacts: Mapping[str, Path] = field(default_factory=dict)

    def then(self, later: "Provided") -> "Provided":
        return Provided(
            later.path + self.path,
            {**self.env, **later.env},
            {**self.outputs, **later.outputs},
            {**self.artifacts, **later.artifacts},
        )

    def over(self, env: Mapping[str, str]) -> dict[str, str]:
        return {**env, **self.env, "PATH": os.pathsep.join(filter(None, (*self.path, env.get("PATH"))))}


@dataclass(frozen=True)
class SharedSetup:
    """What all runs of one search share. Every commit that asks for the same thing gets the same thing."""

    on_runner: bool
    ci: CiVersions = field(default_factory=CiVersions)
    ci_log: str = ""  # The failed step's output in CI.
    notes: dict[str, None] = field(default_factory=dict)
    lacking: dict[str, None] = field(default_factory=dict)  # What a step asked for, and went on without.
    # Of Python and Node: what each step accepted, and the release that it got.
    picked: dict[tuple[str, VersionRange], Version] = field(default_factory=dict)
    made: dict[Hashable, Any] = field(default_factory=dict)
    locks: dict[Hashable, threading.Lock] = field(default_factory=dict)


@dataclass(frozen=True)
class SetupStep:
    shared: SharedSetup
    run: Run
    env: Mapping[str, str]
    workspace: Path
    inputs: Mapping[str, str] = field(default_factory=dict)
    ref: str = ""  # What follows the `@` in `uses`.
    in_container: bool = False  # The job's steps see the scratch area, and none of this machine's programs.
    inherits: bool = False  # The job installs no Python package, and may import this machine's.

    @property
    def major_version(self) -> int | None:
        """Of the action, when its ref says."""
        named = re.fullmatch(r"v([0-9]{1,4})(?:\.[0-9]+)*", self.ref)
        return int(named[1]) if named else None

    def input(self, *names: str) -> str:
        """The first of these inputs that is not empty."""
        return next(filter(None, (self.inputs.get(name, "").strip() for name in names)), "")

    def boolean(self, name: str, default: bool = False) -> bool:
        return (self.input(name) or str(default)).lower() == "true"

    def listed(self, *names: str) -> list[str]:
        return self.input(*names).replace(",", " ").split()

    def arguments(self, *names: str) -> list[str]:
        try:
            return shlex.split(self.input(*names))
        except ValueError as error:
            raise ToolProblem.NOT_ARGUMENTS.reason(self.input(*names)[:60], error) from None

    def versions(self, tool: str, given: str, file_input: str, *usual_files: str) -> list[str]:
        """From the input `given`, the file that `file_input` names, or a usual file; else just "". As written."""
        if self.input(given):
            return [line.strip() for line in self.input(given).splitlines() if line.strip()]
        if name := self.input(file_input):
            if not os.path.exists(self.workspace / name):
                raise ToolProblem.FILE_MISSING.reason(name)
            usual_files = (name,)
        return next(filter(None, (read_versions(self.workspace, name, tool) for name in usual_files)), [""])

    def after(self, provided: Provided) -> "SetupStep":
        return replace(self, env=provided.over(self.env))

    def with_inputs(self, inputs: Mapping[str, str]) -> "SetupStep":
        return replace(self, inputs=inputs, ref="")

    def which(self, program: str) -> str | None:
        found = shutil.which(program, path=self.env.get("PATH", ""))
        return None if found and Path(found).is_relative_to(self.run.state / PLACEHOLDERS) else found

    def execute(self, *argv: str | Path, cwd: Path | None = None) -> Exit:
        words = [str(word) for word in argv]
        env = dict(self.env)
        if self.in_container:  # It runs out here, where the image's PATH may find nothing.
            env["PATH"] = os.pathsep.join((env.get("PATH", ""), self.run.env.get("PATH", "")))
        program = shutil.which(words[0], path=env.get("PATH")) or words[0]
        return self.run.execute([program, *words[1:]], cwd=cwd or self.run.temp, env=env)

    def check(self, task: SetupTask, subject: str, *argv: str | Path, cwd: Path | None = None) -> str:
        """The output of a program that must succeed. `task` and `subject` word its failure."""
        ended = self.execute(*argv, cwd=cwd)
        if ended.code != 0:
            raise task.failed(subject, ended.code, ended.output)
        return ended.output

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        """The search's first caller makes it while the others wait. A failure is not remembered."""
        with self.shared.locks.setdefault(key, threading.Lock()):
            if key not in self.shared.made:
                self.shared.made[key] = make()
            made: T = self.shared.made[key]
            return made

    def private_folder(self, name: str, parent: Path | None = None) -> Path:
        """A new folder that tested code may write to, kept for one install."""
        # Not a random name: an error that quotes it must read the same in every run.
        for number in itertools.count(1):
            with contextlib.suppress(FileExistsError):
                (made := (parent or self.run.state) / f"{name}-{number}").mkdir()
                break
        made.chmod(0o755)
        self.run.share(made)
        return made

    def shared_folder(self, name: str) -> Path:
        """The same, kept for the search."""
        return self.private_folder(name, self.run.cache)

    def report(self, note: str) -> None:
        """Say in the log and in the report how the replay differs from the job."""
        self.run.note(note)
        self.shared.notes[note] = None

    def go_without(self, what: str, note: str = "") -> None:
        """The test may not need it. If the ends then show no flip, the answer gives this as the cause."""
        self.shared.lacking[what] = None
        self.report(note or ToolNote.WENT_WITHOUT.format(what))
