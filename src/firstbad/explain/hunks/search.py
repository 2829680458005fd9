"""The search for the fewest hunks of a culprit that break its parent."""

from collections.abc import Callable, Sequence

from firstbad.explain.files import is_test
from firstbad.explain.hunks import same_failure
from firstbad.explain.hunks.patch import Patch, RawHunk
from firstbad.explain.hunks.reduction import Parts, Reduction
from firstbad.model import Observation, Outcome
from firstbad.report.messages import explaining as messages

MOST_HUNKS = 20  # An unfinished search that still has this many has explained nothing.


class HunkSearch:
    """`run` tests a commit, and may reuse an install when told so. If it raises, what was proved stays."""

    def __init__(
        self, patch: Patch, at_culprit: Sequence[Observation], run: Callable[[str, bool], Observation]
    ) -> None:
        self.groups = patch.groups()
        self.found: list[RawHunk] = []
        self.note = ""
        self._patch, self._at_culprit, self._run = patch, at_culprit, run
        self._seen: dict[Parts, Observation] = {}

    def search(self) -> None:
        if len(self.groups) <= 1:
            self.found = self._chosen(frozenset(range(len(self.groups))))
            return
        parts = self._prove(strict=False)
        # A new test also fails where the code that it tests is missing, but it says something else there.
        only_tests = parts and all(is_test(hunk.change.path) for hunk in self.found)
        if only_tests and parts in self._seen and self._reads_differently(parts):
            self.found = []
            self._prove(strict=True)

    def _prove(self, *, strict: bool) -> Parts:
        """A reused install may hold another commit's code, so only fresh runs prove anything."""
        for warm in (True, False):
            reduction = self._reduce(warm, strict)
            parts, fresh = reduction.best, self._all_fresh()
            proved = fresh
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
        self.found, self.note = [], messages.HUNKS_NOT_CONFIRMED
        return frozenset()

    def _reduce(self, warm: bool, strict: bool) -> Reduction:
        reduction = Reduction(len(self.groups), lambda parts: self._try(parts, warm, strict))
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
        is_useful = reduction.finished or left < min(total, MOST_HUNKS)
        self.found = self._chosen(reduction.best) if is_useful else []
        self.note = "" if reduction.finished else messages.hunks_unfinished(left, total)

    def _chosen(self, parts: Parts) -> list[RawHunk]:
        return [hunk for part in sorted(parts) for hunk in self.groups[part]]
