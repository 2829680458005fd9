"""How often each commit has failed."""

from collections import Counter
from collections.abc import Iterable

from firstbad.model import Outcome
from firstbad.result import Tally

SPARE_SKIPS = 3  # A commit that has given a verdict may fail to give this many more than it gave.


class Counts:
    def __init__(self, runs: Iterable[tuple[str, Outcome]] = ()) -> None:
        self.tallies: dict[str, Tally] = {}
        self._skips: Counter[str] = Counter()
        self._first: dict[tuple[str, Outcome], int] = {}
        self._last: dict[tuple[str, Outcome], int] = {}
        self._runs = 0
        for sha, outcome in runs:
            self.add(sha, outcome)

    def add(self, sha: str, outcome: Outcome) -> None:
        self._runs += 1
        self._first.setdefault((sha, outcome), self._runs)
        self._last[sha, outcome] = self._runs
        if outcome is Outcome.SKIP:
            self._skips[sha] += 1
        else:
            before = self.at(sha)
            self.tallies[sha] = Tally(before.failures + (outcome is Outcome.FAIL), before.runs + 1)

    def at(self, *shas: str) -> Tally:
        tallies = [self.tallies[sha] for sha in shas if sha in self.tallies]
        return Tally(sum(tally.failures for tally in tallies), sum(tally.runs for tally in tallies))

    @property
    def total(self) -> Tally:
        return self.at(*self.tallies)

    @property
    def untestable(self) -> list[str]:
        runs = {sha: self.at(sha).runs for sha in self._skips}
        return [sha for sha, ran in runs.items() if not ran or self._skips[sha] > ran + SPARE_SKIPS]

    def unconfirmed(self, parent: str, culprit: str, each: int) -> str | None:
        """The one to run again. However sure the model is, the culprit must fail and its parent pass.

        In both orders, or an outage that began or ended during the search would look like a commit's doing.
        """
        passes, fails = (parent, Outcome.PASS), (culprit, Outcome.FAIL)
        before, after = self.at(parent), self.at(culprit)
        if before.failures == before.runs or before.runs < min(each, after.runs):
            return parent
        if not self._followed(passes, fails) or after.runs < each:
            return culprit
        return parent if not self._followed(fails, passes) or before.runs < each else None

    def _followed(self, earlier: tuple[str, Outcome], later: tuple[str, Outcome]) -> bool:
        return self._first.get(earlier, self._runs) < self._last.get(later, 0)
