"""What the stand-in for an action is given, and what it gives back."""

import os
import shutil
import tempfile
import threading
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from firstbad.errors import Untestable
from firstbad.replay.toolchains.version_file import read_versions
from firstbad.replay.toolchains.versions import Wanted, parse_range
from firstbad.sandbox.interfaces import Exit, Run

T = TypeVar("T")
WINDOWS = os.name == "nt"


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


class Search:
    """What all runs of one search share. Every commit that asks for the same thing gets the same thing."""

    def __init__(self, on_runner: bool) -> None:
        self.on_runner = on_runner
        self.notes: dict[str, None] = {}
        self._made: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        """The first caller makes it while the others wait. A failure is not remembered."""
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._made:
                self._made[key] = make()
            made: T = self._made[key]
            return made


@dataclass(frozen=True)
class Step:
    search: Search
    run: Run
    env: Mapping[str, str]
    workspace: Path
    inputs: Mapping[str, str] = field(default_factory=dict)
    ref: str = ""  # What follows the `@` in `uses`.
    in_container: bool = False  # The job's steps see the scratch area, and none of this machine's programs.
    inherits: bool = False  # The job installs no Python package, and may import this machine's.

    def input(self, *names: str) -> str:
        """The first of these inputs that is not empty."""
        return next(filter(None, (self.inputs.get(name, "").strip() for name in names)), "")

    def switch(self, name: str, default: bool = False) -> bool:
        return (self.input(name).lower() or str(default).lower()) == "true"

    def after(self, provided: Provided) -> "Step":
        return replace(self, env=provided.over(self.env))

    def asking(self, inputs: Mapping[str, str]) -> "Step":
        return replace(self, inputs=inputs, ref="")

    def which(self, program: str) -> str | None:
        return shutil.which(program, path=self.env.get("PATH", ""))

    def versions(self, tool: str, given: str, file_input: str, *usual_files: str) -> list[str]:
        """From the input `given`, or the file that `file_input` names, or a usual file. Main one first."""
        if self.input(given):
            return [line.strip() for line in reversed(self.input(given).splitlines()) if line.strip()]
        if name := self.input(file_input):
            if not os.path.exists(self.workspace / name):
                raise Untestable(f"the version file `{name}` does not exist at this commit")
            usual_files = (name,)
        return next(filter(None, (read_versions(self.workspace, name, tool) for name in usual_files)), [])

    def execute(self, *argv: str | Path, cwd: Path | None = None) -> Exit:
        words = [str(word) for word in argv]
        env = dict(self.env)
        if self.in_container:  # It runs out here, where the image's PATH may find nothing.
            env["PATH"] = os.pathsep.join((env.get("PATH", ""), self.run.env.get("PATH", "")))
        program = shutil.which(words[0], path=env.get("PATH")) or words[0]
        return self.run.execute([program, *words[1:]], cwd=cwd or self.run.temp, env=env)

    def must(self, doing: str, *argv: str | Path, cwd: Path | None = None) -> str:
        ended = self.execute(*argv, cwd=cwd)
        if ended.code != 0:
            raise Untestable(f"{doing} failed: {last_words(ended)}")
        return ended.output

    def folder(self, parent: Path, name: str) -> Path:
        """A new folder that tested code may write to."""
        made = Path(tempfile.mkdtemp(prefix=f"{name}-", dir=parent))
        made.chmod(0o755)
        self.run.share(made)
        return made

    def tell(self, sentence: str) -> None:
        """Say in the log and in the report how the replay differs from the job."""
        self.run.note(sentence)
        self.search.notes[sentence] = None


def wanted_range(tool: str, text: str) -> Wanted:
    try:
        return parse_range(text)
    except ValueError:
        raise Untestable(f"{text[:60]!r} is not a version of {tool} that firstbad can provide") from None


def last_words(ended: Exit) -> str:
    lines: Sequence[str] = ended.output.strip().splitlines() or [f"exit code {ended.code}"]
    return "it ran out of time" if ended.timed_out else lines[-1].strip()[:200]
