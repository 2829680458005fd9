"""All that can be known of a search without running anything: the repository, the ends and the check."""

import contextlib
import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from firstbad.git import history
from firstbad.git.repo import Repo
from firstbad.git.store import Store
from firstbad.packages import AsOf
from firstbad.report.errors import fixes as fix_errors
from firstbad.report.errors import search as errors
from firstbad.report.messages import search as messages
from firstbad.request import CommandCheck, Request
from firstbad.sandbox.command import CommandExecutor
from firstbad.sandbox.interfaces import Executor
from firstbad.sandbox.overlay import Overlay
from firstbad.sandbox.scratch_area import scratch_area
from firstbad.text import decode

MAX_SCRIPT_BYTES = 200_000


@dataclass(frozen=True)
class SearchInputs:
    request: Request
    area: Path
    repo: Repo  # The user's. Read commits from the store, which also has what a shallow clone lacks.
    store: Store
    good: str | None
    bad: str
    executor: Executor
    overlay: Overlay
    notes: tuple[str, ...]

    @property
    def search(self) -> str:
        """Names the search in its journal. Released journals hold this digest, so it may not change."""
        options, check, folder = self.request.options, self.request.check, self.overlay.folder
        what = (
            list(check.words)
            if isinstance(check, CommandCheck)
            else [check.path, check.job, dict(check.matrix), check.step, check.step_occurrence, check.command]
        )
        facts = [
            *(self.good, self.bad, what, options.setup, options.reset, sorted(options.env), options.flaky),
            *(options.metric, options.metric_file, options.wall_time, options.image, options.baseline),
            [[path, hashlib.sha256((folder / path).read_bytes()).hexdigest()] for path in self.overlay.paths],
            *(["find-fix"] if options.find_fix else []),
        ]
        return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()


@contextlib.contextmanager
def read_inputs(request: Request) -> Iterator[SearchInputs]:
    repo = Repo(request.folder).at_root()
    if request.options.find_fix:
        _check_fix_options(request)
    try:
        with scratch_area(request.run_as is not None, request.may_sudo) as area:
            store = Store.of(repo, area / "store")
            notes: tuple[str, ...] = ()
            if request.line:
                store.keep_raw_bytes()
            elif store.shallow and (problem := store.deepen()):
                notes = (messages.still_shallow(problem),)
            good, bad = _ends(request, repo, store)
            today = good if good and request.options.find_fix else bad
            request = _with_workflow_of(request, store, bad, today)
            overlay = Overlay(request.options.overlay, request.folder, store, today, area / "overlay")
            executor = make_executor(request, store, bad)
            yield SearchInputs(request, area, repo, store, good, bad, executor, overlay, notes)
    except OSError as error:
        raise errors.cannot_go_on(error) from None


def with_tools(request: Request, tools: AsOf) -> Request:
    red = replace(request.hints.red, actions={**request.hints.red.actions, **dict(tools.actions)})
    toolchains = {**request.toolchains, **dict(tools.toolchains)}
    return replace(request, toolchains=toolchains, hints=replace(request.hints, red=red))


def make_executor(request: Request, store: Store, bad: str, own_workflows: bool = False) -> Executor:
    check, setup = request.check, request.options.setup
    if isinstance(check, CommandCheck):

        def at_bad(path: str) -> str | None:
            if (size := history.file_size(store, bad, path)) is None:
                return None
            return decode(history.read_file(store, bad, path) or b"") if size <= MAX_SCRIPT_BYTES else ""

        if not request.toolchains:
            return CommandExecutor(check, setup, at_bad)
        from firstbad.replay.toolchains.for_command import CommandWithToolchains

        return CommandWithToolchains(request, at_bad)
    from firstbad.replay.executor import WorkflowExecutor  # Slow to load, and a command has no use for it.

    check = replace(check, own_workflow=check.own_workflow or own_workflows)
    return WorkflowExecutor(replace(request, check=check), store, bad)


def _ends(request: Request, repo: Repo, store: Store) -> tuple[str | None, str]:
    if request.line:
        return request.line[0].sha, request.line[-1].sha

    def resolve(ref: str) -> str:
        return history.find(repo, ref) or history.resolve(store, ref)

    options = request.options
    if options.since:
        history.read_date(store, options.since)
    good = options.good or ("HEAD" if options.find_fix else None)
    return resolve(good) if good else None, resolve(options.bad or "HEAD")


def _check_fix_options(request: Request) -> None:
    options = request.options
    if request.line:
        raise fix_errors.not_in_checkpoints()
    if options.measures or options.image:
        raise fix_errors.not_by_number_or_picture()
    if options.since:
        raise fix_errors.not_by_date()
    if not options.bad:
        raise fix_errors.no_failing_end()


def _with_workflow_of(request: Request, store: Store, bad: str, today: str) -> Request:
    """The failing end of a search for a fix may be older than the workflow."""
    check = request.check
    if today == bad or isinstance(check, CommandCheck) or check.source:
        return request
    is_there = history.file_size(store, bad, check.path) is not None
    return request if is_there else replace(request, check=replace(check, source=today))
