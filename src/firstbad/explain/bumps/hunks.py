"""The hunks that move the packages at fault, which spares a second search."""

from collections.abc import Callable, Collection, Sequence
from functools import cache

from firstbad.ecosystems.dependency_files import kind_of, versions
from firstbad.explain.hunks import same_failure
from firstbad.explain.hunks.patch import Patch, RawHunk
from firstbad.git import history
from firstbad.model import Observation, Outcome
from firstbad.result import Bump


def hunks_of_packages(
    patch: Patch,
    bumps: Collection[Bump],
    at_culprit: Sequence[Observation],
    run: Callable[[str], Observation],
) -> list[RawHunk]:
    """Empty unless they break the parent by themselves."""
    names, paths = {bump.package for bump in bumps}, {path for bump in bumps for path in bump.paths}

    @cache
    def owners(path: str, blob: str) -> list[bool]:
        """For each line of a list: whether it belongs to one of the packages. Hashes are indented."""
        found = [False]
        for line in history.read_blob(patch.store, blob).split(b"\n"):
            is_indented = line[:1].isspace() and line.lstrip().startswith((b"-", b"#"))
            found.append(found[-1] if is_indented else bool(names.intersection(versions(path, line) or ())))
        return found[1:]

    def moves_one(hunk: RawHunk) -> bool:
        path, kind = hunk.change.path, kind_of(hunk.change.path)
        if not (kind and kind.is_list and hunk.edit):
            return path in paths
        sides = zip(hunk.change, hunk.edit, strict=True)
        return any(owners(path, entry.blob)[number] for entry, lines in sides for number in lines)

    groups = patch.groups() if bumps else []
    chosen = [group for group in groups if any(map(moves_one, group))]
    hunks = [hunk for group in chosen for hunk in group]
    if not hunks or len(chosen) == len(groups):
        return hunks
    return hunks if same_failure.outcome(run(patch.commit(hunks)), at_culprit) is Outcome.FAIL else []
