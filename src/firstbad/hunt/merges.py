"""The rule for merges, in every mode: along the first parents, then into the merge where the check flips.

First parents come first because the commits inside a pull request may never have passed.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

from firstbad.model import Outcome
from firstbad.search.graph import Graph
from firstbad.search.line import Flip, Line, Outcomes, Probe

# A branch this short is walked back from its head: a draft in it may have been broken and mended.
SHORT_BRANCH = 8

Weigh = Callable[[Sequence[str]], Sequence[float] | None]


class Descent:
    """Keeps no verdicts: ask again with more outcomes, or with fewer to take one back."""

    def __init__(self, graph: Graph, line: Sequence[str], weigh: Weigh = lambda line: None) -> None:
        self._graph = graph
        self._weigh = weigh
        self._branches: dict[tuple[str, str], Line | None] = {}
        self._mainline = Line(line, weigh(line))

    def advise(self, outcomes: Outcomes, width: int = 1) -> Probe | Flip:
        return self._along(self._mainline, outcomes, width)

    def bounds(self, outcomes: Outcomes) -> tuple[str, str]:
        """The commits of the first parents between which the culprit lies."""
        low, high = self._mainline.bounds(outcomes)
        return self._mainline.shas[low], self._mainline.shas[high]

    def _along(self, line: Line, outcomes: Outcomes, width: int) -> Probe | Flip:
        low, high = line.bounds(outcomes)
        if line is not self._mainline and high - low <= SHORT_BRANCH:
            untested = [sha for sha in line.shas[low + 1 : high] if sha not in outcomes]
            picks = tuple(untested[-width:])
        else:
            picks = line.choose(outcomes, width)
        if picks:
            return Probe(picks, line.shas, low, high)
        stretch = line.shas[low : high + 1]
        heads = [
            (up, sha, head)
            for up, sha in pairwise(stretch)
            for head in self._graph.parents[sha]
            if head != up
        ]
        for parent, merge, head in heads:
            branch = self._branch(parent, head)
            if head not in outcomes:
                shas = branch.shas if branch else (parent, head)
                return Probe((head,), shas, 0, len(shas) - 1, decisive=True)
            inside = self._into(branch, outcomes, width) if branch else None
            if isinstance(inside, Probe):
                return inside
            # What the other side has too was mended there, and it is the merge that brought it back.
            if inside and branch and inside.failing not in self._graph.ancestors([stretch[0]]):
                return replace(inside, merge=merge, branch=branch.shas)
        passing = [head for _, _, head in heads if outcomes[head] is Outcome.PASS]
        if high - low == 1:
            return Flip(stretch[0], stretch[-1], together=0 < len(heads) == len(passing))
        return Flip(stretch[0], stretch[-1], self._graph.between([stretch[0], *passing], stretch[-1]))

    def _into(self, branch: Line, outcomes: Outcomes, width: int) -> Probe | Flip | None:
        base, head = branch.shas[0], branch.shas[-1]
        if outcomes[head] is Outcome.PASS:
            return None
        if base not in outcomes:
            return Probe((base,), branch.shas, 0, len(branch.shas) - 1, decisive=True)
        inside = None if outcomes[base] is Outcome.FAIL else self._along(branch, outcomes, width)
        if not isinstance(inside, Flip):
            return inside
        # An untestable head or base only stood in for a side.
        shown = (outcomes[inside.passing], outcomes[inside.failing]) == (Outcome.PASS, Outcome.FAIL)
        return inside if shown and not inside.candidates else None

    def _branch(self, parent: str, head: str) -> Line | None:
        if (parent, head) not in self._branches:
            shas = self._graph.side(parent, head)
            self._branches[parent, head] = Line(shas, self._weigh(shas)) if len(shas) > 1 else None
        return self._branches[parent, head]


class FixDescent(Descent):
    """The same rule, for the commit where failures end. Its line is newest first, as are its probes."""

    def __init__(self, graph: Graph, line: Sequence[str], weigh: Weigh = lambda line: None) -> None:
        super().__init__(graph, line[::-1], weigh)

    def advise(self, outcomes: Outcomes, width: int = 1) -> Probe | Flip:
        advice = super().advise(_mirrored(outcomes), width)
        if isinstance(advice, Flip):
            return replace(advice, passing=advice.failing, failing=advice.passing)
        last = len(advice.line) - 1
        return Probe(
            advice.shas[::-1], advice.line[::-1], last - advice.high, last - advice.low, advice.decisive
        )

    def bounds(self, outcomes: Outcomes) -> tuple[str, str]:
        failing, passing = super().bounds(_mirrored(outcomes))
        return passing, failing


def _mirrored(outcomes: Outcomes) -> Outcomes:
    other = {Outcome.PASS: Outcome.FAIL, Outcome.FAIL: Outcome.PASS}
    return {sha: other.get(outcome, outcome) for sha, outcome in outcomes.items()}
