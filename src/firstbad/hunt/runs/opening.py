"""From a request to a session: the output folder, and the journal that it may resume."""

import contextlib
import os
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from firstbad.errors import FirstbadError
from firstbad.hunt.progress import Listener
from firstbad.hunt.runs import journal, output, pruning
from firstbad.hunt.runs.dispatch import Dispatcher
from firstbad.hunt.runs.inputs import SearchInputs, read_inputs
from firstbad.hunt.runs.limits import Limits
from firstbad.hunt.runs.session import Session
from firstbad.report.errors import search as errors
from firstbad.report.messages import search as messages
from firstbad.request import Request
from firstbad.stopping import stoppable


@contextlib.contextmanager
def open_session(request: Request, listener: Listener, stop: threading.Event) -> Iterator[Session]:
    limits = Limits(request, stop)
    with (
        stoppable(limits.reason_to_stop),
        read_inputs(request) as inputs,
        output.locked(_choose_out(inputs)) as out,
    ):
        earlier = _earlier_runs(inputs, out)
        session = Session(inputs, Dispatcher(request.options, out, earlier, listener, limits), out, listener)
        if request.options.resume:
            listener.message(messages.journal_holds(len(earlier.observations)))
        with contextlib.closing(session.runner.dated):
            yield session


def _choose_out(inputs: SearchInputs) -> Path:
    options = inputs.request.options
    runs = inputs.repo.git_dir / "firstbad" / "runs"
    if options.out:
        pruning.keep(runs, Path(options.out))
        return Path(os.path.abspath(options.out))
    if options.resume:
        search, journals = inputs.search, runs.glob(f"*/{journal.FILE_NAME}")
        for path in sorted(journals, key=lambda path: path.stat().st_mtime_ns, reverse=True):
            with contextlib.suppress(FirstbadError):
                if journal.read(path, header_only=True).search == search:
                    return path.parent
    pruning.prune(runs)
    return runs / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"


def _earlier_runs(inputs: SearchInputs, out: Path) -> journal.Contents:
    path, search = out / journal.FILE_NAME, inputs.search
    earlier = (
        journal.read(path) if inputs.request.options.resume and path.exists() else journal.Contents(search)
    )
    if earlier.observations and earlier.search != search:
        raise errors.journal_of_another_search(out)
    return journal.Contents(search, earlier.observations)
