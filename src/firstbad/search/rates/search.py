"""Which commit to run next when a failure is intermittent, and when enough is known."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from firstbad.model import Outcome, Phase
from firstbad.result import Tally
from firstbad.search.rates.counts import Counts
from firstbad.search.rates.posterior import NO_CULPRIT, LineCounts, Posterior, Suspects

# The posterior is only right on average over its prior. Stopping at this share of the allowed risk keeps the
# promise for particular rates too, and leaves some risk for the search inside a merge.
CAUTION = 0.6
RISK_OF_A_SIDE = 0.05  # Likewise a share, for each commit that is placed inside a merge.
MAX_RUNS_OF_A_SIDE = 500  # A rate halfway between the two would take for ever.
LIKELY_THE_SAME = 0.7  # Enough to look further back, which a mistake only makes longer.

RunAll = Callable[[Sequence[str], Phase], Sequence[Outcome]]


@dataclass(frozen=True)
class NoRise:
    pass


@dataclass(frozen=True)
class DeadEnd:
    """An end of the line cannot be tested."""

    at: int


@dataclass(frozen=True)
class RateSearch:
    counts: Counts
    run_all: RunAll
    risk: float
    confirm: int
    width: int = 1

    def compare(self, older: str, bad: str, guessed: bool) -> Outcome:
        """Pass when the older commit fails less often than the bad end.

        One pass will do for a commit that somebody called good, since `locate` can still find no rise.
        """
        while older not in self.counts.untestable:
            tally = self.counts.at(older)
            if older == bad:
                return Outcome.FAIL
            if tally.runs:
                same = self._posterior((older, bad)).no_culprit
                if same < self.risk / 10 or not (guessed or tally.failures):
                    return Outcome.PASS
                if same > (LIKELY_THE_SAME if guessed else 1 - self.risk * CAUTION):
                    return Outcome.FAIL
            behind = tally.runs <= self.counts.at(bad).runs or bad in self.counts.untestable
            self._run([older if behind else bad] * self.width, Phase.ANCHOR)
        return Outcome.SKIP

    def locate(
        self, line: Sequence[str], watch: Callable[[Posterior], None] = lambda posterior: None
    ) -> Suspects | NoRise | DeadEnd:
        risk, position = self.risk * CAUTION, {sha: at for at, sha in enumerate(line)}
        while True:
            posterior = self._posterior(line, position)
            watch(posterior)
            ends = (len(line) - 1, 0)
            if dead := [end for end in ends if end in posterior.counts.untestable]:
                return DeadEnd(dead[0])
            if unseen := [line[end] for end in ends if end not in posterior.counts.tallies]:
                self._run(unseen[:1], Phase.ANCHOR)
                continue
            if posterior.no_culprit >= 1 - risk:
                return NoRise()
            found = posterior.likeliest()
            # On a short line the prior alone half names a commit, so "no culprit" is given even odds here.
            if found.chance < 1 - risk or posterior.no_culprit * (1 - NO_CULPRIT) / NO_CULPRIT > risk:
                self._run([line[at] for at in posterior.best_probes(self.width)], Phase.SEARCH)
            elif lacking := self.counts.unconfirmed(line[found.low], line[found.high], self.confirm):
                self._run([lacking], Phase.CONFIRM)
            else:
                return found

    def side_of(self, sha: str, older: Sequence[str], newer: Sequence[str]) -> Outcome:
        """Whether a commit fails as seldom as the older ones, or as often as the newer."""
        if sha in (older[-1], newer[0]):
            return Outcome.PASS if sha == older[-1] else Outcome.FAIL
        while sha not in self.counts.untestable and self.counts.at(sha).runs < MAX_RUNS_OF_A_SIDE:
            before, after = (self.counts.at(*set(side) - {sha}) for side in (older, newer))
            posterior = Posterior(LineCounts(2, {0: before, 1: self.counts.at(sha), 2: after}))
            found = posterior.likeliest()
            if found.chance >= (1 - posterior.no_culprit) * (1 - self.risk * RISK_OF_A_SIDE):
                return Outcome.FAIL if found.high == 1 else Outcome.PASS
            # Its own runs teach little once it has more than the rate that it is held against.
            runs = {older[-1]: before.runs, newer[0]: after.runs, sha: self.counts.at(sha).runs}
            fewest = min(runs.keys() - self.counts.untestable, key=lambda one: (runs[one], one))
            self._run([fewest] * self.width, Phase.SEARCH)
        return Outcome.SKIP

    def confirm_sides(self, parent: str, culprit: str, older: Sequence[str], newer: Sequence[str]) -> bool:
        while [self.side_of(sha, older, newer) for sha in (parent, culprit)] == [Outcome.PASS, Outcome.FAIL]:
            lacking = self.counts.unconfirmed(parent, culprit, self.confirm)
            if lacking is None:
                return True
            self._run([lacking], Phase.CONFIRM)
        return False

    def _posterior(self, line: Sequence[str], position: dict[str, int] | None = None) -> Posterior:
        where = position or {sha: at for at, sha in enumerate(line)}
        tallies: dict[int, Tally] = {
            where[sha]: runs for sha, runs in self.counts.tallies.items() if sha in where
        }
        untestable = frozenset(where[sha] for sha in self.counts.untestable if sha in where)
        return Posterior(LineCounts(len(line) - 1, tallies, untestable))

    def _run(self, shas: Sequence[str], phase: Phase) -> None:
        for sha, outcome in zip(shas, self.run_all(shas, phase), strict=True):
            self.counts.add(sha, outcome)
