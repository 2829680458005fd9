"""The hunks that move the packages at fault, which spares a second search."""

from collections.abc import Callable, Sequence

from firstbad.ecosystems.dependency_files import kind_of
from firstbad.explain.hunks import same_failure
from firstbad.explain.hunks.patch import Patch, RawHunk
from firstbad.model import Observation, Outcome
from firstbad.result import Bump


def hunks_of_proved(
    patch: Patch, bumps: Sequence[Bump], at_culprit: Sequence[Observation], run: Callable[[str], Observation]
) -> list[RawHunk]:
    """Empty unless they break the parent by themselves."""
    paths = {bump.path for bump in bumps if bump.proved}
    groups = patch.groups() if paths else []
    chosen = [group for group in groups if any(hunk.change.path in paths for hunk in group)]
    hunks = [hunk for group in chosen for hunk in group]
    if not hunks or any((kind := kind_of(path)) and kind.is_list for path in paths):
        return []
    if len(chosen) == len(groups):
        return hunks
    return hunks if same_failure.outcome(run(patch.commit(hunks)), at_culprit) is Outcome.FAIL else []
