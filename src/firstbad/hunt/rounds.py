"""A search spread over machines. They share nothing but the journal, and a resumed `hunt` confirms."""

import contextlib
import shutil
import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from firstbad.conclusions import Conclusion, Proof
from firstbad.errors import FirstbadError, Stopped
from firstbad.git import history
from firstbad.hunt.driver import drive
from firstbad.hunt.modes.mode import Span
from firstbad.hunt.modes.verdict import VerdictMode
from firstbad.hunt.progress import Listener
from firstbad.hunt.runs import journal, output
from firstbad.hunt.runs.opening import open_session
from firstbad.hunt.runs.session import Session
from firstbad.hunt.runs.target import Target
from firstbad.request import Request
from firstbad.search.line import Flip, Probe


def next_round(
    request: Request, width: int, listener: Listener | None = None, stop: threading.Event | None = None
) -> list[str]:
    """The commits to test next; none when the rest is for one machine. The first call proves the ends."""
    return _up_to_next_probe(request, width, None, listener, stop)


def probe_commit(
    request: Request, sha: str, listener: Listener | None = None, stop: threading.Event | None = None
) -> None:
    """Test one commit of a round, into the journal."""
    _up_to_next_probe(request, 1, sha, listener, stop)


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
    output.claim(into, [journal.FILE_NAME])
    (into / "logs").mkdir(exist_ok=True)
    runs: dict[tuple[str, str, float], journal.JournalEntry] = {}
    for path, contents in readable:
        for seen in contents.observations if contents.search == search else ():
            name = Path(seen.log.replace("\\", "/")).name
            source, log = path.parent / "logs" / name, into.absolute() / "logs" / name
            if source.is_file() and not source.is_symlink() and not log.exists():
                shutil.copyfile(source, log)
            runs.setdefault((name, seen.sha, seen.seconds), replace(seen, log=str(log)))
    journal.Journal(target, journal.Contents(search, tuple(runs.values())))


def _up_to_next_probe(
    request: Request, width: int, sha: str | None, listener: Listener | None, stop: threading.Event | None
) -> list[str]:
    options = request.options
    resumed = replace(request, options=replace(options, resume=True))
    with (
        contextlib.suppress(Stopped),
        open_session(resumed, listener or Listener(), stop or threading.Event()) as session,
    ):
        try:
            # Too noisy to judge across machines.
            if not (options.flaky or options.measures or options.image):
                drive(_RoundMode(session, width, sha and history.resolve(session.store, sha)))
        except _RoundEnds as end:
            return list(end.args)
    return []


class _RoundEnds(Exception):
    """Its arguments are the commits that the search wants tested."""


class _RoundMode(VerdictMode):
    """Goes as far as the journal does. There it tests the one commit that it was given, if any."""

    def __init__(self, session: Session, runners: int, sha: str | None) -> None:
        super().__init__(session)
        self._runners, self._sha = runners, sha

    def width(self, target: Target) -> int:
        return self._runners

    def run_probe(self, target: Target, probe: Probe) -> None:
        if self._sha:
            super().run_probe(target, replace(probe, shas=(self._sha,), decisive=True))
        raise _RoundEnds(*probe.shas)

    def confirm(self, target: Target, span: Span, flip: Flip) -> Proof | Conclusion | None:
        raise _RoundEnds
