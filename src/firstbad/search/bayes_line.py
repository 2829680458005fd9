"""When the statistical search of one line runs which commit, and when it stops."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from firstbad.model import Outcome
from firstbad.result import Tally
from firstbad.search.bayes import NO_CULPRIT, NOTHING, Evidence, Posterior, Suspects

SPARE_SKIPS = 3  # A commit that has given a verdict may fail to give this many more than it gave.


@dataclass(frozen=True)
class NoCulprit:
    chance: float


@dataclass(frozen=True)
class DeadEnd:
    """An end of the line cannot be tested."""

    at: int


Conclusion = Suspects | NoCulprit | DeadEnd


class Counts:
    """Outcomes by commit."""

    def __init__(self) -> None:
        self._tallies: dict[str, Tally] = {}
        self._skips: Counter[str] = Counter()
        self._first: dict[tuple[str, Outcome], int] = {}
        self._last: dict[tuple[str, Outcome], int] = {}
        self._runs = 0

    def add(self, sha: str, outcome: Outcome) -> None:
        self._runs += 1
        self._first.setdefault((sha, outcome), self._runs)
        self._last[sha, outcome] = self._runs
        if outcome is Outcome.SKIP:
            self._skips[sha] += 1
        else:
            self._tallies[sha] = _sum([self.at(sha), Tally(int(outcome is Outcome.FAIL), 1)])

    def followed(self, earlier: tuple[str, Outcome], later: tuple[str, Outcome]) -> bool:
        return self._first.get(earlier, self._runs) < self._last.get(later, 0)

    def at(self, *shas: str) -> Tally:
        return _sum(self._tallies.get(sha, NOTHING) for sha in shas)

    @property
    def total(self) -> Tally:
        return _sum(self._tallies.values())

    @property
    def tested(self) -> list[str]:
        return list(self._tallies)

    @property
    def untestable(self) -> list[str]:
        runs = {sha: self.at(sha).runs for sha in self._skips}
        return [sha for sha, ran in runs.items() if not ran or self._skips[sha] > ran + SPARE_SKIPS]


class LineSearch:
    """Reads `counts`, and answers with the position to run next or with a conclusion."""

    def __init__(
        self, line: Sequence[str], counts: Counts, older: Tally = NOTHING, newer: Tally = NOTHING
    ) -> None:
        self.line = tuple(line)
        self._position = {sha: at for at, sha in enumerate(line)}
        self._counts = counts
        self._older, self._newer = older, newer

    def posterior(self) -> Posterior:
        where = self._position
        tallies = {where[sha]: self._counts.at(sha) for sha in self._counts.tested if sha in where}
        blind = frozenset(where[sha] for sha in self._counts.untestable if sha in where)
        return Posterior(Evidence(len(self.line) - 1, tallies, blind, self._older, self._newer))

    def decide(self, posterior: Posterior, risk: float, confirm: int) -> int | Conclusion:
        """`risk` is the chance of a wrong conclusion that is accepted."""
        evidence = posterior.evidence
        for end in (evidence.last, 0):
            if end in evidence.untestable:
                return DeadEnd(end)
            if end not in evidence.tallies:
                return end
        if posterior.no_culprit >= 1 - risk:
            return NoCulprit(posterior.no_culprit)
        suspects = posterior.likeliest()
        # On a short line the prior alone half names a commit, so "no culprit" is given even odds here.
        if suspects.chance < 1 - risk or posterior.no_culprit * (1 - NO_CULPRIT) / NO_CULPRIT > risk:
            return posterior.best_probe()
        lacking = self._unconfirmed(suspects, confirm)
        return suspects if lacking is None else lacking

    def _unconfirmed(self, suspects: Suspects, confirm: int) -> int | None:
        """However sure the model is, the culprit must fail and its parent pass, in both orders.

        Otherwise an outage that began or ended during the search would look like a commit's doing.
        """
        parent, culprit = self.line[suspects.low], self.line[suspects.high]
        passes, fails = (parent, Outcome.PASS), (culprit, Outcome.FAIL)
        before, after = self._counts.at(parent), self._counts.at(culprit)
        if before.failures == before.runs or before.runs < min(confirm, after.runs):
            return suspects.low
        if not self._counts.followed(passes, fails) or after.runs < confirm:
            return suspects.high
        return suspects.low if not self._counts.followed(fails, passes) or before.runs < confirm else None

    def sides(self, suspects: Suspects, leaving_out: Collection[str] = ()) -> tuple[Tally, Tally]:
        """All runs before the culprit, and all from it on."""
        tested = (sha for sha in self._counts.tested if sha in self._position and sha not in leaving_out)
        placed = [(self._position[sha], sha) for sha in tested]
        older = self._counts.at(*(sha for at, sha in placed if at <= suspects.low))
        newer = self._counts.at(*(sha for at, sha in placed if at >= suspects.high))
        return _sum([older, self._older]), _sum([newer, self._newer])


def _sum(tallies: Iterable[Tally]) -> Tally:
    listed = list(tallies)
    return Tally(sum(tally.failures for tally in listed), sum(tally.runs for tally in listed))
