"""The search for an intermittent failure, from its first sighting to the commit inside a merge."""

import math
from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from firstbad.model import Outcome, Phase
from firstbad.search.asking import Probe, merged_lines
from firstbad.search.bayes import Posterior, Suspects
from firstbad.search.bayes_line import Counts, DeadEnd, LineSearch, NoCulprit
from firstbad.search.graph import Graph

RAREST = 0.02  # The bad end runs until a failure this frequent would have shown.
# The posterior is only right on average over its prior. Stopping at this share of the allowed risk keeps the
# promise for particular rates too, and leaves some risk for the search inside a merge.
CAUTION = 0.6

T = TypeVar("T")
Asking = Generator[Probe, Outcome, T]


@dataclass(frozen=True)
class Located:
    parent: str
    candidates: tuple[str, ...]  # The culprit alone, unless untestable commits hide it.
    risk: float  # That this is wrong, with the caution added back.
    merge: str | None = None
    only_together: bool = False  # A merge whose branch alone does not fail more often.


class FlakySearch:
    def __init__(
        self,
        confidence: float,
        confirm: int,
        watch: Callable[[tuple[str, ...], Posterior], None] = lambda line, posterior: None,
    ) -> None:
        self.counts = Counts()
        self.located: Located | None = None  # The best proven answer so far, should the search be stopped.
        self._risk, self._confirm, self._watch = 1 - confidence, confirm, watch

    def see_failure(self, bad: str) -> Asking[bool]:
        patience = math.ceil(math.log(self._risk) / math.log(1 - RAREST))
        while not self.counts.at(bad).failures:
            if self.counts.at(bad).runs >= patience or bad in self.counts.untestable:
                return False
            yield from self._run(bad, Phase.ANCHOR)
        return True

    def look_back(self, bad: str, stops: Iterable[str]) -> Asking[str | None]:
        """The first of ever older commits from which the rate has risen. All the newer ones lend their runs."""
        line = [bad]
        for stop in stops:
            search = LineSearch([stop, *line], self.counts)
            while stop not in self.counts.untestable:
                posterior = search.posterior()
                if posterior.no_culprit < self._risk / 10:
                    return stop
                if posterior.no_culprit > 0.7 and self.counts.at(stop).runs:
                    line.insert(0, stop)
                    break
                # Whether the rate rose is the question here, and the two sides of the rise answer it.
                newer = self.counts.at(*line)
                behind = self.counts.at(stop).runs <= newer.runs
                yield from self._run(stop if behind or bad in self.counts.untestable else bad, Phase.ANCHOR)
        return None

    def locate(self, line: Sequence[str], graph: Graph) -> Asking[Located | NoCulprit | DeadEnd]:
        search = LineSearch(line, self.counts)
        found = yield from self._on_line(search, self._risk)
        if not isinstance(found, Suspects):
            return found
        candidates = search.line[found.low + 1 : found.high + 1]
        self.located = Located(search.line[found.low], candidates, (1 - found.chance) / CAUTION)
        while inside := (yield from self._into_merge(search, found, graph, self.located)):
            search, found, self.located = inside
        return self.located

    def _into_merge(
        self, outer: LineSearch, found: Suspects, graph: Graph, known: Located
    ) -> Asking[tuple[LineSearch, Suspects, Located] | None]:
        """The merge ends each branch's line, as the hypothesis that the branch alone is harmless."""
        merge, *others = known.candidates
        branches = [] if others else merged_lines(graph, merge, known.parent)
        harmless = 0
        for branch in branches:
            line = (*branch, merge)
            older, newer = outer.sides(found, leaving_out=set(line))
            search = LineSearch(line, self.counts, older, newer)
            inner = yield from self._on_line(search, max(self._risk - known.risk, self._risk / 1000) / 2)
            if not isinstance(inner, Suspects) or inner.high - inner.low > 1:
                continue
            if line[inner.high] == merge:
                harmless += 1
            elif self._rises(line[inner.low], line[inner.high]):
                risk = known.risk + (1 - inner.chance) / CAUTION
                return (
                    search,
                    inner,
                    Located(line[inner.low], (line[inner.high],), risk, known.merge or merge),
                )
        self.located = replace(known, only_together=0 < harmless == len(branches))
        return None

    def _rises(self, parent: str, child: str) -> bool:
        """Nothing has shown a branch's base to be good, so its own runs must."""
        before, after = self.counts.at(parent), self.counts.at(child)
        return before.failures * after.runs * 1.5 < after.failures * before.runs

    def _on_line(self, search: LineSearch, risk: float) -> Asking[Suspects | NoCulprit | DeadEnd]:
        while True:
            posterior = search.posterior()
            self._watch(search.line, posterior)
            step = search.decide(posterior, risk * CAUTION, self._confirm)
            if not isinstance(step, int):
                return step
            sha = search.line[step]
            at_an_end = self.located is None and step in (0, len(search.line) - 1)
            yield from self._run(sha, Phase.ANCHOR if at_an_end else Phase.SEARCH)

    def _run(self, sha: str, phase: Phase) -> Asking[None]:
        self.counts.add(sha, (yield Probe(sha, phase)))
