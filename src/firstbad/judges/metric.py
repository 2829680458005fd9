"""Judges a run by a number: from its output, from a result file, or its duration."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from firstbad.errors import Untestable
from firstbad.judges import metrics, written
from firstbad.judges.caches import without_caches
from firstbad.judges.exit_code import CANNOT_TEST
from firstbad.model import Outcome, Verdict
from firstbad.sandbox.contract import Exit, Launch, Run

WALL_TIME = metrics.key("wall time", "s")
FROM_OUTPUT = metrics.key("metric", "")
_CRITERION_FILES = "**/new/estimates.json"


@dataclass(frozen=True)
class MetricJudge:
    """With neither `pattern` nor `path`, the number is the duration."""

    pattern: str | None = None
    path: str | None = None
    higher_is_better: bool = False
    tolerated: int | None = 0  # An exit code besides 0 that does not spoil the number. None: any.
    name: str | None = None  # The benchmark that `limit` applies to; the only one by default.
    limit: float | None = None  # Without one, every measured run passes.

    @property
    def question(self) -> str:
        return repr(self)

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
        name = self.name or (next(iter(values)) if len(values) == 1 else None)
        if self.limit is None or name is None:
            return Outcome.PASS
        if name not in values:
            return Outcome.SKIP
        past = values[name] < self.limit if self.higher_is_better else values[name] > self.limit
        return Outcome.FAIL if past else Outcome.PASS

    def note_files(self, tree: Path, temp: Path) -> None:
        """In place of `prepare`, in a checkout, where nothing is ours to remove."""
        for path in self._files(tree):
            written.note(path, temp)

    def measure(self, tree: Path, temp: Path, ended: Exit) -> dict[str, float]:
        if ended.timed_out:
            raise Untestable("it ran out of time")
        timed = not self.pattern and not self.path
        # A crash is quick, and must not read as a fast run.
        spoiled = ended.code != 0 and (timed or self.tolerated not in (None, ended.code))
        if spoiled or ended.code == CANNOT_TEST:
            raise Untestable(f"the command exited with {ended.code}")
        if timed:
            return {WALL_TIME: ended.seconds}
        try:
            if self.pattern:
                return {FROM_OUTPUT: metrics.from_output(self.pattern, ended.output)}
            return self._from_files(tree, temp)
        except metrics.Unreadable as error:
            source = "the output" if self.pattern else f"`{self.path}`"
            raise Untestable(f"{source} {error}") from None

    def _files(self, tree: Path) -> list[Path]:
        if not self.path:
            return []
        path = tree / self.path
        return (sorted(path.glob(_CRITERION_FILES)) if path.is_dir() else []) or [path]

    def _from_files(self, tree: Path, temp: Path) -> dict[str, float]:
        root = tree / str(self.path)
        values: dict[str, float] = {}
        for path in self._files(tree)[: metrics.MAX_BENCHMARKS]:
            data = written.read(path, str(self.path), temp, metrics.MAX_FILE_BYTES)
            name = "/".join(path.relative_to(root).parts[:-2])  # Criterion has a folder for each benchmark.
            values |= metrics.from_file(data, name or "benchmark")
        return values
