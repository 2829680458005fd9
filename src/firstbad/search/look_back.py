"""Looking back from the bad commit for one that passes."""

from collections.abc import Collection, Sequence
from itertools import pairwise

from firstbad.model import Outcome
from firstbad.search.line import Outcomes

SECOND_LOOKS = 24


def step_back(
    mainline: Sequence[str],
    tags: Collection[str],
    outcomes: Outcomes,
    start: int = 1,
    second_looks: int = SECOND_LOOKS,
) -> str | None:
    """The next commit to try, or None to give up. `mainline[0]` is bad; nothing in `outcomes` passed.

    Strides double, and land on a tag where there is one. Older is not always good: where a stride lands
    on an untestable commit, the stretch that it jumped is searched before going on. Once the oldest commit
    has been tried, `second_looks` more go between the strides.
    """
    oldest = len(mainline) - 1
    tried = {index: outcomes[sha] for index, sha in enumerate(mainline) if index and sha in outcomes}
    stops = [0, *sorted(tried)]
    gaps = [(newer, older) for newer, older in pairwise(stops) if older - newer > 1]

    def landing(positions: range, otherwise: int) -> str:
        return next((mainline[index] for index in positions if mainline[index] in tags), mainline[otherwise])

    if not tried:
        return mainline[min(max(start, 1), oldest)] if oldest else None
    for newer, older in gaps:
        if tried[older] is Outcome.SKIP and tried.get(newer) is not Outcome.SKIP:
            return mainline[(newer + older) // 2]
    if stops[-1] < oldest:
        reach = min(2 * stops[-1], oldest)
        return landing(range(reach, stops[-1], -1), reach)
    if not gaps or list(reversed(list(outcomes))).index(mainline[oldest]) >= second_looks:
        return None
    newer, older = max(gaps, key=lambda gap: (gap[1] - gap[0]) / gap[1] ** 0.5)
    return landing(range(newer + 1, older), (newer + older) // 2)
