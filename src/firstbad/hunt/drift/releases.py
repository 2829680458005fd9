"""Finds the releases at fault, and proves each: the check fails with it, and passes with it alone hidden."""

import math
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import partial
from itertools import pairwise

from firstbad.conclusions import ProvedDrift
from firstbad.errors import Cause
from firstbad.hunt.drift.runs import DriftRuns, installed, moved, passes
from firstbad.hunt.drift.timeline import Publication, Timeline, just_after, publications
from firstbad.hunt.modes.failure import ANY_FAILURE
from firstbad.model import Observation, Phase
from firstbad.packages import AsOf, version_order
from firstbad.report.messages import drift as messages
from firstbad.result import Drift, Step

MAX_HELD_BACK = 4
MAX_LOOKS_FOR_FIX = 3


class ReleaseSearch:
    """`old` passed with the packages of `since`. With `today`, the check fails."""

    def __init__(self, runs: DriftRuns, since: float, old: Observation, today: AsOf) -> None:
        self._runs, self._since, self._old, self._today = runs, since, old, today
        self.cure: AsOf | None = None  # Today's packages, with enough held back for the check to pass.

    def proved(self) -> list[ProvedDrift]:
        held, last_good = self._hold_back()
        if not self.cure:
            return []
        held = self._still_needed(held)
        if len(held) == 1 and (partner := self._partner(held[0], last_good)):
            common = self._today.with_limits(held[0].up_to | partner.up_to)
            pair = [self._prove(each, common) for each in (held[0], partner)]
            if all(pair):
                return [replace(each, together=True) for each in pair if each]
        cure = self.cure
        found = {each: self._since_last_fix(each, cure) or self._prove(each, cure) for each in held}
        if any(found.values()) and (
            others := [each.key.partition(":")[2] for each in held if not found[each]]
        ):
            self._runs.session.note(messages.also_held_back(others))
        return list(filter(None, found.values()))

    def _hold_back(self) -> tuple[list[Publication], Observation]:
        """The first release that breaks the check, and further ones for as long as today's packages fail."""
        held: list[Publication] = []
        base, start, good, bad = self._today, self._since, self._old, self._runs.failing
        while len(held) < MAX_HELD_BACK:
            install = partial(just_after, self._runs, base)
            line = Timeline(self._runs, start, self._today.time, install, left_out=dict(base.until))
            if not (found := line.first_bad(good, bad)):
                break
            release, good = found
            known = self._releases_of(release.key)
            bad = self._runs.run(base.with_limits(release.without), Phase.CONFIRM)
            if not passes(bad) and any(
                each < release for each in {*self._releases_of(release.key)} - {*known}
            ):
                continue  # The installer takes pre-releases, which only this run has shown.
            held.append(release)
            base, start = base.with_limits(release.without), release.without[release.key]
            if passes(bad):
                self.cure = base
                break
            bad = bad if self._runs.fails(bad) else self._runs.failing
        return held, good

    def _releases_of(self, key: str) -> list[Publication]:
        return [each for each in publications(self._runs.session.dispatcher.observations) if each.key == key]

    def _still_needed(self, held: list[Publication]) -> list[Publication]:
        """An earlier fault that its package has mended since is not today's."""
        for release in held[:-1]:
            rest = [each for each in held if each != release]
            cure = self._today.with_limits({key: time for each in rest for key, time in each.without.items()})
            if passes(self._runs.run(cure, Phase.CONFIRM)):
                held, self.cure = rest, cure
        return held

    def _partner(self, release: Publication, last_good: Observation) -> Publication | None:
        """An earlier release of another package, without which this one does no harm."""
        if not moved(self._old, last_good, [release.key]):
            return None
        base = self._today.with_limits(release.up_to)
        alone = self._runs.run(replace(base, time=self._since))
        if not (passes(alone) and _has(alone, release)):
            return None
        install = partial(just_after, self._runs, base)
        line = Timeline(self._runs, self._since, release.time, install, left_out=[release.key])
        found = line.first_bad(alone, last_good)
        return found and found[0]

    def _since_last_fix(self, release: Publication, common: AsOf) -> ProvedDrift | None:
        """A fault may have been mended and have come again. Then today's began with a later release."""
        runs, today = self._runs, installed(self._runs.failing).get(release.key)
        if today is None:
            return None
        had = installed(self._old).get(release.key, today).versions[0]
        line = _rising(self._releases_of(release.key), today.versions[-1])
        between = [each for each in line if version_order(each.version) > version_order(had)]
        later = [each for each in line if each >= release]
        for _ in range(min(MAX_LOOKS_FOR_FIX, self._spare_runs(len(between)))):
            failed = [seen for seen in runs.session.dispatcher.observations if runs.fails(seen)]
            tried = [at for at, each in enumerate(later) if any(_has(seen, each) for seen in failed)]
            gaps = [(high - low, (low + high) // 2) for low, high in pairwise(sorted({0, *tried}))]
            width, middle = max(gaps, default=(0, 0))
            if width < 2:
                break
            fix = later[middle]
            if passes(seen := runs.run(common.with_limits(fix.up_to))) and _has(seen, fix):
                again = self._later_release(fix, common, seen)
                if proved := again and self._prove(again, common):
                    runs.session.note(messages.came_again(today.name, release.version, fix.version))
                return proved or None
        return None

    def _spare_runs(self, releases: int) -> int:
        """Of the 2·log₂ n + 10 that a search is meant to take, when the proof has had its own."""
        session = self._runs.session
        for_proof = 2 * session.options.confirm - 1
        return int(2 * math.log2(max(releases, 1))) + 10 - len(session.dispatcher.observations) - for_proof

    def _prove(self, release: Publication, common: AsOf, look_further: bool = True) -> ProvedDrift | None:
        runs, first = self._runs, release
        passing, failing = common.with_limits(release.without), common.with_limits(release.up_to)
        if not passes(good := runs.run(passing, Phase.CONFIRM)):
            return None
        if not runs.fails(bad := runs.run(failing, Phase.CONFIRM)):
            # That release was mended, or has a fault of another kind. A later one may have today's.
            if not (later := self._later_release(release, common, good)):
                return None
            release, failing = later, common.with_limits(later.up_to)
            if passes(seen := runs.run(common.with_limits(later.without), Phase.CONFIRM)):
                first, passing, good = later, common.with_limits(later.without), seen
            elif bad.verdict.cause is Cause.OTHER_FAILURE and good.exit_code == 0 and look_further:
                return self._by_any_failure(first, later, common, bad)
            bad = runs.run(failing, Phase.CONFIRM)
        if not (runs.fails(bad) and _has(bad, release) and not _has(good, release)):
            return None
        # Other packages may have moved with it. It is only to blame if it fails without them.
        limits = _limits_of(good, moved(good, bad, [release.key]))
        brought = _needed_by(release.key, bad, limits)
        others = {key: time for key, time in limits.items() if key not in brought}
        for held in filter(None, (limits, others)):
            apart = runs.run(failing.with_limits(held), Phase.CONFIRM)
            if _has(apart, release) and runs.fails(apart):
                return self._confirmed(release, first, passing.with_limits(held), failing.with_limits(held))
            if _has(apart, release) and passes(apart):
                return self._among(held, failing, apart, bad) if look_further else None
        if not (dependent := _dependent(bad, release, others)):
            return self._confirmed(release, first, passing, failing)
        skipped = (
            each
            for each in self._releases_of(dependent.key)
            if limits[dependent.key] < each.time < dependent.time
        )
        if any(skipped) or others.keys() != {dependent.key}:
            return (
                self._among({dependent.key: limits[dependent.key]}, failing, good, bad)
                if look_further
                else None
            )
        return self._confirmed(dependent, dependent, passing, failing)

    def _by_any_failure(
        self, first: Publication, later: Publication, common: AsOf, bad: Observation
    ) -> ProvedDrift | None:
        """The check has stayed red since `first`, and only its error has changed."""
        runs = self._runs
        target = replace(
            runs.target.narrowing(False), failure=replace(ANY_FAILURE, step=runs.target.failure.step)
        )
        search = ReleaseSearch(DriftRuns(runs.session, target, bad), self._since, self._old, self._today)
        if proved := search._prove(first, common, look_further=False):
            runs.session.note(messages.error_changed(proved.change.name, first.version, later.version))
        return proved

    def _later_release(self, release: Publication, common: AsOf, good: Observation) -> Publication | None:
        def is_good(seen: Observation) -> bool:
            return not self._runs.fails(seen)

        def install(later: Publication) -> AsOf:
            return common.with_limits(later.up_to)

        line = Timeline(self._runs, release.time, self._today.time, install, [release.key], is_good=is_good)
        found = line.first_bad(good, self._runs.failing)
        return found and found[0]

    def _among(
        self, limits: dict[str, float], common: AsOf, good: Observation, bad: Observation
    ) -> ProvedDrift | None:
        """A release did no more than let these packages move. Theirs may be older than the good date."""

        def install(release: Publication) -> AsOf:
            return common.with_limits({key: max(time, release.time) for key, time in limits.items()})

        line = Timeline(self._runs, min(limits.values()), self._today.time, install, limits)
        found = line.first_bad(good, bad)
        return found and self._prove(found[0], install(found[0]), look_further=False)

    def _confirmed(
        self, release: Publication, first: Publication, passing: AsOf, failing: AsOf
    ) -> ProvedDrift | None:
        """`first` is the first release that does not pass."""
        if not (confirmation := self._runs.confirmed(passing, failing)):
            return None
        good, bad = confirmation[:2]
        after, before = installed(bad)[release.key], installed(good).get(release.key)
        older = [each for each in before.versions if each not in after.versions] if before else []
        version = next(
            each for each in after.versions if version_order(each) == version_order(release.version)
        )
        # It may have stood beside the older version in another environment.
        older = older or [each for each in after.versions if version_order(each) < version_order(version)]
        if not older:
            return None
        return ProvedDrift(
            Drift("package", after.name, older[-1], version, proved=True),
            tuple(map(Step.of, confirmation)),
            replace(after, published=release.time),
            self._limit(first, older[-1], passing),
            tuple(installed(bad)[key].name for key in moved(good, bad, [release.key])),
        )

    def _limit(self, first: Publication, before: str, passing: AsOf) -> str:
        """An older series may have had releases since. A limit at `first` would install them, so they are tried."""
        low, high = version_order(before), version_order(first.version)
        since = [
            each.version
            for each in self._releases_of(first.key)
            if each > first and low < version_order(each.version) < high
        ]
        if not since:
            return first.version
        until = tuple(each for each in passing.until if each[0] != first.key)
        seen = self._runs.run(replace(passing, until=until, below=((first.key, first.version),)))
        if passes(seen):
            return first.version
        if package := installed(seen).get(first.key):
            self._runs.session.note(messages.older_series_fails(package.name, package.versions[-1]))
        return min(since, key=version_order)


def _rising(releases: list[Publication], last: str) -> list[Publication]:
    """Those that were each the highest version when they came, up to this one."""
    line: list[Publication] = []
    for each in releases:
        order = version_order(each.version)
        if order <= version_order(last) and (not line or version_order(line[-1].version) < order):
            line.append(each)
    return line


def _has(seen: Observation, release: Publication) -> bool:
    package = installed(seen).get(release.key)
    return package is not None and version_order(release.version) in map(version_order, package.versions)


def _needed_by(key: str, seen: Observation, among: Collection[str]) -> set[str]:
    """Those of these packages that it needs, directly or through each other."""
    packages, waiting = installed(seen), [key]
    found: set[str] = set()
    while waiting:
        one = packages[waiting.pop()]
        needed = {each for each in among if (one.title or one.name) in packages[each].needed_by} - found
        found |= needed
        waiting += needed
    return found


def _dependent(seen: Observation, release: Publication, among: Iterable[str]) -> Publication | None:
    """Of two packages that only move together, the one to name is the one that needs the other."""
    packages = installed(seen)
    needing = [
        packages[key]
        for key in among
        if (packages[key].title or packages[key].name) in packages[release.key].needed_by
    ]
    if len(needing) == 1 and needing[0].published:
        return Publication(needing[0].published, needing[0].key, needing[0].versions[-1])
    return None


def _limits_of(seen: Observation, keys: list[str]) -> dict[str, float]:
    """Those that keep these packages as the run had them."""
    return {key: time for key in keys if (time := installed(seen)[key].published)}
