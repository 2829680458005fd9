"""Packages, their releases, and the moment as of which they are installed."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time

PYPI, NPM = "pypi", "npm"
OF_COMMIT = "commit"
_VERSION = re.compile(r"v?(?:(\d{1,9})!)?(\d{1,18}(?:\.\d{1,18})*)(.*?)(?:\+.*)?", re.DOTALL)
_POST_RELEASE = re.compile(r"[._-]?post\d*")

VersionOrder = tuple[int, tuple[int, ...], int, tuple[str, ...]]


@dataclass(frozen=True)
class Release:
    version: str
    time: float  # When its first file was uploaded, as a Unix time.


@dataclass(frozen=True)
class Package:
    """What one run had of a package."""

    registry: str
    name: str  # As its registry compares names.
    versions: tuple[str, ...] = ()  # Those that were really installed, oldest first.
    title: str = ""  # Its own spelling of the name, where that differs.
    needed_by: tuple[str, ...] = ()
    published: float | None = None  # Of the newest of them, where the filtering index saw it.
    temporary: bool = False  # An environment that is gone had it, as when it builds a wheel.
    asked: bool = False  # An installer asked the filtering index for it.
    undated: bool = False  # Its index does not say when it was published.
    too_new: bool = False  # A release that was hidden got installed all the same.
    hidden: tuple[Release, ...] = ()  # Newer releases that were left out, unless an earlier run lists them.

    @property
    def key(self) -> str:
        return f"{self.registry}:{self.name}"


@dataclass(frozen=True)
class AsOf:
    """What a run installs. With no field set it is today's packages, through the filtering index."""

    time: float | None = None  # Later releases are hidden.
    of_commit: bool = False  # `time` is each commit's own.
    until: tuple[tuple[str, float], ...] = ()  # Packages with a time of their own, by `Package.key`.
    toolchains: tuple[tuple[str, str], ...] = ()  # Versions by name, in place of today's.
    actions: tuple[tuple[str, str], ...] = ()  # Commits by `owner/name@ref`, likewise.
    below: tuple[
        tuple[str, str], ...
    ] = ()  # By `Package.key`, a version that is hidden with all higher ones.

    @classmethod
    def parse(cls, text: str) -> "AsOf":
        """A day counts up to its end, and a time with no zone is UTC. Raises ValueError."""
        if text.lower() == OF_COMMIT:
            return cls(of_commit=True)
        if len(text) <= len("2000-01-01"):
            return cls(datetime.combine(date.fromisoformat(text), time(23, 59, 59), UTC).timestamp())
        return cls(read_time(text))

    @property
    def text(self) -> str | None:
        """As `--as-of` takes it."""
        if self.time is None:
            return OF_COMMIT if self.of_commit else None
        return f"{datetime.fromtimestamp(self.time, UTC):%Y-%m-%dT%H:%M:%SZ}"

    def limit(self, key: str) -> float | None:
        return dict(self.until).get(key, self.time)

    def with_limits(self, until: dict[str, float]) -> "AsOf":
        return replace(self, until=tuple(sorted((dict(self.until) | until).items())))


def read_time(text: str) -> float:
    moment = datetime.fromisoformat(text.upper())
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def normalized(registry: str, name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower() if registry == PYPI else name


def version_order(version: str) -> VersionOrder:
    """Sorts the versions of Python packages and semantic versions alike."""
    if not (found := _VERSION.fullmatch(version.lower())):
        return -1, (), 0, (version,)
    numbers = [int(number) for number in found[2].split(".")]
    while numbers and not numbers[-1]:
        numbers.pop()
    stage = 0 if not found[3] else 1 if _POST_RELEASE.fullmatch(found[3]) else -1
    rest = tuple(part.zfill(20) if part.isdigit() else part for part in re.findall(r"\d+|[a-z]+", found[3]))
    return int(found[1] or 0), tuple(numbers), stage, rest


def is_prerelease(version: str) -> bool:
    return version_order(version)[2] < 0
