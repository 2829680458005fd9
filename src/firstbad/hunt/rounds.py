"""A search spread over machines. They share nothing but the journal, and a resumed `hunt` confirms."""

import contextlib
import shutil
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from firstbad.errors import FirstbadError, Unsupported
from firstbad.git import history
from firstbad.hunt import evidence
from firstbad.hunt.narrowing import Narrowing
from firstbad.hunt.opening import open_session
from firstbad.hunt.progress import Listener
from firstbad.hunt.session import Session, Stopped
from firstbad.hunt.story import prove_ends
from firstbad.model import Observation, Phase
from firstbad.request import Request
from firstbad.sandbox import journal
from firstbad.search.descent import Probe


def next_round(
    request: Request, width: int, listener: Listener | None = None, stop: threading.Event | None = None
) -> list[str]:
    """The commits to test next; none when the rest is for one machine. The first call proves the ends."""
    with _with_ends_proved(request, listener, stop) as session:
        advice = session and session.good and Narrowing(session, session.good).advise(width)
        return list(advice.shas) if isinstance(advice, Probe) else []
    return []


def probe_commit(
    request: Request, sha: str, listener: Listener | None = None, stop: threading.Event | None = None
) -> None:
    """Test one commit of a round, into the journal."""
    with _with_ends_proved(request, listener, stop) as session:
        if session:
            evidence.try_commit(session, history.resolve(session.store, sha), Phase.SEARCH)


def merge_journals(paths: Sequence[Path], into: Path) -> None:
    """Gather journals and their logs in the folder `into`. A damaged one counts as a lost runner."""
    target = into / journal.FILE_NAME
    readable = []
    for path in [*([target] if target.exists() else []), *sorted(paths)]:
        with contextlib.suppress(FirstbadError):
            readable.append((path, journal.read(path)))
    readable = [(path, contents) for path, contents in readable if contents.observations]
    if not readable:
        return
    search = readable[0][1].search
    (into / "logs").mkdir(parents=True, exist_ok=True)
    runs: dict[tuple[str, str, str, float], Observation] = {}
    for path, contents in readable:
        for seen in contents.observations if contents.search == search else ():
            name = Path(seen.log.replace("\\", "/")).name
            source, log = path.parent / "logs" / name, into.absolute() / "logs" / name
            if source.is_file() and not source.is_symlink() and not log.exists():
                shutil.copyfile(source, log)
            runs.setdefault((name, seen.sha, seen.question, seen.seconds), replace(seen, log=str(log)))
    journal.Journal(target, journal.Contents(search, tuple(runs.values())))


@contextlib.contextmanager
def _with_ends_proved(
    request: Request, listener: Listener | None, stop: threading.Event | None
) -> Iterator[Session | None]:
    """None when the ends give an answer already, or the check is too noisy to judge across machines."""
    options = request.options
    resumed = replace(request, options=replace(options, resume=True))
    with open_session(resumed, listener or Listener(), stop or threading.Event()) as session:
        try:
            ready = not (options.flaky or options.measures or options.image) and prove_ends(session) is None
        except (Stopped, Unsupported):
            ready = False
        with contextlib.suppress(Stopped, Unsupported):
            yield session if ready else None
