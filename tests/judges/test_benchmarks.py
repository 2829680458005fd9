import contextlib
import json
import math
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firstbad.judges import benchmarks
from firstbad.judges.benchmarks import from_file, from_output
from firstbad.report.reasons.readings import Unreadable

FILES = Path(__file__).parent / "metric_files"  # The tools' own output, but for custom.json.
LONG = "parse/a rather long benchmark name [ns]"
GO = "example.invalid/codec.Benchmark"
EXPECTED = {
    "pytest-benchmark.json": {
        "test_b.py::test_sum[10] [s]": 6.11e-7,
        "test_b.py::test_sum[1000] [s]": 1.949e-5,
    },
    "hyperfine.json": {"sleep 0.01 [s]": 0.013263, "true [s]": 0.005032},
    "google-benchmark.json": {"BM_Add [ns]": 3.993},
    "criterion.txt": {"sum [ns]": 605.1, LONG: 20.084},
    "criterion-bencher.txt": {"sum [ns]": 592, LONG: 19},
    "criterion-estimates.json": {"benchmark [ns]": 592.34},
    "custom.json": {"Bundle size [kB]": 412.5, "p95 [ms]": 40},
    "go.txt": {
        f"{GO}Repeat [ns/op]": 120.52,
        f"{GO}Repeat [MB/s]": 551.77,
        f"{GO}Repeat [B/op]": 64,
        f"{GO}Repeat [allocs/op]": 1,
        f"{GO}Sizes/n=1 [ns/op]": 139.4,
        f"{GO}Sizes/n=1 [B/op]": 3,
        f"{GO}Sizes/n=1 [allocs/op]": 0,
    },
}


@pytest.mark.parametrize("name", EXPECTED)
def test_each_tools_file_is_recognised(name):
    assert from_file((FILES / name).read_bytes()).values == pytest.approx(EXPECTED[name], rel=1e-3)


@pytest.mark.parametrize("name", EXPECTED)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_a_file_saved_on_windows_reads_the_same(name, encoding):
    text = (FILES / name).read_text()
    assert from_file(text.replace("\n", "\r\n").encode(encoding)) == from_file(text.encode())


def test_criterion_in_colour_and_in_changing_units():
    text = "\x1b[32mfib 20\x1b[0m    time:   [\x1b[2m990.1 ns\x1b[0m 1.002 µs 1.1 µs]\n  change: [-1% +0.1% +1%]\n"
    assert (
        from_file(text.encode()).values
        == from_file(text.encode("cp1252")).values
        == pytest.approx({"fib 20 [ns]": 1002})
    )


def test_cargo_criterions_messages():
    lines = [
        {"reason": "benchmark-complete", "id": "norm", "unit": "ns", "typical": {"estimate": 3419.4}},
        {"reason": "group-complete", "group_name": "norm", "benchmarks": ["norm"]},
    ]
    assert from_file("\n".join(map(json.dumps, lines)).encode()).values == {"norm [ns]": 3419.4}


@pytest.mark.parametrize(
    "data",
    [
        b'{"benchmarks": [{"name": "a", "stats": {"mean": 2}}]}',
        b'{"results": [{"command": "a", "mean": 2}]}',
        b'{"mean": {"point_estimate": 2}}',
    ],
)
def test_the_mean_stands_in_for_a_missing_median(data):
    assert list(from_file(data).values.values()) == [2]


def test_a_key_gives_back_its_name_and_unit():
    [key] = from_file(b'[{"name": "a [1]", "unit": "x [y]", "value": "7"}]').values
    assert benchmarks.name_and_unit(key) == ("a [1]", "x (y]")


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (b" \n", "is empty"),
        (b'{"results": [{"command": "a", "me', "not valid JSON .line 1"),
        (b"hello\n", "no results of pytest-benchmark"),
        (b'[{"name": "a", "value": NaN}, {"name": "b", "value": true}]', "no results"),
        (b'[{"name": "a", "value": 1' + b"0" * 400 + b"}]", "no results"),
        (b'[{"name": "a", "value": 1' + b"0" * 5000 + b"}]", "nesting or numbers"),
        (b"[" * 100_000, "nesting or numbers"),
        (b" " * (benchmarks.MAX_FILE_BYTES + 1), "limit of 16 MB"),
        (json.dumps([{"name": str(n), "value": 1} for n in range(2001)]).encode(), "limit of 2,000"),
    ],
    ids=range(9),
)
def test_what_cannot_be_read_says_why(data, complaint):
    with pytest.raises(Unreadable, match=complaint):
        from_file(data)


