"""Bisects releases in the order in which they were published.

Every point of that line is a state that the index was once in, so it resolves. Holding back a chosen half of the
packages often would not.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from firstbad.hunt.drift.runs import DriftRuns, hidden_releases, installed, passes
from firstbad.model import Observation
from firstbad.packages import AsOf, Package, version_order

_A_MOMENT = 1e-4  # Less than lies between two releases of one package.


class Publication(NamedTuple):
    time: float
    key: str
    version: str

    @property
    def without(self) -> dict[str, float]:
        """The limit that hides it, and all later releases of its package."""
        return {self.key: self.time - _A_MOMENT}

    @property
    def up_to(self) -> dict[str, float]:
        return {self.key: self.time}


@dataclass(frozen=True)
class Timeline:
    runs: DriftRuns
    start: float  # The check passes with what was published up to here.
    end: float | None
    install: Callable[[Publication], AsOf]  # What is installed just after a release.
    only: Collection[str] = ()  # These packages, or else all.
    left_out: Collection[str] = ()
    is_good: Callable[[Observation], bool] = passes

    def first_bad(self, good: Observation, bad: Observation) -> tuple[Publication, Observation] | None:
        """With the last good run. What each run installed rules out the releases that it did not take."""
        low, high = Publication(self.start, "\uffff", ""), None
        while True:
            left = [
                each
                for each in self._between(good, bad)
                if low < each
                and (high is None or each <= high)
                and (self.end is None or each.time <= self.end)
            ]
            if len(left) <= 1:
                return (left[0], good) if left else None
            middle = left[(len(left) - 1) // 2]
            seen = self.runs.run(self.install(middle))
            if self.is_good(seen):
                low, good = middle, seen if passes(seen) else good
            else:
                high, bad = middle, seen if installed(seen) else bad

    def _between(self, good: Observation, bad: Observation) -> list[Publication]:
        before, after = installed(good), installed(bad)
        return [
            each
            for each in publications(self.runs.session.dispatcher.observations)
            if each.key not in self.left_out
            and (each.key in self.only or not self.only)
            and _may_be_taken(each.version, before.get(each.key), after.get(each.key))
        ]


def publications(runs: Sequence[Observation]) -> list[Publication]:
    """The releases that any of these runs hid, oldest first."""
    return sorted({Publication(each.time, one.key, each.version) for one, each in hidden_releases(runs)})


def just_after(runs: DriftRuns, base: AsOf, release: Publication) -> AsOf:
    """The whole index then, but for the limits that `base` has. Releases of one moment go by their names."""
    known = publications(runs.session.dispatcher.observations)
    tied = [each.without for each in known if each.time == release.time and each > release]
    limits = {key: time for limit in tied for key, time in limit.items()}
    return replace(base, time=release.time).with_limits(limits | dict(base.until))


def _may_be_taken(version: str, before: Package | None, after: Package | None) -> bool:
    order = version_order(version)
    if before and order <= version_order(before.versions[0]):
        return False
    # An ordinary run does not show what a build environment had.
    if after is None or (before and before.temporary and not after.asked):
        return before is not None
    is_same = before is not None and before.versions == after.versions
    return not is_same and order <= version_order(after.versions[-1])
