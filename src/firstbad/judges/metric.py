"""Judges a run by a number: from its output, from a result file, or its duration."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from firstbad.errors import Untestable
from firstbad.judges import benchmarks, written
from firstbad.judges.benchmarks import Measurements
from firstbad.judges.caches import without_caches
from firstbad.judges.exit_code import CANNOT_TEST
from firstbad.judges.settings import ByNumber
from firstbad.model import Outcome, Verdict
from firstbad.report.messages import numbers as messages
from firstbad.report.reasons import readings
from firstbad.sandbox.interfaces import Exit, Launch, Run

WALL_TIME = benchmarks.key("wall time", "s")
_CRITERION_FILES = "**/new/estimates.json"


class MetricJudge:
    def __init__(self, settings: ByNumber) -> None:
        self.settings = settings

    def prepare(self, run: Run, launch: Launch) -> Launch:
        for path in _files(run.tree / self.settings.path) if self.settings.path else ():
            written.forget(path, run)
        return replace(launch, env=without_caches(launch.env))

    def judge(self, run: Run, ended: Exit) -> Verdict:
        try:
            read = self._measure(run, ended)
        except Untestable as reason:
            return Verdict.because(reason, excerpt=ended.output[-600:].strip())
        values = benchmarks.in_units_of([self.settings.name] if self.settings.name else [], read.values)
        unread = (messages.not_numbers(read.no_number),) if read.no_number else ()
        return Verdict(
            self.outcome(values), values=values, unread=unread, higher_is_better=read.higher_is_better
        )

    def outcome(self, values: Mapping[str, float]) -> Outcome:
        name = self.settings.name or (next(iter(values)) if len(values) == 1 else None)
        limit = self.settings.limit
        if limit is None or name is None:
            return Outcome.PASS
        if name not in values:
            return Outcome.SKIP
        past = values[name] < limit if self.settings.higher_is_better else values[name] > limit
        return Outcome.FAIL if past else Outcome.PASS

    def _measure(self, run: Run, ended: Exit) -> Measurements:
        pattern, path = self.settings.pattern, self.settings.path
        # A crash is quick, and must not read as a fast run.
        tolerated = (pattern or path) and self.settings.tolerated in (None, ended.code)
        if ended.code in (None, CANNOT_TEST) or (ended.code and not tolerated):
            raise readings.ended_badly(ended.code)
        try:
            if pattern:
                return Measurements(benchmarks.from_output(pattern, ended.output))
            return _from_files(path, run) if path else Measurements({WALL_TIME: ended.seconds})
        except readings.Unreadable as error:
            raise readings.unreadable(None if pattern else path, error) from None


def _files(path: Path) -> list[Path]:
    return (sorted(path.glob(_CRITERION_FILES)) if path.is_dir() else []) or [path]


def _from_files(given: str, run: Run) -> Measurements:
    root, every = run.tree / given, Measurements()
    if len(files := _files(root)) > benchmarks.MAX_BENCHMARKS:
        raise readings.Unreadable(readings.Flaw.MANY_BENCHMARKS, benchmarks.MAX_BENCHMARKS)
    for path in files:
        data = written.read(path, given, run, benchmarks.MAX_FILE_BYTES)
        name = "/".join(path.relative_to(root).parts[:-2])  # Criterion has a folder for each benchmark.
        read = benchmarks.from_file(data, name or "benchmark")
        every.values |= read.values
        every.higher_is_better |= read.higher_is_better
        every.no_number += read.no_number
    return every
