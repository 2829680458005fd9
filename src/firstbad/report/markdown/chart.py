"""The metric along the range, as a Mermaid chart for GitHub's Markdown."""

import re
from statistics import median

from firstbad.report.figures import axis_range, readable_unit
from firstbad.result import MetricChange, Samples

MAX_POINTS = 12  # More labels than this overlap at GitHub's width.


def metric_chart(metric: MetricChange, culprit: str | None) -> str:
    """A fenced block: a bar for each measured commit's median, and the culprit's in red."""
    series = _thinned([point for point in metric.series if point.values], culprit)
    if len(series) < 2:
        return ""
    factor, unit = readable_unit(max(abs(median(point.values)) for point in series), metric.unit)
    levels = [median(point.values) * factor for point in series]
    low, high = axis_range(levels)
    labels = ", ".join(f'"{_label(point.sha[:7])}"' for point in series)
    title = _label(metric.name) or "metric"
    lines = [
        "```mermaid",
        '%%{init: {"xyChart": {"width": 860, "height": 320}, '
        '"themeVariables": {"xyChart": {"plotColorPalette": "#e5534b, #8c959f"}}}}%%',
        "xychart-beta",
        f'    title "{title} at the measured commits"',
        f"    x-axis [{labels}]",
        f'    y-axis "{_label(unit) or "median"}" {_plain(low)} --> {_plain(high)}',
    ]
    # A series has one colour, so the culprit is a series of its own, behind the others.
    for is_culprit in (True, False):
        pairs = zip(series, levels, strict=True)
        bars = (level if (point.sha == culprit) is is_culprit else low for point, level in pairs)
        lines.append(f"    bar [{', '.join(map(_plain, bars))}]")
    return "\n".join([*lines, "```"])


def _thinned(series: list[Samples], culprit: str | None) -> list[Samples]:
    """Drop the points that say least: those closest in level to both neighbours."""
    kept = list(series)
    while len(kept) > MAX_POINTS:
        levels = [median(point.values) for point in kept]
        spare = [at for at in range(1, len(kept) - 1) if culprit not in (kept[at].sha, kept[at + 1].sha)]
        del kept[min(spare, key=lambda at: max(levels[at - 1 : at + 2]) - min(levels[at - 1 : at + 2]))]
    return kept


def _label(text: str) -> str:
    """Mermaid has no escape that every version honours, so only harmless characters stay."""
    return re.sub(r"[^\w./()\[\]=+-]+", " ", text).strip()[:60]


def _plain(value: float) -> str:
    """Mermaid reads no exponents."""
    return f"{float(f'{value:.5g}'):.12f}".rstrip("0").rstrip(".")
