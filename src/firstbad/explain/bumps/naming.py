"""Names the package at fault in a result: one with which the check fails, and passes once it is moved back."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from firstbad.explain.bumps import installs
from firstbad.explain.bumps.commits import PackageCommits, move_of
from firstbad.explain.bumps.runs import PackageRuns
from firstbad.explain.bumps.search import (
    NONE,
    Attempt,
    PackageFlip,
    PackageRunsSpent,
    Packages,
    PackageSearch,
)
from firstbad.explain.hunks import same_failure
from firstbad.git.repo import Repo
from firstbad.model import Observation, Outcome
from firstbad.report.messages import bumps as messages
from firstbad.report.messages.bumps import Fault
from firstbad.result import Bump, Result


class NamedPackages(NamedTuple):
    result: Result
    at_fault: tuple[Bump, ...] = ()  # With those that could not be moved apart from them.


def name_packages(
    store: Repo, result: Result, runs: PackageRuns, at_culprit: Sequence[Observation]
) -> NamedPackages:
    """Proved packages come first in `bumps`; the summary and the first next step then name them."""
    if not (result.bumps and result.culprit and result.parent) or result.direction != "break":
        return NamedPackages(result)
    culprit, parent = result.culprit.sha, result.parent.sha
    commits = PackageCommits(store, parent, culprit, result.bumps)
    if not commits.moves:
        return NamedPackages(result)
    known = {culprit: Outcome.FAIL, parent: Outcome.PASS}
    return _Naming(commits, runs, at_culprit, known).named(result)


class _Naming:
    def __init__(
        self,
        commits: PackageCommits,
        runs: PackageRuns,
        at_culprit: Sequence[Observation],
        confirmed: dict[str, Outcome],
    ) -> None:
        self._commits, self._runs, self._at_culprit, self._confirmed = commits, runs, at_culprit, confirmed
        self._attempts = {sha: Attempt(outcome) for sha, outcome in confirmed.items()}
        self._reason = ""  # Why the last untestable run was so.

    def named(self, result: Result) -> NamedPackages:
        def noting(note: str) -> NamedPackages:
            return NamedPackages(replace(result, notes=(*result.notes, note)))

        search = self._search(with_other_changes=True)
        if len(search.all) > 1:
            self._runs.message(messages.searching(len(search.all)))
        try:
            passing = search.all if search.outcome(search.all) is Outcome.PASS else self._partial_cure(search)
            if not passing:
                is_clear = search.outcome(search.all) is Outcome.FAIL
                return noting(
                    messages.NO_PACKAGE_CURES if is_clear else messages.not_narrowed((), self._reason)
                )
            flips = search.cure(passing)
        except PackageRunsSpent as stop:
            return noting(messages.not_narrowed(self._bumps(stop.left), self._reason))
        partners = search.partners(flips[0]) if len(flips) == 1 else []
        if not all(map(self._confirm, flips)):
            suspects = self._bumps(NONE.union(*(flip.packages for flip in flips)))
            return noting(messages.not_confirmed(suspects, self._reason))
        partners = [flip for flip in partners if self._confirm(flip)]
        return self._with_faults(result, [*flips, *partners], only_together=bool(partners))

    def _search(self, with_other_changes: bool) -> PackageSearch:
        def attempt(back: Packages) -> Attempt:
            sha = self._commits.commit(back, with_other_changes)
            if sha not in self._attempts:
                outcome, seen = self._run(sha, back, unwanted={})
                clashing = installs.clashing(seen, self._commits.moves) if outcome is Outcome.SKIP else NONE
                self._attempts[sha] = Attempt(outcome, clashing)
            return self._attempts[sha]

        return PackageSearch(self._commits.ties, self._commits.dependents, attempt)

    def _partial_cure(self, search: PackageSearch) -> Packages:
        """The culprit's code may need some of its new packages. Its parent's code then shows where to look."""
        on_parent = self._search(with_other_changes=False)
        is_clear = search.outcome(search.all) is Outcome.FAIL
        if is_clear and not self._commits.changes_more:
            return NONE
        with_new = on_parent.attempt(NONE).outcome
        if is_clear and (with_new is Outcome.PASS or on_parent.outcome(search.all) is Outcome.FAIL):
            return NONE
        if with_new is Outcome.FAIL and on_parent.outcome(search.all) is Outcome.PASS:
            return search.any_passing([NONE.union(*(flip.passing for flip in on_parent.cure(search.all)))])
        return search.any_passing([])

    def _run(self, sha: str, back: Packages, unwanted: installs.Versions) -> tuple[Outcome, Observation]:
        names = sorted({bump.package for bump in self._commits.moves})
        check = partial(
            installs.objection, locked=self._commits.versions(back), names=names, unwanted=unwanted
        )
        seen = self._runs.run_checking(sha, check)
        if same_failure.outcome(seen, self._at_culprit) is Outcome.SKIP:
            self._reason = seen.verdict.reason or messages.FAILS_OTHERWISE
            return Outcome.SKIP, seen
        return seen.outcome, seen  # While any hunted test fails, the check is not cured.

    def _confirm(self, flip: PackageFlip) -> bool:
        """Fresh runs a side, in which the other side's release must not be what is installed."""
        self._runs.message(messages.proving(self._bumps(flip.packages)))
        for back, other, wanted in ((*flip[::-1], Outcome.PASS), (*flip, Outcome.FAIL)):
            sha, self._reason = self._commits.commit(back), ""
            if sha not in self._confirmed:
                unwanted: dict[str, set[str]] = {}
                for packages in self._only_in(other, back, flip.packages).values():
                    unwanted |= {name: unwanted.get(name, set()) | found for name, found in packages.items()}
                if any(self._run(sha, back, unwanted)[0] is not wanted for _ in range(self._runs.confirm)):
                    return False
                self._confirmed[sha] = wanted
        return True

    def _only_in(self, one: Packages, other: Packages, among: Packages) -> installs.Locked:
        """The versions that these packages have with `one` moved back, and not with `other`."""
        names, theirs = {bump.package for bump in self._bumps(among)}, self._commits.versions(other)
        return {
            path: {name: locked[name] - theirs[path].get(name, set()) for name in names & locked.keys()}
            for path, locked in self._commits.versions(one).items()
        }

    def _faults(self, flips: Sequence[PackageFlip], only_together: bool) -> Iterator[Fault]:
        named = NONE if only_together else NONE.union(*(flip.packages for flip in flips))
        for flip in flips:
            # Of packages that move as one, a person can pin the one that needs the others.
            tops = Packages(it for it in flip.packages if not self._commits.dependents[it] & flip.packages)
            packages = tops if len(tops) == 1 else flip.packages
            along = flip.packages | self._taken_along(flip)
            yield Fault(
                self._bumps(packages), self._bumps(along - packages), self._bumps(flip.failing - named)
            )

    def _taken_along(self, flip: PackageFlip) -> Packages:
        """Where a lock holds several versions, an old release brings its own old dependencies."""
        gone = self._only_in(*flip, among=Packages(range(len(self._commits.moves))))
        moves = enumerate(self._commits.moves)
        return Packages(it for it, bump in moves if bump.before and gone.get(bump.path, {}).get(bump.package))

    def _with_faults(
        self, result: Result, flips: Sequence[PackageFlip], only_together: bool
    ) -> NamedPackages:
        faults = list(self._faults(flips, only_together))
        proved = {move_of(fault.packages[0]) for fault in faults if len(fault.packages) == 1}
        near = {move_of(bump) for fault in faults for bump in (*fault.packages, *fault.along)}
        bumps = (replace(bump, proved=move_of(bump) in proved) for bump in result.bumps)
        result = replace(
            result,
            bumps=tuple(sorted(bumps, key=lambda bump: (not bump.proved, move_of(bump) not in near))),
            summary=messages.summary(result.summary, faults, only_together, self._runs.confirm),
            next_steps=(messages.advice(faults, only_together), *result.next_steps[1:]),
        )
        return NamedPackages(result, tuple(bump for bump in result.bumps if move_of(bump) in near))

    def _bumps(self, packages: Packages) -> tuple[Bump, ...]:
        return tuple(self._commits.moves[number] for number in sorted(packages))
