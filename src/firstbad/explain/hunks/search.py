"""The search for the fewest hunks of a culprit that break its parent."""

from collections.abc import Callable, Sequence

from firstbad.explain.files import is_test
from firstbad.explain.hunks import same_failure
from firstbad.explain.hunks.likelihood import LIKELY, FailingRun, Likelihood
from firstbad.explain.hunks.needs import needs_of
from firstbad.explain.hunks.patch import Patch, RawHunk
from firstbad.explain.hunks.reduction import Needs, Parts, Reduction
from firstbad.model import Observation, Outcome
from firstbad.report.messages import explaining as messages
from firstbad.result import Hunk

MOST_RELATED = 1500  # Among more hunks, working out which need which takes too long.


class HunkSearch:
    """`run` tests a commit, and may reuse an install when told so. If it raises, what was proved stays."""

    def __init__(
        self,
        patch: Patch,
        at_culprit: Sequence[Observation],
        run: Callable[[str, bool], Observation],
        failing: FailingRun,
    ) -> None:
        groups = patch.groups()
        self.likelihood = likelihood = Likelihood(
            patch, [hunk for group in groups for hunk in group], failing
        )
        self.groups = sorted(groups, key=lambda group: min(map(likelihood.rank, group)))
        self.found: list[RawHunk] = []  # The smallest set that was seen to fail.
        self.proved: list[RawHunk] = []  # Those of it that were seen to turn a pass into the failure.
        self.decisive: list[RawHunk] = []  # Where no one hunk was: a part of it that was, as a whole.
        texts = [[likelihood.texts[hunk] for hunk in group] for group in self.groups]
        self._needs = needs_of(texts) if 1 < len(groups) <= MOST_RELATED else Needs()
        self._likely = [
            at for at, group in enumerate(self.groups) if max(map(likelihood.weight, group)) >= LIKELY
        ]
        self.note = ""
        self._patch, self._at_culprit, self._run = patch, at_culprit, run
        self._seen: dict[Parts, Observation] = {}

    def search(self) -> None:
        if len(self.groups) <= 1:
            everything = frozenset(range(len(self.groups)))
            self.found, self.proved = self._chosen(everything), self._alone(everything)
            return
        parts = self._prove(strict=False)
        # A new test also fails where the code that it tests is missing, but it says something else there.
        only_tests = parts and all(is_test(hunk.change.path) for hunk in self.found)
        if only_tests and parts in self._seen and self._reads_differently(parts):
            self.found, self.proved = [], []
            self._prove(strict=True)

    def shown(self) -> list[Hunk]:
        return self.likelihood.shown(self.found, self.proved, decisive=self.decisive)

    def _prove(self, *, strict: bool) -> Parts:
        """A reused install may hold another commit's code, so only fresh runs prove anything."""
        for warm in (True, False):
            reduction = self._reduce(warm, strict)
            parts, fresh = reduction.best, self._all_fresh()
            proved = fresh or not any(seen.outcome is Outcome.PASS for seen in self._seen.values())
            if len(parts) < len(self.groups):
                del self._seen[parts]
                if fresh:  # Should the second run be cut short, the first still stands.
                    self._keep(reduction)
                proved = self._try(parts, False, strict) is Outcome.FAIL
            if proved:
                self._keep(reduction)
                return parts
            if fresh:
                break
            self._seen = {tried: seen for tried, seen in self._seen.items() if not seen.warm}
        self.found, self.proved, self.note = [], [], messages.HUNKS_NOT_CONFIRMED
        return frozenset()

    def _reduce(self, warm: bool, strict: bool) -> Reduction:
        tests = [at for at, group in enumerate(self.groups) if is_test(group[0].change.path)]
        reduction = Reduction(
            len(self.groups), lambda parts: self._try(parts, warm, strict), self._needs, self._likely, tests
        )
        try:
            reduction.run()
        finally:
            if not reduction.finished and self._all_fresh():
                self._keep(reduction)
        return reduction

    def _all_fresh(self) -> bool:
        return not any(seen.warm for seen in self._seen.values())

    def _try(self, parts: Parts, warm: bool, strict: bool) -> Outcome:
        if parts not in self._seen:
            self._seen[parts] = self._run(self._patch.commit(self._chosen(parts)), warm)
        outcome = same_failure.outcome(self._seen[parts], self._at_culprit)
        differs = strict and outcome is Outcome.FAIL and self._reads_differently(parts)
        return Outcome.PASS if differs else outcome

    def _reads_differently(self, parts: Parts) -> bool:
        return same_failure.reads_differently(self._seen[parts], self._at_culprit)

    def _keep(self, reduction: Reduction) -> None:
        left, total = len(reduction.best), len(self.groups)
        is_useful = bool(reduction.proved) or len(reduction.decisive) < total
        self.found = self._chosen(reduction.best) if is_useful else []
        self.proved = self._alone(reduction.proved)
        # Without the failing test there is no failure, but that does not make the test its cause.
        if not all(is_test(hunk.change.path) for hunk in self.found):
            self.proved = [hunk for hunk in self.proved if not is_test(hunk.change.path)]
        is_narrower = not self.proved and reduction.decisive < reduction.best
        self.decisive = self._chosen(reduction.decisive) if is_narrower else []
        self.note = "" if reduction.finished and is_useful else messages.hunks_unfinished(left, total)

    def _alone(self, parts: Parts) -> list[RawHunk]:
        """Of hunks that were only tried together, no run showed which one matters."""
        return [self.groups[part][0] for part in sorted(parts) if len(self.groups[part]) == 1]

    def _chosen(self, parts: Parts) -> list[RawHunk]:
        return [hunk for part in sorted(parts) for hunk in self.groups[part]]
