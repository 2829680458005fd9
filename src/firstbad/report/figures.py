"""Numbers and short lists as people read them."""

import re
from collections.abc import Callable, Sequence
from statistics import median
from typing import TypeVar

from firstbad.result import MetricChange

T = TypeVar("T")
LONGEST_COMMAND = 64
_NANOSECONDS = {"ns": 1.0, "us": 1e3, "µs": 1e3, "ms": 1e6, "s": 1e9}


def readable_unit(value: float, unit: str) -> tuple[float, str]:
    """The factor and the unit that show this value with few digits. Only times are converted."""
    base, slash, per = unit.partition("/")
    if base not in _NANOSECONDS or not value:
        return 1.0, unit
    fitting = [name for name in ("s", "ms", "µs") if abs(value) * _NANOSECONDS[base] >= _NANOSECONDS[name]]
    chosen = fitting[0] if fitting else "ns"
    return _NANOSECONDS[base] / _NANOSECONDS[chosen], chosen + slash + per


def amount(value: float, unit: str = "") -> str:
    factor, unit = readable_unit(value, unit)
    value *= factor
    digits = f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"
    return f"{digits} {unit}".rstrip()


def percent(fraction: float) -> str:
    return f"{fraction:+,.0%}" if abs(fraction) >= 0.9995 else f"{fraction:+z.1%}"


def movement(metric: MetricChange) -> str:
    before, after = median(metric.before.values), median(metric.after.values)
    text = f"from {amount(before, metric.unit)} to {amount(after, metric.unit)}"
    if not before:
        return text
    low, high = map(percent, metric.interval)
    interval = "" if low == high else f", interval {low} to {high}"
    return f"{text} ({percent(metric.change)}{interval})"


def axis_range(values: Sequence[float]) -> tuple[float, float]:
    low, high = min(values), max(values)
    margin = max(0.15 * (high - low), 0.02 * abs(high)) or 1.0
    return (max(low - margin, 0.0) if low >= 0 else low - margin), high + margin


def first_few(items: Sequence[T], most: int, show: Callable[[T], str]) -> str:
    """Such as `a, b and 3 more`."""
    shown = ", ".join(map(show, items[:most]))
    return f"{shown} and {len(items) - most:,} more" if items[most:] else shown


def listed(tests: Sequence[str]) -> str:
    return first_few(tests, 2, lambda test: "`" + test.replace("`", "'") + "`")


def what_ran(tests: Sequence[str], step: str, command: str) -> str:
    """What is hunted, by name: the tests, or else the workflow's step, or else the command."""
    if tests:
        return listed(tests)
    if step:
        return f"the step {listed([step])}"
    line = " ".join(command.split())
    if len(line) > LONGEST_COMMAND:  # Variables and folders say the least.
        line = re.sub(r"(?<!\S)/\S*/", "…/", re.sub(r"^(\w+=[^\s'\"]* )+", "", line))
    if len(line) > LONGEST_COMMAND:
        line = f"{line[:24]}…{line[25 - LONGEST_COMMAND :]}"
    return listed([line]) if line else "the command"
