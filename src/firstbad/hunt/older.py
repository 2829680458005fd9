"""The older end of a search: where to look for one, and how it joins the bad end's history."""

from collections.abc import Callable, Iterator

from firstbad.errors import FirstbadError
from firstbad.git import history
from firstbad.hunt.session import Session
from firstbad.model import Outcome, short
from firstbad.search.back import step_back

FIRST_STRIDE = 8  # Each stop costs dozens of runs, so the first is further back than an ordinary search's.


def way_back(session: Session, first_stride: int) -> tuple[list[str], set[str], int]:
    """The bad end's first parents, the tagged commits, and how far back to look first."""
    dated = history.mainline(session.store, session.bad)
    if session.options.since:
        since = history.read_date(session.store, session.options.since)
        first_stride = next((index for index, (_, time) in enumerate(dated) if time <= since), len(dated))
    return [sha for sha, _ in dated], history.tagged(session.store), first_stride


def stops(session: Session, untestable: Callable[[str], bool]) -> Iterator[str]:
    """Ever older commits, each on the understanding that the last was untestable or no better than bad."""
    mainline, tags, start = way_back(session, FIRST_STRIDE)
    reached = 0
    tried: dict[str, Outcome] = {}
    session.listener.message("Looking back for a commit from before the change.")
    while (sha := step_back(mainline, tags, tried, start)) and mainline.index(sha) > reached:
        yield sha
        tried[sha] = Outcome.SKIP if untestable(sha) else Outcome.FAIL
        if tried[sha] is Outcome.FAIL:
            reached = mainline.index(sha)


def merge_bases(session: Session, good: str) -> list[str]:
    # The search needs the graph anyway, and on a long history git would walk it all again.
    if session.request.line or session.graph(good, session.bad).reaches(good):
        return [good]
    bases = history.merge_bases(session.store, good, session.bad)
    if not bases:
        raise FirstbadError(
            f"{short(good)} and {short(session.bad)} have no history in common.",
            "Choose a good commit among the bad one's ancestors, or fetch the missing history.",
        )
    return bases


def ancestor(session: Session, good: str) -> str:
    """The good end, or its merge base with the bad end."""
    bases = merge_bases(session, good)
    if bases[0] != good:
        session.note(
            f"The good end {short(good)} is no ancestor of the bad end, "
            f"so their merge base {short(bases[0])} took its place."
        )
    return bases[0]
