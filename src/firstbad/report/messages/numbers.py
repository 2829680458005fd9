"""What a search by numbers says on its way."""

from collections.abc import Sequence

from firstbad.errors import Stopped
from firstbad.model import short
from firstbad.report.figures import listed, movement
from firstbad.request import Options
from firstbad.result import MetricChange

NO_SUCH_BENCHMARK = "no such benchmark"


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
    return f"Also worse, and not searched: {listed(names)}."


def looks_like_rate(unit: str) -> str:
    return f"`{unit}` looks like a rate. If more is better, add `--higher-is-better`."
