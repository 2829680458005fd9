"""What a search by numbers says on its way."""

from collections.abc import Iterable, Sequence
from enum import Enum

from firstbad.errors import Stopped
from firstbad.model import short
from firstbad.report.figures import first_few, movement
from firstbad.request import Options
from firstbad.result import MetricChange

NO_SUCH_BENCHMARK = "no such benchmark"
MOST_NAMED = 30


class Rows(Enum):
    HIGHER_IS_BETTER = "Taken as better when higher, as a rate is: {}."
    LOWER_IS_BETTER = "Taken as better when lower, in spite of `--higher-is-better`: {}."
    OTHER_SIDE_OF_THRESHOLD = "Not compared, because `--threshold` limits numbers that go the other way: {}."
    OTHER_UNIT = "Not compared, because the units at the two ends cannot be converted: {}."
    ONLY_AT_GOOD = "Not compared, because the bad end gives no number for it: {}."
    ONLY_AT_BAD = "Not compared, because the good end gives no number for it: {}."
    SOMETIMES_MISSING = "Some runs gave no number that can be compared for {}."


def went(metric: MetricChange, options: Options) -> str:
    name = f"`{metric.name}`" if options.metric_file else f"the {metric.name}"
    return f"{name} went {movement(metric)}"


def measuring(good: str, bad: str) -> str:
    return f"Measuring {short(good)} and {short(bad)} in turn."


def stopped_looking_for_steps(stop: Stopped) -> str:
    return f"{stop} while looking for further steps; `--resume` goes on from there."


def numbers_ceased(sha: str) -> str:
    return f"{short(sha)} stopped giving numbers, so there may be further steps."


def further_range(metric: MetricChange, options: Options) -> str:
    ends = f"{short(metric.before.sha)} and {short(metric.after.sha)}"
    return f"Between {ends}, behind commits that cannot be measured, {went(metric, options)}."


def more_than_explained(metric: MetricChange, options: Options) -> str:
    return f"Over the whole range {went(metric, options)}, which is more than the commits named explain."


def not_searched(names: Sequence[str]) -> str:
    return f"Also worse, and not searched: {_named((name, '') for name in names)}."


def about(kind: Rows, rows: Iterable[tuple[str, str]]) -> str:
    """Each row is a name and a unit."""
    return kind.value.format(_named(rows))


def not_numbers(names: Iterable[str]) -> str:
    return f"The result file has no readable number for {_named((name, '') for name in names)}."


def _named(rows: Iterable[tuple[str, str]]) -> str:
    def shown(row: tuple[str, str]) -> str:
        return " in ".join("`" + part.replace("`", "'") + "`" for part in row if part)

    return first_few(list(dict.fromkeys(rows)), MOST_NAMED, shown)
