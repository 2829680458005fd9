import pytest

from firstbad.judges.units import convert, parse


@pytest.mark.parametrize(
    ("unit", "wanted", "factor"),
    [
        ("s", "ms", 1000),
        ("Seconds", "MS", 1000),
        ("µs/op", "ns/iter", 1000),
        ("μs", "us", 1),
        ("MiB", "KiB", 1024),
        ("mb", "Bytes", 1e6),
        ("kB/op", "B/op", 1000),
        ("GB/s", "MB/sec", 1000),
        ("Mbps", "kB/s", 125),
        ("ops/ms", "iterations per second", 1000),
        ("Mops/s", "ops/sec", 1e6),
        ("ms", "MB", None),
        ("ops/s", "s/op", None),
        ("allocs/op", "B/op", None),
        ("", "ms", None),
    ],
)
def test_conversion(unit, wanted, factor):
    assert convert(1, unit, wanted) == factor


@pytest.mark.parametrize(
    ("units", "higher"),
    [
        (("ops/s", "MB/s", "req/min", "fps", "QPS", "rows per second", "kHz", "throughput"), True),
        (("ms", "ns/op", "MB", "B/op", "allocs/op", "s/file"), False),
        (("", "%", "score", "errors/s"), None),
    ],
)
def test_direction(units, higher):
    assert {parse(unit).higher_is_better for unit in units} == {higher}
