"""All that one event calls for. The plan phase hands it to the others as one line of text.

It travels as a job output, which tested code cannot change, as it could an artifact.
"""

import base64
import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from firstbad.action.marker import CheckName, Record, dump, load
from firstbad.github.types import Place
from firstbad.report.errors import action as errors
from firstbad.report.messages.action_posts import Notice
from firstbad.request import CommandCheck, Hints, Options, Request, WorkflowCheck

PREFIX = "v1."
LONGEST = 30_000  # Windows limits a variable to 32,767 characters.
_LARGEST_UNPACKED = 32 * 1024 * 1024


@dataclass(frozen=True)
class PlannedSearch:
    bad: str
    good: str = ""  # Empty: search back for one.
    # With no workflow, the `command` input is the whole check.
    check: CheckName = field(default_factory=CheckName)
    github: Mapping[str, str] = field(default_factory=dict)  # The red run's `github` context.
    hints: Hints = field(default_factory=Hints)
    notes: tuple[str, ...] = ()
    run: int = 0
    flaky: bool = False
    fork: bool = False
    pull: int = 0  # The pull request whose commits these are.
    base: str = ""  # The tip of the branch that it would be merged into.
    source: str = ""  # The commit whose workflow is replayed, if not the bad one.
    source_base: str = ""  # The same, or the commit that the bad one is merged into to make it.
    timeout: float | None = None  # When CI stopped the job, where the workflow does not say.
    fix: bool = False  # Look for the commit that mended the check. Then `bad` is the older end.

    @property
    def ends(self) -> tuple[str, str]:
        """The older, which may be empty, and the newer."""
        return (self.bad, self.good) if self.fix else (self.good, self.bad)

    def request(
        self, folder: Path, options: Options, command: str, matrix: Mapping[str, str] | None = None
    ) -> Request:
        name = self.check
        check: CommandCheck | WorkflowCheck = CommandCheck((command,))
        if name.workflow:
            check = WorkflowCheck(
                name.workflow,
                job=name.job or None,
                matrix=matrix or {},
                step=name.step or None,
                step_occurrence=name.occurrence,
                command=command or None,
                github=self.github,
                source=self.source or None,
            )
        options = replace(
            options,
            bad=self.bad,
            good=self.good or None,
            since=None if self.good else options.since,
            flaky=options.flaky or self.flaky,
            find_fix=options.find_fix or self.fix,
            timeout=options.timeout or self.timeout,
            env={} if self.fork else options.env,
        )
        return Request(folder, check, options, self.hints, self.notes)


@dataclass(frozen=True)
class Thread:
    """The issue or pull request where someone waits for the answer."""

    number: int
    is_pull: bool
    comment: int = 0  # The `/bisect` that asked.
    label: str = ""  # The label that asked.


@dataclass(frozen=True)
class Revision:
    """A change to an earlier post of ours."""

    place: Place
    change: Literal["again", "fixed", "baseline"]
    sha: str
    key: str = ""  # Which check, of the several in a release's issue.


@dataclass(frozen=True)
class Plan:
    reason: str = ""  # Why nothing is searched.
    search: PlannedSearch | None = None
    record: Record | None = None  # Of the post to be written.
    thread: Thread | None = None  # None: the culprit's pull request, or else an issue of our own.
    earlier: Place | None = None  # Our post that this search's answer replaces.
    reply: Notice | None = None
    revisions: tuple[Revision, ...] = ()
    only_if_bad: bool = False  # Nothing has failed yet, so a passing check is no news.
    fixed_if_good: tuple[Place, ...] = ()  # Our posts that a passing check would settle.
    planned_in: str = ""  # The job.

    @property
    def empty(self) -> bool:
        return not (self.search or self.reply or self.revisions or self.record)

    def encode(self) -> str:
        """The log is a hint, so it loses its start until the plan fits."""
        packed = zlib.compress(json.dumps(dump(self)).encode(), 9)
        text = PREFIX + base64.b64encode(packed).decode()
        if len(text) <= LONGEST or not self.search or not self.search.hints.log:
            return text
        log = self.search.hints.log
        kept = log[len(log) - int(len(log) * 0.9 * LONGEST / len(text)) :].partition("\n")[2]
        return replace(self, search=replace(self.search, hints=replace(self.search.hints, log=kept))).encode()

    @classmethod
    def decode(cls, text: str) -> "Plan":
        if not text.startswith(PREFIX):
            raise errors.not_a_plan()
        try:
            packed = base64.b64decode(text.removeprefix(PREFIX))
            return load(cls, zlib.decompressobj().decompress(packed, _LARGEST_UNPACKED))
        except (ValueError, RecursionError, zlib.error):
            raise errors.damaged_plan() from None
