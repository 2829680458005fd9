import re

import pytest

from firstbad.report.figures import amount, movement
from firstbad.report.markdown.chart import MAX_POINTS, metric_chart
from firstbad.result import MetricChange, Samples


def change(levels, name="p95", unit="s"):
    series = tuple(Samples(f"{at:07}" + "a" * 33, (level,)) for at, level in enumerate(levels))
    return MetricChange(name, unit, series[0], series[-1], 6.5, (6.1, 6.9), series)


def test_a_bar_for_each_median_and_the_culprits_apart():
    metric = change([0.04, 0.041, 0.3])
    assert metric_chart(metric, metric.series[2].sha).splitlines()[2:] == [
        "xychart-beta",
        '    title "p95 at the measured commits"',
        '    x-axis ["0000000", "0000001", "0000002"]',
        '    y-axis "ms" 1 --> 339',
        "    bar [1, 1, 300]",
        "    bar [40, 41, 1]",
        "```",
    ]


def test_a_long_series_keeps_its_ends_and_both_sides_of_each_step():
    metric = change([1] * 20 + [2] * 20 + [3] * 20)
    labels = [int(label) for label in re.findall(r'"(\d{7})"', metric_chart(metric, metric.series[20].sha))]
    assert len(labels) == MAX_POINTS
    assert {0, 19, 20, 39, 40, 59} <= set(labels)


def test_a_name_stays_text():
    chart = metric_chart(change([1, 2], name='a"\n```\n%%{init}%% <b> @all', unit='"'), None)
    assert '    title "a init b all at the measured commits"' in chart.splitlines()
    assert chart.count("```") == 2


@pytest.mark.parametrize("levels", [[1e-9, 2e-9], [1e20, 2e20], [0, 0], [-3, -1]])
def test_numbers_have_no_exponent_and_the_axis_has_a_height(levels):
    low, high = re.search(
        r'" (-?[\d.]+) --> (-?[\d.]+)\n', metric_chart(change(levels, unit=""), None)
    ).groups()
    assert float(low) <= min(levels) <= max(levels) < float(high)


def test_one_commit_makes_no_chart():
    assert metric_chart(change([1]), None) == ""


@pytest.mark.parametrize(
    ("value", "unit", "text"),
    [(0.0412, "s", "41.2 ms"), (1520, "ns/op", "1.52 µs/op"), (12345.6, "kB", "12,346 kB"), (0, "s", "0 s")],
)
def test_amounts(value, unit, text):
    assert amount(value, unit) == text


def test_a_movement_gives_size_and_interval_but_no_share_of_zero():
    assert movement(change([0.04, 0.3])) == "from 40 ms to 300 ms (+650%, interval +610% to +690%)"
    assert movement(change([0, 3], unit="allocs/op")) == "from 0 allocs/op to 3 allocs/op"
