"""How a run is judged, as plain records. They key the journal and travel with the predicate."""

from dataclasses import dataclass

PICTURES = "pictures"  # A folder of the output.


@dataclass(frozen=True)
class ByTests:
    """By the failure's tests, or by the exit code when it names none."""

    ids_at: str  # The commit at which the tests have the ids that the failure gives.
    narrow: bool = False  # Run only those tests.
    find_fix: bool = False  # The failing end is the older one.
    stop_early: bool = False  # Run the whole command only as far as the last of those tests.


@dataclass(frozen=True)
class ByNumber:
    """With neither `pattern` nor `path`, the number is the duration."""

    pattern: str | None = None
    path: str | None = None
    higher_is_better: bool = False  # For the benchmark that `limit` applies to.
    tolerated: int | None = 0  # An exit code besides 0 that does not spoil the number. None: any.
    name: str | None = None  # The benchmark that `limit` applies to; the only one by default.
    limit: float | None = None  # Without one, every measured run passes.


@dataclass(frozen=True)
class ByPicture:
    """`models` name files in the output's `pictures` folder: the baseline, then two pictures of one commit.

    With none, every picture passes. A fourth is the bad end's: then only a difference in its place counts.
    """

    path: str
    models: tuple[str, ...] = ()


JudgeSettings = ByTests | ByNumber | ByPicture
