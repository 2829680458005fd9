"""What we remember between runs. It is kept in the hidden marker on the first line of our own posts."""

import base64
import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeVar

from firstbad import records

MARKER_START = "<!-- firstbad"
_MARKER = re.compile(rf"{MARKER_START} v1 ([A-Za-z0-9+/=]+) -->")
MOST_TESTS = 200
T = TypeVar("T")


@dataclass(frozen=True)
class CheckName:
    """A step of a workflow, by the names that the API shows."""

    workflow: str = ""
    job: str = ""
    step: str = ""
    occurrence: int = 0

    @property
    def for_any_leg(self) -> tuple[str, str, str]:
        """Equal for all legs of a matrix: which of them fails first is chance."""
        return self.workflow, self.job.partition(" (")[0], self.step


@dataclass(frozen=True)
class Record:
    kind: Literal["breakage", "answer", "baseline"]
    key: str  # Two posts in one place with the same key are one post.
    check: CheckName = CheckName()
    branch: str = ""
    run: int = 0
    good: str = ""  # For a benchmark, the baseline.
    bad: str = ""
    hunted: tuple[str, ...] = ()
    failing: tuple[str, ...] = ()  # Digests of the tests that this post accounts for.
    status: str = ""
    culprit: str = ""
    parent: str = ""
    latest: str = ""  # The newest commit at which the same failure was seen again.
    fixed: str = ""
    good_run_at: float = 0.0  # When the last green run began.
    dependency: str = ""
    releases: tuple[str, ...] = ()  # Proved to be at fault, with no commit guilty. Each has one issue.
    also: tuple["Record", ...] = ()  # The other checks that those releases break.

    @property
    def each_check(self) -> tuple["Record", ...]:
        return (replace(self, also=()), *self.also)

    @property
    def marker(self) -> str:
        fields = {name: value for name, value in dump(self).items() if value or name == "key"}
        text = json.dumps(fields, separators=(",", ":"))
        return f"{MARKER_START} v1 {base64.b64encode(text.encode()).decode()} -->"

    @classmethod
    def of(cls, body: str) -> "Record | None":
        match = _MARKER.match(body)
        try:
            record = load(cls, base64.b64decode(match[1])) if match else None
        except (ValueError, RecursionError):
            return None
        if record is None:
            return None
        commits = (
            sha
            for one in record.each_check
            for sha in (one.good, one.bad, one.culprit, one.parent, one.latest, one.fixed)
        )
        return record if all(is_full_id(sha) for sha in commits if sha) else None

    def written_on(self, body: str) -> str:
        return _MARKER.sub(self.marker, body, count=1)


def dump(value: object) -> Any:
    """In version 1 of markers and plans, `check` is stored as `spot`."""
    return _renamed(records.dump(value), "check", "spot")


def load(kind: type[T], text: bytes) -> T:
    return records.load(kind, _renamed(json.loads(text), "spot", "check"), kind.__name__)


def _renamed(data: Any, old: str, new: str) -> Any:
    if isinstance(data, list):
        return [_renamed(item, old, new) for item in data]
    if not isinstance(data, dict):
        return data
    return {new if key == old else key: _renamed(item, old, new) for key, item in data.items()}


def is_full_id(text: str) -> bool:
    return re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", text) is not None


def digest(*parts: str) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:8]


def digests(tests: Iterable[str]) -> tuple[str, ...]:
    """Empty for a mass failure, within which single tests are not told apart."""
    found = tuple(sorted({digest(test) for test in tests}))
    return found if len(found) <= MOST_TESTS else ()
