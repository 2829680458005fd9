"""The releases of dependencies and tools that a result proves to be at fault."""

from firstbad.model import Status
from firstbad.result import Result

MOST_RELEASES, LONGEST_NAME = 10, 300


def dependency(result: Result) -> str:
    """The first proved package, as `name==version`."""
    moved = [(each.name, each.after) for each in result.drift if each.proved and each.kind == "package"]
    bumped = [(bump.package, bump.after) for bump in result.bumps if bump.proved]
    return next((f"{name}=={version}"[:LONGEST_NAME] for name, version in (*moved, *bumped) if version), "")


def at_fault(result: Result) -> tuple[str, ...]:
    """Those that get an issue, since no commit is guilty. Installers differ in how they spell a name."""
    proved = [each for each in result.drift if each.proved] if result.status is Status.GOOD_FAILS else []
    return tuple(
        f"{each.name.lower().replace('_', '-').replace('.', '-')}=={each.after}"[:LONGEST_NAME]
        for each in proved[:MOST_RELEASES]
    )
