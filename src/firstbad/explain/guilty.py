"""The search for the fewest hunks of a culprit that break its parent."""

from collections.abc import Callable, Sequence

from firstbad.explain import likeness
from firstbad.explain.files import is_test
from firstbad.explain.pieces import Piece, Pieces
from firstbad.explain.reduction import Parts, Reduction
from firstbad.model import Observation, Outcome

MOST_HUNKS = 20  # An unfinished search that still has this many has explained nothing.


class HunkSearch:
    """`run` tests a commit, and may reuse an install when told so. If it raises, what was proved stays."""

    def __init__(
        self, pieces: Pieces, at_culprit: Sequence[Observation], run: Callable[[str, bool], Observation]
    ) -> None:
        self.units = pieces.units()
        self.guilty: list[Piece] = []
        self.note = ""
        self._pieces, self._at_culprit, self._run = pieces, at_culprit, run
        self._seen: dict[Parts, Observation] = {}

    def search(self) -> None:
        if len(self.units) <= 1:
            self.guilty = self._chosen(frozenset(range(len(self.units))))
            return
        parts = self._prove(strict=False)
        # A new test also fails where the code that it tests is missing, but it says something else there.
        only_tests = parts and all(is_test(piece.change.path) for piece in self.guilty)
        if (
            parts in self._seen
            and only_tests
            and likeness.says_otherwise(self._seen[parts], self._at_culprit)
        ):
            self.guilty = []
            self._prove(strict=True)

    def _prove(self, *, strict: bool) -> Parts:
        """A reused install may hold another commit's code, so only fresh runs prove anything."""
        for warm in (True, False):
            reduction = self._reduce(warm, strict)
            parts, fresh = reduction.best, self._all_fresh()
            proved = fresh
            if len(parts) < len(self.units):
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
        self.guilty, self.note = [], "No hunks are named: those that failed once did not fail again."
        return frozenset()

    def _reduce(self, warm: bool, strict: bool) -> Reduction:
        reduction = Reduction(len(self.units), lambda parts: self._try(parts, warm, strict))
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
            self._seen[parts] = self._run(self._pieces.commit(self._chosen(parts)), warm)
        outcome = likeness.outcome(self._seen[parts], self._at_culprit)
        if (
            strict
            and outcome is Outcome.FAIL
            and likeness.says_otherwise(self._seen[parts], self._at_culprit)
        ):
            return Outcome.PASS
        return outcome

    def _keep(self, reduction: Reduction) -> None:
        left, total = len(reduction.best), len(self.units)
        self.guilty = (
            self._chosen(reduction.best) if reduction.finished or left < min(total, MOST_HUNKS) else []
        )
        if reduction.finished:
            self.note = ""
        elif left < total:
            self.note = f"{left:,} of the culprit's {total:,} hunks fail together; fewer may be enough."
        else:
            self.note = f"No part of the culprit's {total:,} hunks was seen to fail without the rest."

    def _chosen(self, parts: Parts) -> list[Piece]:
        return [piece for part in sorted(parts) for piece in self.units[part]]