@pytest.mark.parametrize(
    ("output", "value"),
    [
        ("p95=40.5\n", 40.5),
        ("p95=1\r\np95=2\r\n", 2),
        ("p95=\x1b[1m300\x1b[0m\n", 300),
        ("p95=1,234.5", 1234.5),
        ("p95=1,234", 1234),
        ("p95=40,5", 40.5),
        ("p95=0,405", 0.405),
        ("p95=12.", 12),
        ("p95=-1e-3", -0.001),
    ],
)
def test_the_last_match_of_a_regex(output, value):
    assert from_output(r"^p95=(\S+)$", output) == {"metric []": value}


@pytest.mark.parametrize(
    ("pattern", "output", "read"),
    [
        (r"took ([\d.]+)", "took 2.7 s in all", {"metric [s]": 2.7}),
        (r"took (\S+)", "took 900µs", {"metric [µs]": 900}),
        (r"took ([\d.]+)", "took 1m30s", {"metric [min]": 1.5}),
        (r"(\d+)", "40 requests per second", {"metric [requests per second]": 40}),
        (r"n=(\d+)", "n=5 s=3", {"metric []": 5}),
        (r"n=(\d+)", "n=5 samples\nms", {"metric []": 5}),
    ],
)
def test_a_unit_after_the_match_is_kept(pattern, output, read):
    assert from_output(pattern, output) == read


def test_go_rows_differ_by_package_and_processors_and_repeat_by_count():
    rows = ["pkg: a", "BenchmarkX 9 1 ns/op", *(f"BenchmarkX-4 9 {n} ns/op NaN hits" for n in (4, 90, 5))]
    read = from_file(
        "\n".join([*rows, "pkg: b", "Unit hits better=higher", "BenchmarkX-4 9 7 hits"]).encode()
    )
    assert read.values == {
        "a.BenchmarkX-1 [ns/op]": 1,
        "a.BenchmarkX-4 [ns/op]": 5,
        "b.BenchmarkX-4 [hits]": 7,
    }
    assert (set(read.no_number), read.higher_is_better) == (
        {"a.BenchmarkX-4"},
        {"b.BenchmarkX-4 [hits]": True},
    )


def test_other_rows_of_one_name_are_never_averaged():
    rows = [{"name": "a", "group": "x"}, {"name": "a", "group": "y"}, {"name": "b"}, {"name": "b"}]
    read = from_file(json.dumps([{**row, "value": n} for n, row in enumerate(rows)]).encode())
    assert read.values == {"a (x) []": 0, "a (y) []": 1, "b (1 of 2) []": 2, "b (2 of 2) []": 3}


@pytest.mark.parametrize("output", ["", "p95=fast", "p95=nan", "p95=inf", "p95=1e999"])
def test_output_with_no_number(output):
    with pytest.raises(Unreadable):
        from_output(r"p95=(\S+)", output)


def read_or_refuse(data):
    with contextlib.suppress(Unreadable):
        values = from_file(data).values
        assert all(isinstance(value, float) and math.isfinite(value) for value in values.values())
        assert "".join(values).encode()


WORDS = [
    "benchmarks",
    "results",
    "stats",
    "median",
    "mean",
    "name",
    "fullname",
    "run_name",
    "command",
    "value",
    "unit",
    "real_time",
    "time_unit",
    "reason",
    "benchmark-complete",
    "typical",
    "estimate",
    "point_estimate",
    "id",
    "run_type",
    "aggregate",
    "ns",
]
DOCUMENTS = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.sampled_from([*WORDS, "\ud800", "1e400"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(WORDS), inner, max_size=5),
    max_leaves=12,
)


@settings(max_examples=150)
@given(DOCUMENTS)
def test_any_json_is_read_or_refused(document):
    read_or_refuse(json.dumps(document).encode())


@settings(max_examples=300)
@given(st.sampled_from(sorted(EXPECTED)), st.floats(0, 1), st.integers(0, 20), st.binary(max_size=6))
def test_a_damaged_file_is_read_or_refused(name, where, lost, noise):
    data = (FILES / name).read_bytes()
    at = int(where * len(data))
    read_or_refuse(data[:at] + noise + data[at + lost :])
