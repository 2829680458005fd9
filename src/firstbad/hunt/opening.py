"""From a request to a session: the repository, the two ends, the executor and the output folder."""

import contextlib
import hashlib
import json
import os
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from firstbad.errors import FirstbadError, Unsupported, Untestable
from firstbad.folders import hold
from firstbad.git import history
from firstbad.git.repo import Repo
from firstbad.git.store import Store
from firstbad.hunt.dispatch import Dispatcher
from firstbad.hunt.progress import Listener
from firstbad.hunt.session import Session
from firstbad.model import counted
from firstbad.request import CommandCheck, Request
from firstbad.sandbox import journal
from firstbad.sandbox.command import CommandExecutor
from firstbad.sandbox.interfaces import Executor
from firstbad.sandbox.overlay import Overlay
from firstbad.sandbox.runner import Runner
from firstbad.sandbox.scratch_area import scratch_area


@dataclass(frozen=True)
class Ground:
    """All that can be known without running anything."""

    area: Path
    repo: Repo
    store: Store
    good: str | None
    bad: str
    executor: Executor
    overlay: Overlay
    notes: list[str]


@contextlib.contextmanager
def survey_ground(request: Request) -> Iterator[Ground]:
    repo = Repo(request.folder).at_root()
    try:
        with scratch_area(shared=request.run_as is not None) as area:
            store = Store.of(repo, area / "store")
            notes = []
            if request.line:
                store.keep_raw_bytes()
            elif store.shallow and (problem := store.deepen()):
                notes.append(
                    f"This clone is shallow and could not be deepened ({problem}): older commits are missing."
                )
            good, bad = _ends(request, repo, store)
            overlay = Overlay(request.options.overlay, request.folder, store, bad, area / "overlay")
            yield Ground(area, repo, store, good, bad, make_executor(request, store, bad), overlay, notes)
    except OSError as error:
        where = f" at {error.filename}" if error.filename else ""
        raise FirstbadError(
            f"The search cannot go on: {error.strerror or error}{where}.",
            "Free some space or check the permissions (TMPDIR moves the scratch trees), then add `--resume`.",
        ) from None


@contextlib.contextmanager
def open_session(request: Request, listener: Listener, stop: threading.Event) -> Iterator[Session]:
    with survey_ground(request) as ground:
        search = _identify(request, ground)
        out = _choose_out(request, ground.repo, search)
        out.mkdir(parents=True, exist_ok=True)
        with (out / ".lock").open("ab") as lock:
            try:
                hold(lock.fileno())
            except OSError:
                raise FirstbadError(
                    f"Another search is writing to {out}.", "Choose another `--out`."
                ) from None
            earlier = _earlier_runs(request, out, search)
            runner = Runner(request, ground.store, ground.area, ground.executor, ground.overlay)
            dispatcher = Dispatcher(runner, out, earlier, listener, stop)
            ends = ground.good, ground.bad
            session = Session(
                request, ground.repo, ground.store, ends, ground.executor, runner, dispatcher, out, listener
            )
            for note in ground.notes:
                session.note(note)
            _leave_out_missing_submodules(session)
            if request.options.resume:
                listener.message(f"The journal holds {counted(len(earlier.observations), 'finished run')}.")
            yield session


def _leave_out_missing_submodules(session: Session) -> None:
    with contextlib.suppress(Untestable, Unsupported):  # The first run will say so.
        if "submodules" in session.executor.extras(session.bad):
            missing = session.runner.leave_out_missing_submodules(session.bad)
            for path, problem in missing.items():
                session.note(
                    f"Submodule `{path}` cannot be fetched, so it was empty at every commit ({problem})."
                )


def make_executor(request: Request, store: Store, bad: str) -> Executor:
    if isinstance(request.check, CommandCheck):
        check, setup = request.check, request.options.setup
        return CommandExecutor(check, setup, lambda path: history.file_size(store, bad, path) is not None)
    from firstbad.replay.executor import WorkflowExecutor

    return WorkflowExecutor(request, store, bad)


def _ends(request: Request, repo: Repo, store: Store) -> tuple[str | None, str]:
    if request.line:
        return request.line[0].sha, request.line[-1].sha

    def resolve(ref: str) -> str:
        return history.find(repo, ref) or history.resolve(store, ref)

    options = request.options
    if options.since:
        history.read_date(store, options.since)
    return resolve(options.good) if options.good else None, resolve(options.bad or "HEAD")


def _identify(request: Request, ground: Ground) -> str:
    """Limits may differ between a search and its resumption; what decides a verdict may not."""
    options, check = request.options, request.check
    what = (
        list(check.words)
        if isinstance(check, CommandCheck)
        else [check.path, check.job, dict(check.matrix), check.step, check.step_occurrence, check.command]
    )
    overlay = ground.overlay
    facts = [
        *(ground.good, ground.bad, what, options.setup, options.reset, sorted(options.env), options.flaky),
        *(options.metric, options.metric_file, options.wall_time, options.image, options.baseline),
        [[path, hashlib.sha256((overlay.folder / path).read_bytes()).hexdigest()] for path in overlay.paths],
    ]
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()


def _choose_out(request: Request, repo: Repo, search: str) -> Path:
    if request.options.out:
        return Path(os.path.abspath(request.options.out))
    runs = repo.git_dir / "firstbad" / "runs"
    if request.options.resume:
        journals = runs.glob(f"*/{journal.FILE_NAME}")
        for path in sorted(journals, key=lambda path: path.stat().st_mtime_ns, reverse=True):
            with contextlib.suppress(FirstbadError):
                if journal.read(path, header_only=True).search == search:
                    return path.parent
    return runs / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"


def _earlier_runs(request: Request, out: Path, search: str) -> journal.Contents:
    path = out / journal.FILE_NAME
    earlier = journal.read(path) if request.options.resume and path.exists() else journal.Contents(search)
    if earlier.observations and earlier.search != search:
        raise FirstbadError(
            f"The journal in {out} belongs to a search with other ends or another check.",
            "Repeat that search's options, or leave out `--resume`.",
        )
    return journal.Contents(search, earlier.observations)
