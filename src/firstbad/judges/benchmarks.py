"""Reads measurements from a command's output, or from the result file of a benchmark tool.

A reading maps a key to a number. The key is the benchmark's name and then its unit in brackets, so that the
unit survives in the journal.
"""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from statistics import median
from typing import Any

from firstbad.report.reasons.readings import Flaw, Unreadable
from firstbad.text import decode

MAX_FILE_BYTES = 16 * 1024 * 1024
MAX_BENCHMARKS = 2000
MAX_LINE = 2000

_NANOSECONDS = {"ps": 1e-3, "ns": 1.0, "us": 1e3, "µs": 1e3, "μs": 1e3, "ms": 1e6, "s": 1e9}
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_GO_NAME = re.compile(r"(Benchmark\S*?)(?:-\d+)?(?:\s|$)")
_GO_RESULT = re.compile(r"\s*\d+((?:\s+[-+.\deE]+ \S+)+)\s*")
_CRITERION = re.compile(r"time: +\[\S+ \S+ (\S+) (\S+) \S+ \S+\]")
_BENCHER = re.compile(r"test (.+) \.\.\. bench: +([\d,.]+) ns/iter")

Entry = tuple[Any, Any, Any]  # Name, unit and value, as yet unchecked.


def key(name: str, unit: str) -> str:
    return f"{name} [{unit}]"


def name_and_unit(metric_key: str) -> tuple[str, str]:
    name, _, unit = metric_key.rpartition(" [")
    return name, unit[:-1]


def from_output(pattern: str, output: str) -> float:
    """The first group of the last match: a summary follows the warm-up, and the echo of a script."""
    text = _COLOUR.sub("", output).replace("\r\n", "\n")
    groups = [match[1] for match in re.finditer(pattern, text, re.MULTILINE) if match[1] is not None]
    if not groups:
        raise Unreadable(Flaw.NO_MATCH)
    return _number(groups[-1])


def _number(text: str) -> float:
    digits = text.strip().rstrip(".,")
    if re.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", digits):
        digits = digits.replace(",", "")
    elif re.fullmatch(r"[-+]?(\d+,(\d{1,2}|\d{4,})|0,\d+)", digits):
        digits = digits.replace(",", ".")
    try:
        value = float(digits)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise Unreadable(Flaw.NO_NUMBER, text[:40])
    return value


def from_file(data: bytes, default_name: str = "benchmark") -> dict[str, float]:
    """Recognises the format. `default_name` is for Criterion's estimates.json, which holds no name."""
    if len(data) > MAX_FILE_BYTES:
        raise Unreadable(Flaw.LARGE_RESULT, MAX_FILE_BYTES >> 20)
    text = decode(data)
    if not text.strip():
        raise Unreadable(Flaw.EMPTY)
    repeats: dict[str, list[float]] = defaultdict(list)
    for name, unit, value in _entries(text, default_name):
        if (number := _finite(value)) is not None and isinstance(name, str):
            repeats[key(_tidy(name)[:300], _tidy(str(unit or "")).replace("[", "(")[:40])].append(number)
        if len(repeats) > MAX_BENCHMARKS:
            raise Unreadable(Flaw.MANY_BENCHMARKS, MAX_BENCHMARKS)
    if not repeats:
        raise Unreadable(Flaw.NO_RESULTS)
    return {name: median(values) for name, values in repeats.items()}


def _tidy(text: str) -> str:
    return " ".join(_COLOUR.sub("", text).replace("\0", "").encode(errors="replace").decode().split())


def _finite(value: Any) -> float | None:
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    try:
        number = _number(value) if isinstance(value, str) else float(value)
    except (Unreadable, OverflowError):
        return None
    return number if abs(number) < 1e100 else None


def _entries(text: str, default_name: str) -> Iterator[Entry]:
    if not re.match(r"\s*(\{|\[\s*[{\[\]])", text):
        yield from _text_entries(_COLOUR.sub("", text).splitlines())
        return
    decoder, at = json.JSONDecoder(), 0
    # One document, or one a line as cargo-criterion writes.
    while start := re.compile(r"[^\s\x1a]").search(text, at):
        try:
            document, at = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise Unreadable(Flaw.INVALID_JSON, error.lineno, error.msg) from None
        except (RecursionError, ValueError):
            raise Unreadable(Flaw.EXTREME_JSON) from None
        yield from _json_entries(document, default_name)


def _json_entries(document: Any, default_name: str) -> Iterator[Entry]:
    if isinstance(document, list):  # github-action-benchmark
        yield from ((row.get("name"), row.get("unit"), row.get("value")) for row in _rows(document))
    elif _field(document, "results"):  # hyperfine
        for row in _rows(document["results"]):
            yield row.get("command"), "s", _centre(row)
    elif _field(document, "benchmarks"):
        yield from _benchmark_rows(_rows(document["benchmarks"]))
    elif _field(document, "reason") == "benchmark-complete":  # cargo-criterion
        yield document.get("id"), document.get("unit", "ns"), _field(document, "typical", "estimate")
    else:  # Criterion's estimates.json
        yield default_name, "ns", _field(_centre(document), "point_estimate")


def _benchmark_rows(rows: list[dict[str, Any]]) -> Iterator[Entry]:
    for row in rows:
        if "stats" in row:  # pytest-benchmark
            yield row.get("fullname", row.get("name")), "s", _centre(row["stats"])
        elif row.get("error_occurred") or row.get("skipped"):  # Google Benchmark, from here on
            continue
        elif row.get("run_type") != "aggregate" or row.get("aggregate_name") == "median":
            name = row.get("run_name", row.get("name"))
            yield name, "ns", _in_nanoseconds(row.get("real_time"), row.get("time_unit", "ns"))


def _text_entries(lines: Iterable[str]) -> Iterator[Entry]:
    """A name may stand on an earlier line than its numbers: when it is long, or the benchmark prints."""
    package = go_name = previous = ""
    for line in (line.strip() for line in lines if len(line) <= MAX_LINE):
        rest = line
        if line.startswith("pkg: "):
            package = line[5:].strip() + "."
        elif named := _GO_NAME.match(line):
            go_name, rest = named[1], line[named.end() :]
        if go_name and (result := _GO_RESULT.fullmatch(rest)):
            words = result[1].split()
            # A rate such as MB/s is the time again, upside down.
            pairs = zip(words[::2], words[1::2], strict=True)
            yield from ((package + go_name, unit, value) for value, unit in pairs if not unit.endswith("/s"))
            go_name = ""
        elif timed := _CRITERION.search(line):
            if timed[2] in _NANOSECONDS:
                yield line[: timed.start()].strip() or previous, "ns", _in_nanoseconds(timed[1], timed[2])
        elif bencher := _BENCHER.match(line):
            yield bencher[1], "ns", bencher[2]
        previous = line or previous


def _in_nanoseconds(value: Any, unit: Any) -> float | None:
    number, factor = _finite(value), _NANOSECONDS.get(str(unit))
    return None if number is None or factor is None else number * factor


def _rows(listed: Any) -> list[dict[str, Any]]:
    return [row for row in listed if isinstance(row, dict)] if isinstance(listed, list) else []


def _centre(statistics: Any) -> Any:
    middle = _field(statistics, "median")
    return _field(statistics, "mean") if middle is None else middle


def _field(document: Any, *path: str) -> Any:
    for name in path:
        document = document.get(name) if isinstance(document, dict) else None
    return document
