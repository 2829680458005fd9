"""What an index says of one package, whichever registry it is."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Mapping

from firstbad.packages import Release, is_prerelease, read_time, version_order

Link = Callable[[str, str], str]  # From a file's address and version, the address to give an installer.


class PackagePage(ABC):
    # Whether an installer may go from a final release to a pre-release, as with `pip install --pre`.
    offers_prereleases = False

    def __init__(self, times: Mapping[str, float | None], yanked: Collection[str] = ()) -> None:
        self.undated = None in times.values()
        self._yanked = yanked
        self._releases = []
        # Versions that share a moment get a millisecond each, so that a limit can lie between them.
        taken: Counter[float] = Counter()
        for version in sorted(times, key=version_order, reverse=True):
            if (time := times[version]) is not None:
                self._releases.append(Release(version, time - taken[time] / 1000))
                taken[time] += 1

    def published(self, version: str) -> float | None:
        wanted = version_order(version)
        return next((each.time for each in self._releases if version_order(each.version) == wanted), None)

    def later_than(self, limit: float | None) -> set[str]:
        return {each.version for each in self._releases if limit is not None and each.time > limit}

    def from_version(self, version: str | None) -> set[str]:
        """It and all higher ones, with their pre-releases."""
        if version is None:
            return set()
        first = version_order(version) if is_prerelease(version) else version_order(version)[:2]
        return {each.version for each in self._releases if version_order(each.version) >= first}

    def upgrades(self, limit: float | None, installed: Collection[str]) -> tuple[Release, ...]:
        """The hidden releases that an installer might take in place of these versions."""
        hidden, oldest = self.later_than(limit), min(installed, key=version_order, default="")
        with_prereleases = self.offers_prereleases or any(map(is_prerelease, installed))
        return tuple(
            each
            for each in reversed(self._releases)
            if each.version in hidden
            and each.version not in self._yanked
            and version_order(each.version) > version_order(oldest)
            and (with_prereleases or not is_prerelease(each.version))
        )

    @abstractmethod
    def render(self, hidden: Collection[str], accept: str, link: Link) -> tuple[str, bytes]:
        """Its content type and body, without these versions."""


def time_or_none(text: object) -> float | None:
    try:
        return read_time(text) if isinstance(text, str) else None
    except ValueError:
        return None
