"""The metric along the range as SVG: every sample, and a line through the medians."""

import math
from html import escape
from statistics import median

from firstbad.model import counted, short
from firstbad.report.figures import amount, axis_range
from firstbad.result import MetricChange

WIDTH, HEIGHT = 860, 340
LEFT, RIGHT, TOP, BOTTOM = 84, 840, 24, 270
MAX_LABELS = 40


def metric_svg(metric: MetricChange, culprit: str | None) -> str:
    series = [point for point in metric.series if point.values]
    if len(series) < 2:
        return ""
    medians = [median(point.values) for point in series]
    # The axis follows the bulk of the samples. An outlier is drawn at its edge.
    samples = sorted(value for point in series for value in point.values)
    outliers = len(samples) // 30
    low, high = axis_range([*medians, samples[outliers], samples[-1 - outliers]])
    step = (RIGHT - LEFT) / len(series)
    xs = [round(LEFT + step * (at + 0.5), 1) for at in range(len(series))]

    def y(value: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * min(max((value - low) / (high - low), 0), 1), 1)

    parts = []
    for tick in _ticks(low, high):
        parts.append(f'<path class="grid" d="M{LEFT} {y(tick)}H{RIGHT}"/>')
        label = escape(amount(tick, metric.unit)[:14])
        parts.append(f'<text x="{LEFT - 8}" y="{y(tick) + 4}" text-anchor="end">{label}</text>')
    path = " ".join(f"{x},{y(level)}" for x, level in zip(xs, medians, strict=True))
    parts.append(f'<polyline class="trend" points="{path}"/>')
    for at, (x, point, level) in enumerate(zip(xs, series, medians, strict=True)):
        is_culprit, name = point.sha == culprit, escape(short(point.sha))
        tip = escape(f"{amount(level, metric.unit)}, median of {counted(len(point.values), 'run')}")
        parts.append(f'<g class="{"culprit" if is_culprit else "commit"}"><title>{name}: {tip}</title>')
        if is_culprit:
            parts.append(f'<path class="marker" d="M{x} {TOP}V{BOTTOM}"/>')
            parts.append(f'<text x="{x}" y="{TOP - 8}" text-anchor="middle">culprit</text>')
        parts += [f'<circle class="sample" cx="{x}" cy="{y(value)}" r="2.5"/>' for value in point.values]
        parts.append(f'<circle cx="{x}" cy="{y(level)}" r="4.5"/>')
        if is_culprit or at % math.ceil(len(series) / MAX_LABELS) == 0:
            place = f"translate({x + 4} {BOTTOM + 14}) rotate(-45)"
            parts.append(f'<text transform="{place}" text-anchor="end">{name}</text>')
        parts.append("</g>")
    title = escape(f"{metric.name} at the measured commits, oldest first")
    return f'<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="{title}">{"".join(parts)}</svg>'


def _ticks(low: float, high: float) -> list[float]:
    power = 10.0 ** math.floor(math.log10((high - low) / 6))
    gap = next(power * factor for factor in (1, 2, 5, 10, 20) if (high - low) / (power * factor) <= 6)
    return [gap * count for count in range(math.ceil(low / gap), math.floor(high / gap) + 1)]
