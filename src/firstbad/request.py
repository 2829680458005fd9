"""What to search for. The command line and the action both end in one `Request`."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from firstbad.model import Commit, Outcome


@dataclass(frozen=True)
class CommandCheck:
    words: tuple[str, ...]  # One word is a shell line; several are an argument vector.

    @property
    def line(self) -> str:
        return self.words[0] if len(self.words) == 1 else shlex.join(self.words)


@dataclass(frozen=True)
class WorkflowCheck:
    """Replay a job. With `command`, that line takes the place of the job's test step."""

    path: str  # From the repository's root, with forward slashes.
    job: str | None = None  # A YAML key, or a name as the API shows it.
    matrix: Mapping[str, str] = field(default_factory=dict)
    step: str | None = None  # An id, or a name as the API shows it.
    step_occurrence: int = 0  # Which one, among the job's steps of that name.
    command: str | None = None
    github: Mapping[str, Any] = field(default_factory=dict)  # What is known of the run's `github` context.
    source: str | None = None  # The commit whose workflow file is replayed; the bad commit by default.
    own_workflow: bool = False  # Replay each commit's own copy of the file instead.


@dataclass(frozen=True)
class JobVersions:
    """What one job of CI ran with, as far as its log says."""

    toolchains: Mapping[str, str] = field(default_factory=dict)  # By name: `python`, `node`, `go` and so on.
    actions: Mapping[str, str] = field(default_factory=dict)  # The commit of each `owner/name@ref`.
    packages: Mapping[str, str] = field(default_factory=dict, kw_only=True)  # The last version of each.
    runner: str = ""  # The image's name and version.
    started: float = 0.0  # When the run began, as a Unix time.
    # What earlier set-up steps of the job gave, where there are several for one toolchain.
    earlier_toolchains: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    by_number: tuple[str, ...] = ()  # The versions that a step asked for as `3.12`, and not as `3.x`.


@dataclass(frozen=True)
class Hints:
    """What CI has seen. Hints steer a search and prove nothing."""

    log: str = ""  # The failed step's output.
    tests: tuple[str, ...] = ()  # Hunt these tests and no others.
    ci_failed: bool = False  # CI failed at the bad commit.
    verdicts: Mapping[str, Outcome] = field(default_factory=dict)
    red: JobVersions = field(default_factory=JobVersions)
    green: JobVersions = field(default_factory=JobVersions)  # Of the same job in the last green run.


@dataclass(frozen=True)
class Options:
    """The options of `run`, which are also the action's inputs."""

    good: str | None = None
    bad: str | None = None
    since: str | None = None
    setup: str | None = None
    overlay: tuple[str, ...] = ()
    confirm: int = 3
    repeat: int = 3
    env: Mapping[str, str] = field(default_factory=dict)
    reset: str | None = None
    jobs: int = 1
    timeout: float | None = None
    budget: float | None = None
    max_runs: int | None = None
    resume: bool = False
    flaky: bool = False
    confidence: float = 0.99
    metric: str | None = None
    metric_file: str | None = None
    wall_time: bool = False
    threshold: float | None = None
    higher_is_better: bool = False
    image: str | None = None
    baseline: str | None = None
    no_explain: bool = False
    allow_sudo: bool = False
    dry_run: bool = False
    out: str | None = None
    skip_step: tuple[str, ...] = ()
    as_of: str | None = None
    find_fix: bool = False
    one_at_a_time: bool = False  # `jobs` was given as 1, so not even installs overlap.

    @property
    def measures(self) -> bool:
        return bool(self.metric or self.metric_file or self.wall_time)


@dataclass(frozen=True)
class Request:
    folder: Path  # Anywhere inside the repository.
    check: CommandCheck | WorkflowCheck
    options: Options = field(default_factory=Options)
    hints: Hints = field(default_factory=Hints)
    notes: tuple[str, ...] = ()  # Sentences for the report, such as how the good end was chosen.
    secrets: tuple[str, ...] = ()  # Redacted from logs and reports, like the values of `options.env`.
    line: tuple[Commit, ...] = ()  # Search these, oldest first, in place of the commit graph.
    run_as: int | None = None  # The user and group id of tested code, when we are root in the container.
    on_runner: bool = False  # A CI machine, which is thrown away afterwards; not someone's laptop.
    # Releases for a replayed job to use in place of the red log's, named as in `JobVersions.toolchains`.
    # Each serves the steps that accept it. No other stands in: without it, a commit is untestable.
    toolchains: Mapping[str, str] = field(default_factory=dict)
    registry_token: str = field(default="", repr=False)  # The job's, for GitHub's container registry.
    # When the command began, as a Unix time. The budget and `Result.seconds` count from it, or else from the call.
    started: float | None = field(default=None, compare=False)

    @property
    def may_sudo(self) -> bool:
        """Whether tested code may act as root, as on a runner."""
        return self.run_as is None and (self.on_runner or self.options.allow_sudo)
