"""The older end of a statistical search: where to look for one, and how it joins the bad end's history."""

from collections.abc import Callable, Iterator

from firstbad.errors import FirstbadError
from firstbad.git import history
from firstbad.hunt.session import Session
from firstbad.model import Outcome, short
from firstbad.search.back import step_back

FIRST_STRIDE = 8  # Each stop costs dozens of runs, so the first is further back than an ordinary search's.


def stops(session: Session, untestable: Callable[[str], bool]) -> Iterator[str]:
    """Ever older commits, each on the understanding that the last was untestable or no better than bad."""
    dated = history.mainline(session.store, session.bad)
    mainline = [sha for sha, _ in dated]
    start = FIRST_STRIDE
    if session.options.since:
        since = history.read_date(session.store, session.options.since)
        start = next((index for index, (_, time) in enumerate(dated) if time <= since), len(dated))
    tags, reached = history.tagged(session.store), 0
    tried: dict[str, Outcome] = {}
    session.listener.message("Looking back for a commit from before the change.")
    while (sha := step_back(mainline, tags, tried, start)) and mainline.index(sha) > reached:
        yield sha
        tried[sha] = Outcome.SKIP if untestable(sha) else Outcome.FAIL
        if tried[sha] is Outcome.FAIL:
            reached = mainline.index(sha)


def ancestor(session: Session, good: str) -> str:
    """The good end, or its merge base with the bad end."""
    if session.request.line:
        return good
    bases = history.merge_bases(session.store, good, session.bad)
    if not bases:
        raise FirstbadError(
            f"{short(good)} and {short(session.bad)} have no history in common.",
            "Choose a good commit among the bad one's ancestors, or fetch the missing history.",
        )
    if bases[0] != good:
        session.note(
            f"The good end {short(good)} is no ancestor of the bad end, "
            f"so their merge base {short(bases[0])} took its place."
        )
    return bases[0]
