"""Reads measurements from a command's output, or from the result file of a benchmark tool.

A reading maps a key to a number. The key is the benchmark's name and then its unit in brackets, so that the
unit survives in the journal.
"""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from statistics import median
from typing import Any, NamedTuple

from firstbad.judges import units
from firstbad.report.reasons.readings import Flaw, Unreadable
from firstbad.text import decode

MAX_FILE_BYTES = 16 * 1024 * 1024
MAX_BENCHMARKS = 2000
MAX_LINE = 2000

FROM_OUTPUT = "metric"  # The name of the number that `--metric` matches.

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_GO_NAME = re.compile(r"(Benchmark\S*?)(-\d+)?(?:\s|$)")
_GO_UNIT = re.compile(r"Unit (\S+) .*\bbetter=(higher|lower)\b")
_GO_RESULT = re.compile(r"\s*\d+((?:\s+(?:[-+.\deE]+|NaN|[-+]?Inf) \S+)+)\s*")
_CRITERION = re.compile(r"time: +\[\S+ \S+ (\S+) (\S+) \S+ \S+\]")
_BENCHER = re.compile(r"test (.+) \.\.\. bench: +([\d,.]+) ns/iter")

_CARGO_TARGET = re.compile(r"Running (?:unittests )?(\S+\.rs) ")
_UNIT_AFTER = re.compile(r"[^\S\n]*([^\W\d]*(?:(?: ?/ ?| per )[^\W\d]+)?)(?![\w=/])")
_SECONDS_AFTER_MINUTES = re.compile(r"m(?:in)? ?(\d+(?:\.\d+)?) ?s\b")
_GROUP_FIELDS = ("package", "file", "suite", "group", "params", "parameters")
_DIRECTION_FIELD = re.compile(r"(?i)(?:(bigger|higher)|smaller|lower)[-_]?is[-_]?better")


class Row(NamedTuple):
    """As the file has it, and as yet unchecked."""

    name: Any
    unit: Any
    value: Any
    group: str = ""  # What tells it from another row of the same name.
    repeats: bool = False  # The tool writes such a row for each repetition.
    higher_is_better: bool | None = None


@dataclass
class Measurements:
    values: dict[str, float] = field(default_factory=dict)
    higher_is_better: dict[str, bool] = field(default_factory=dict)  # Where the file itself says so.
    no_number: list[str] = field(default_factory=list)  # The names of the rows that hold none.


def key(name: str, unit: str) -> str:
    return f"{name} [{unit}]"


def name_and_unit(metric_key: str) -> tuple[str, str]:
    name, _, unit = metric_key.rpartition(" [")
    return name, unit[:-1]


def in_units_of(wanted: Collection[str], values: Mapping[str, float]) -> dict[str, float]:
    """Each number under the wanted key of the same name, where it converts to that key's unit."""
    lacking = defaultdict(list)
    for name, unit in (name_and_unit(each) for each in wanted if each not in values):
        lacking[name].append(unit)
    result = dict(values)
    for had in (each for each in values if each not in wanted):
        name, unit = name_and_unit(had)
        for other in lacking[name]:
            as_it_is = name == FROM_OUTPUT and not (unit and other)  # Output need not show its unit.
            number = values[had] if as_it_is else units.convert(values[had], unit, other)
            if number is not None and key(name, other) not in result:
                del result[had]
                result[key(name, other)] = number
                break
    return result


def from_output(pattern: str, output: str) -> dict[str, float]:
    """The first group of the last match: a summary follows the warm-up, and the echo of a script."""
    text = _COLOUR.sub("", output).replace("\r\n", "\n")
    matches = [match for match in re.finditer(pattern, text, re.MULTILINE) if match[1] is not None]
    if not matches:
        raise Unreadable(Flaw.NO_MATCH)
    group, end = matches[-1][1], matches[-1].end(1)
    digits = re.match(r"\s*[-+]?[\d.,]+(?:[eE][-+]?\d+)?", group)
    if digits:  # The unit may be inside the group, or follow it.
        rest = group[digits.end() :] + text[end : end + 80]
        if seconds := _SECONDS_AFTER_MINUTES.match(rest):
            return {key(FROM_OUTPUT, "min"): _number(digits[0]) + float(seconds[1]) / 60}
        unit = _UNIT_AFTER.match(rest)
        if unit and units.parse(unit[1]).higher_is_better is not None:
            return {key(FROM_OUTPUT, unit[1]): _number(digits[0])}
    return {key(FROM_OUTPUT, ""): _number(group)}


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


def from_file(data: bytes, default_name: str = "benchmark") -> Measurements:
    """Recognises the format. `default_name` is for Criterion's estimates.json, which holds no name."""
    if len(data) > MAX_FILE_BYTES:
        raise Unreadable(Flaw.LARGE_RESULT, MAX_FILE_BYTES >> 20)
    text = decode(data)
    if not text.strip():
        raise Unreadable(Flaw.EMPTY)
    read, repeats = Measurements(), defaultdict(list)
    for name, unit, row in _told_apart(_entries(text, default_name)):
        if (number := _finite(row.value)) is None:
            read.no_number.append(name)
            continue
        repeats[key(name, unit)].append(number)
        if row.higher_is_better is not None:
            read.higher_is_better[key(name, unit)] = row.higher_is_better
        if len(repeats) > MAX_BENCHMARKS:
            raise Unreadable(Flaw.MANY_BENCHMARKS, MAX_BENCHMARKS)
    if not repeats:
        raise Unreadable(Flaw.NO_RESULTS)
    read.values = {name: median(values) for name, values in repeats.items()}
    return read


