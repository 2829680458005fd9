"""The search of a graph: along the first parents, then into the merge where the check flips."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from firstbad.model import Outcome
from firstbad.search.graph import Graph
from firstbad.search.line import Line, Outcomes

# A branch this short is walked back from its head: a draft in it may have been broken and mended.
SHORT_BRANCH = 8


@dataclass(frozen=True)
class Probe:
    """Test these next, oldest first. The check flips between `line[low]` and `line[high]`."""

    shas: tuple[str, ...]
    line: tuple[str, ...]
    low: int
    high: int
    decisive: bool = False  # No confirmation will look at this verdict again, so it must be fresh.


@dataclass(frozen=True)
class Flip:
    parent: str
    culprit: str
    merge: str | None = None  # The outermost merge that was entered on the way.
    together: bool = False  # The culprit is a merge whose parents all pass.


@dataclass(frozen=True)
class Hidden:
    candidates: tuple[str, ...]
    passing: str
    failing: str


Advice = Probe | Flip | Hidden
Weigh = Callable[[Sequence[str]], Sequence[float] | None]


class Descent:
    """Keeps no verdicts: ask again with more outcomes, or with fewer to take one back."""

    def __init__(self, graph: Graph, good: str, bad: str, weigh: Weigh = lambda line: None) -> None:
        self.graph = graph
        self._weigh = weigh
        self._branches: dict[tuple[str, str], Line | None] = {}
        shas = graph.line(good, bad)
        self.mainline = Line(shas, weigh(shas))

    def advise(self, outcomes: Outcomes, width: int = 1) -> Advice:
        return self._along(self.mainline, outcomes, width)

    def candidates(self, outcomes: Outcomes) -> tuple[str, ...]:
        low, high = self.mainline.bounds(outcomes)
        return self.graph.between([self.mainline.shas[low]], self.mainline.shas[high])

    def _along(self, line: Line, outcomes: Outcomes, width: int) -> Advice:
        low, high = line.bounds(outcomes)
        if line is not self.mainline and high - low <= SHORT_BRANCH:
            picks = tuple(
                [sha for sha in line.shas[high - 1 : low : -1] if sha not in outcomes][:width][::-1]
            )
        else:
            picks = line.choose(outcomes, width)
        if picks:
            return Probe(picks, line.shas, low, high)
        others = []
        for parent, child in pairwise(line.shas[low : high + 1]):
            for other in self.graph.parents[child]:
                if other == parent:
                    continue
                others.append(other)
                if other not in outcomes:
                    return Probe((other,), line.shas, low, high, decisive=True)
                inside = self._into(child, parent, other, outcomes, width)
                if isinstance(inside, Probe):
                    return inside
                if isinstance(inside, Flip):
                    return replace(inside, merge=child)
        passing = [other for other in others if outcomes[other] is Outcome.PASS]
        if high - low == 1:
            return Flip(line.shas[low], line.shas[high], together=bool(others) and passing == others)
        candidates = self.graph.between([line.shas[low], *passing], line.shas[high])
        return Hidden(candidates, line.shas[low], line.shas[high])

    def _into(self, merge: str, parent: str, head: str, outcomes: Outcomes, width: int) -> Advice | None:
        if outcomes[head] is not Outcome.FAIL:
            return None
        if (parent, head) not in self._branches:
            shas = self.graph.side(merge, parent, head)
            self._branches[parent, head] = Line(shas, self._weigh(shas)) if len(shas) > 1 else None
        branch = self._branches[parent, head]
        if branch is None:
            return None
        base = branch.shas[0]
        if base not in outcomes:
            return Probe((base,), branch.shas, 0, len(branch.shas) - 1, decisive=True)
        return self._along(branch, outcomes, width) if outcomes[base] is Outcome.PASS else None
