"""Runs of one commit with the packages and tools of different moments."""

from collections.abc import Iterable, Sequence

from firstbad.errors import Cause
from firstbad.hunt.runs.session import Session
from firstbad.hunt.runs.target import Target
from firstbad.model import Observation, Outcome, Phase
from firstbad.packages import AsOf, Package, Release, is_prerelease
from firstbad.report.messages import drift as messages
from firstbad.sandbox.run_request import Reuse


class DriftRuns:
    """`failing` is the run that is to be explained. Where its set-up failed, that is the failure."""

    def __init__(self, session: Session, target: Target, failing: Observation) -> None:
        self.session, self.target, self.failing = session, target, failing
        self._made: dict[tuple[AsOf, Phase], list[Observation]] = {}

    def fails(self, seen: Observation) -> bool:
        if self.failing.verdict.cause is Cause.SET_UP:
            return seen.verdict.cause is Cause.SET_UP and seen.verdict.reason == self.failing.verdict.reason
        return seen.outcome is Outcome.FAIL

    def run(self, as_of: AsOf, phase: Phase = Phase.SEARCH, number: int = 0) -> Observation:
        """Each is made once. The first has an install of its own, which the later ones may use."""
        made = self._made.setdefault((as_of, phase), [])
        while len(made) <= number:
            if not made:
                hidden = first_hidden(as_of, hidden_releases(self.session.dispatcher.observations))
                self.session.listener.message(messages.installing(as_of, hidden))
            reuse = Reuse.SAME_COMMIT if made else Reuse.NOTHING
            made.append(self.session.installing(as_of).run(self.target, self.failing.sha, phase, reuse))
        return made[number]

    def confirmed(self, passing: AsOf, failing: AsOf) -> tuple[Observation, ...]:
        """`--confirm` fresh runs a side, in both orders. Empty when one of them disagrees."""
        runs = []
        for number in range(self.session.options.confirm):
            for side in (passing, failing) if number % 2 == 0 else (failing, passing):
                runs.append(seen := self.run(side, Phase.CONFIRM, number))
                if not (passes(seen) if side is passing else self.fails(seen)):
                    if number:
                        self.session.note(messages.UNSTEADY)
                    return ()
        return tuple(runs)


def passes(seen: Observation) -> bool:
    return seen.outcome is Outcome.PASS


def installed(seen: Observation) -> dict[str, Package]:
    return {package.key: package for package in seen.packages if package.versions}


def hidden_releases(runs: Sequence[Observation]) -> list[tuple[Package, Release]]:
    """A package's pre-releases count only once a run has installed one."""
    packages = [package for seen in runs for package in seen.packages]
    takes_any = {one.key for one in packages if any(map(is_prerelease, one.versions))}
    return [
        (one, each)
        for one in packages
        for each in one.hidden
        if one.key in takes_any or not is_prerelease(each.version)
    ]


def first_hidden(as_of: AsOf, releases: Iterable[tuple[Package, Release]]) -> list[str]:
    """Of each package that has a limit of its own."""
    limits = dict(as_of.until)
    hidden = sorted(
        (each.time, one.name, each.version)
        for one, each in releases
        if each.time > limits.get(one.key, each.time)
    )
    return list({name: f"{name} {version}" for _, name, version in reversed(hidden)}.values())


def moved(one: Observation, other: Observation, without: Iterable[str] = ()) -> list[str]:
    """The packages that both runs had, in other versions."""
    first, second = installed(one), installed(other)
    return sorted(
        key for key in (first.keys() & second) - {*without} if first[key].versions != second[key].versions
    )