def _told_apart(rows: Iterable[Row]) -> Iterator[tuple[str, str, Row]]:
    """Each row with its name and unit. Rows of one name get their group, or else their place among them."""
    alike = defaultdict(list)
    for row in rows:
        if row.name is not None:
            unit = _tidy(str(row.unit or "")).replace("[", "(")[:40]
            alike[_tidy(str(row.name))[:300], units.parse(unit).kind].append((unit, row))
    for (name, _), same in alike.items():
        grouped = len({row.group for _, row in same}) > 1
        totals, places = Counter((row.group, unit) for unit, row in same), Counter[tuple[str, str]]()
        for unit, row in same:
            places[row.group, unit] += 1
            place, total = places[row.group, unit], totals[row.group, unit]
            # With the total, so that no row is compared with another once one is inserted before it.
            words = [_tidy(row.group)[:100]] * grouped + [f"{place} of {total}"] * (
                total > 1 and not row.repeats
            )
            yield f"{name} ({', '.join(filter(None, words))})" if any(words) else name, unit, row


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


def _entries(text: str, default_name: str) -> Iterator[Row]:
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


def _json_entries(document: Any, default_name: str) -> Iterator[Row]:
    if isinstance(document, list):  # github-action-benchmark
        yield from (_row(row, row.get("name"), row.get("unit"), row.get("value")) for row in _rows(document))
    elif _field(document, "results"):  # hyperfine
        yield from (_row(row, row.get("command"), "s", _centre(row)) for row in _rows(document["results"]))
    elif _field(document, "benchmarks"):
        yield from _benchmark_rows(_rows(document["benchmarks"]))
    elif _field(document, "reason") == "benchmark-complete":  # cargo-criterion
        yield Row(document.get("id"), document.get("unit", "ns"), _field(document, "typical", "estimate"))
    elif _centre(document):  # Criterion's estimates.json
        yield Row(default_name, "ns", _field(_centre(document), "point_estimate"))


def _row(fields: dict[str, Any], name: Any, unit: Any, value: Any) -> Row:
    group = " ".join(str(fields[each]) for each in _GROUP_FIELDS if fields.get(each))
    said = (
        (_DIRECTION_FIELD.fullmatch(each), flag) for each, flag in fields.items() if isinstance(flag, bool)
    )
    higher = next((bool(found[1]) == flag for found, flag in said if found), None)
    return Row(name, unit, value, group, higher_is_better=higher)


def _benchmark_rows(rows: list[dict[str, Any]]) -> Iterator[Row]:
    for row in rows:
        if "stats" in row:  # pytest-benchmark
            yield _row(row, row.get("fullname", row.get("name")), "s", _centre(row["stats"]))
        elif row.get("run_type") != "aggregate" or row.get("aggregate_name") == "median":  # Google Benchmark
            time = None if row.get("error_occurred") or row.get("skipped") else row.get("real_time")
            time = _in_nanoseconds(time, row.get("time_unit", "ns"))
            yield Row(
                row.get("run_name", row.get("name")), "ns", time, str(row.get("family_index", "")), True
            )


def _text_entries(lines: Iterable[str]) -> Iterator[Row]:
    """A name may stand on an earlier line than its numbers: when it is long, or the benchmark prints."""
    package = go_name = cpus = target = previous = ""
    go_rows, better = [], {}
    for line in map(str.strip, lines):
        rest = line
        if len(line) > MAX_LINE:
            if line.startswith(("Benchmark", "test ")) or "time: " in line:
                yield Row(line[:60], "", None)
            continue
        if line.startswith("pkg: "):
            package = line[5:].strip() + "."
        elif named := _GO_NAME.match(line):
            go_name, cpus, rest = named[1], named[2] or "", line[named.end() :]
        if go_name and (result := _GO_RESULT.fullmatch(rest)):
            words = result[1].split()
            go_rows += [
                (package + go_name, cpus, *pair) for pair in zip(words[1::2], words[::2], strict=True)
            ]
            go_name = ""
        elif timed := _CRITERION.search(line):
            name = line[: timed.start()].strip() or previous
            yield Row(name, "ns", _in_nanoseconds(timed[1], timed[2]), target)
        elif bencher := _BENCHER.match(line):
            yield Row(bencher[1], "ns", bencher[2], target)
        elif running := _CARGO_TARGET.match(line):
            target = running[1]
        elif said := _GO_UNIT.match(line):
            better[said[1]] = said[2] == "higher"
        previous = line or previous
    # A suffix that all rows share is the machine's count of processors, and no part of a name.
    shared = len({cpus for _, cpus, _, _ in go_rows}) == 1
    with_suffix = {name for name, cpus, _, _ in go_rows if cpus}
    for name, cpus, unit, value in go_rows:
        suffix = "" if shared or name not in with_suffix else cpus or "-1"
        yield Row(name + suffix, unit, value, repeats=True, higher_is_better=better.get(unit))


def _in_nanoseconds(value: Any, unit: Any) -> float | None:
    number = _finite(value)
    return None if number is None else units.convert(number, str(unit), "ns")


def _rows(listed: Any) -> list[dict[str, Any]]:
    return [row for row in listed if isinstance(row, dict)] if isinstance(listed, list) else []


def _centre(statistics: Any) -> Any:
    middle = _field(statistics, "median")
    return _field(statistics, "mean") if middle is None else middle


def _field(document: Any, *path: str) -> Any:
    for name in path:
        document = document.get(name) if isinstance(document, dict) else None
    return document
