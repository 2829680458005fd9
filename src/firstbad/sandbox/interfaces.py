"""What an executor (how to run a commit) and a judge (how to read the run) are given, and must provide."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from firstbad.errors import Unsupported
from firstbad.model import Failure, Verdict


@dataclass(frozen=True)
class Exit:
    code: int | None  # None after a timeout. Death by signal N is 128 + N.
    output: str = ""  # Both streams; head and tail when it is long. It may hold the values of `--env`.
    seconds: float = 0.0
    step: str | None = None  # A replay names the step that ended the run.
    cut: bool = False  # The middle of `output` was left out.

    @property
    def timed_out(self) -> bool:
        return self.code is None


class RunAgain(Exception):
    """The run lacked a program that later runs will have. It counts for nothing, and starts anew."""


class Run(Protocol):
    """One run of one commit. Its processes are killed when it ends."""

    sha: str
    tree: Path  # The scratch tree. Its parent folder is private, and may serve as a workspace.
    scratch: bool  # False in the predicate, where `tree` is the user's checkout and nothing in it is ours.
    state: Path  # Empty before `install`, and kept for as long as that install is reused.
    temp: Path  # Empty at the start of every run.
    cache: Path  # Shared by all runs of the search: downloads and toolchains, never verdicts.
    env: dict[str, str]  # The variables to start from: no token, and no path into the user's checkout.
    user: int | None  # Tested code runs as this id, so `share` what it must write to.
    failure: Failure  # Empty until the bad end has run.
    leave_out: tuple[str, ...]  # Those of `Executor.earlier_checks` that are not to run.

    def execute(
        self,
        argv: Sequence[str],
        *,
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
        timeout: float | None = None,
    ) -> Exit:
        """Run a program to its end, into the log. `env` replaces `self.env`. A missing program is 127."""

    def note(self, text: str) -> None:
        """Write a line of our own to the log."""

    def share(self, path: Path) -> None:
        """Give a file or folder that we made to the user that runs tested code."""

    def defer(self, action: Callable[[], None]) -> None:
        """Call this when the run ends, however it ends."""


@dataclass(frozen=True)
class Launch:
    """The test step, about to start."""

    script: str  # POSIX shell text; empty when the step is written in anything else.
    env: Mapping[str, str]
    cwd: Path


class Judge(Protocol):
    def prepare(self, run: Run, launch: Launch) -> Launch:
        """Change the test step before it starts: narrow it, or ask the runner for more detail."""

    def judge(self, run: Run, ended: Exit) -> Verdict:
        """Read the finished run. One judge serves several threads: keep what a run needs in `run.temp`."""


@dataclass(frozen=True)
class Install:
    """What `Executor.install` hands to `Executor.test`, perhaps for several runs and other commits."""

    reusable: bool = True  # False when it cannot outlive the run, as with rows in a fresh service.
    steps_left_out: tuple[str, ...] | None = None  # None when no step that can be left out is part of it.
    memo: Any = field(default=None, compare=False)  # The executor's own; `test` must not change it.


class Executor(Protocol):
    """Its methods raise `Untestable` for one commit, and `Unsupported` when no commit can work."""

    @property
    def command(self) -> str:
        """The test command, for people."""

    @property
    def setup_text(self) -> str:
        """The shell text that `install` runs; empty when there is nothing to install."""

    @property
    def install_inputs(self) -> Sequence[str]:
        """Files besides the usual dependency files whose change needs a new install."""

    @property
    def files(self) -> Sequence[str]:
        """The repository's files that the executor itself was read from."""

    @property
    def max_jobs(self) -> int | None:
        """1 when runs cannot overlap, as with a service on a fixed port."""

    @property
    def installs_apart(self) -> bool:
        """False when two installs at once are known to disturb each other, or cannot be kept for later."""

    def earlier_checks(self, failure: Failure) -> tuple[str, ...]:
        """The steps before the test that it can probably do without, such as a linter."""

    def action_commits(self) -> Mapping[str, str]:
        """The commit of each `owner/name@ref` of another repository that the check runs."""

    def toolchain_in_place_of(self, name: str, older: str) -> str:
        """The release of `python` or `node` that runs have had. Empty if the check could not have had `older`."""

    def extras(self, sha: str) -> frozenset[str]:
        """Which of `submodules` and `lfs` this commit's tree is to have."""

    def notes(self, proved: bool) -> Sequence[str]:
        """What a reader should know, such as steps passed over. `proved`: the ends showed the flip."""

    def refusal(self) -> Unsupported | None:
        """Asked when the ends show no flip: the `Unsupported` to answer, if what was left out may be why."""

    def lacks(self, code: Callable[[], str]) -> Unsupported | None:
        """The `Unsupported` to answer if this code names something that CI gives the check, and we do not."""

    def plan(self) -> Sequence[str]:
        """The lines of a dry run."""

    def script(self, judge: str = "") -> str:
        """Shell text for the predicate, run at the root of a checkout. 125 when the test cannot start.

        `judge` is shell words that start the test, with the arguments that `predicate/one_run.py` describes.
        """

    def install(self, run: Run) -> Install: ...

    def test(self, run: Run, install: Install, prepare: Callable[[Launch], Launch]) -> Exit: ...
