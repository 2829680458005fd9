"""Judges a run by a number: from its output, from a result file, or its duration."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from firstbad.errors import Untestable
from firstbad.judges import benchmarks, written
from firstbad.judges.caches import without_caches
from firstbad.judges.exit_code import CANNOT_TEST
from firstbad.judges.settings import ByNumber
from firstbad.model import Outcome, Verdict
from firstbad.sandbox.interfaces import Exit, Launch, Run

WALL_TIME = benchmarks.key("wall time", "s")
FROM_OUTPUT = benchmarks.key("metric", "")
_CRITERION_FILES = "**/new/estimates.json"


class MetricJudge:
    def __init__(self, settings: ByNumber) -> None:
        self.settings = settings

    @property
    def question(self) -> str:
        return repr(self.settings)

    def prepare(self, run: Run, launch: Launch) -> Launch:
        for path in self._files(run.tree):
            written.forget(path, run.tree, run.temp)
        return replace(launch, env=without_caches(launch.env))

    def judge(self, run: Run, ended: Exit) -> Verdict:
        try:
            values = self.measure(run.tree, run.temp, ended)
        except Untestable as reason:
            return Verdict(Outcome.SKIP, str(reason), excerpt=ended.output[-600:].strip())
        return Verdict(self.outcome(values), values=values)

    def outcome(self, values: Mapping[str, float]) -> Outcome:
        name = self.settings.name or (next(iter(values)) if len(values) == 1 else None)
        if self.settings.limit is None or name is None:
            return Outcome.PASS
        if name not in values:
            return Outcome.SKIP
        past = (
            values[name] < self.settings.limit
            if self.settings.higher_is_better
            else values[name] > self.settings.limit
        )
        return Outcome.FAIL if past else Outcome.PASS

    def note_files(self, tree: Path, temp: Path) -> None:
        """In place of `prepare`, in a checkout, where nothing is ours to remove."""
        for path in self._files(tree):
            written.note(path, temp)

    def measure(self, tree: Path, temp: Path, ended: Exit) -> dict[str, float]:
        if ended.timed_out:
            raise Untestable("it ran out of time")
        timed = not self.settings.pattern and not self.settings.path
        # A crash is quick, and must not read as a fast run.
        spoiled = ended.code != 0 and (timed or self.settings.tolerated not in (None, ended.code))
        if spoiled or ended.code == CANNOT_TEST:
            raise Untestable(f"the command exited with {ended.code}")
        if timed:
            return {WALL_TIME: ended.seconds}
        try:
            if self.settings.pattern:
                return {FROM_OUTPUT: benchmarks.from_output(self.settings.pattern, ended.output)}
            return self._from_files(tree, temp)
        except benchmarks.Unreadable as error:
            source = "the output" if self.settings.pattern else f"`{self.settings.path}`"
            raise Untestable(f"{source} {error}") from None

    def _files(self, tree: Path) -> list[Path]:
        if not self.settings.path:
            return []
        path = tree / self.settings.path
        return (sorted(path.glob(_CRITERION_FILES)) if path.is_dir() else []) or [path]

    def _from_files(self, tree: Path, temp: Path) -> dict[str, float]:
        root = tree / str(self.settings.path)
        values: dict[str, float] = {}
        for path in self._files(tree)[: benchmarks.MAX_BENCHMARKS]:
            data = written.read(path, str(self.settings.path), temp, benchmarks.MAX_FILE_BYTES)
            name = "/".join(path.relative_to(root).parts[:-2])  # Criterion has a folder for each benchmark.
            values |= benchmarks.from_file(data, name or "benchmark")
        return values
