"""Times firstbad beside `git bisect run`, with the same command, to a confirmed culprit.

python -m benchmarks.speed [--only priors,jobs,instant,costly]
"""

import argparse
import math
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks import histories
from benchmarks.histories import Built, Fault, Project
from benchmarks.timing import FIRSTBAD, Timing, git_bisect, machine, our_timing

COMMITS = 128
CACHE = Path(__file__).parents[1] / ".tools/sdists"
OK = "grep -q ok state"

PACKAGING = Project(
    "packaging==25.0",
    "src",
    ("pytest", "pretend", "tomli_w"),
    (
        Fault("src/packaging/utils.py", '.rpartition("-")\n', '.rpartition("-")[1:]\n'),
        Fault("src/packaging/_structures.py", 'return "-Infinity"', 'return "-" + Infinity'),
    ),
)
Row = tuple[str, str, str, str, str]


def firstbad_run(built: Built, command: str, *options: str) -> Timing:
    out = Path(tempfile.mkdtemp(dir=built.folder.parent))
    words = ["run", "--no-explain", "--good", built.commits[0], "--out", str(out), *options, "--", command]
    return our_timing(built, [*FIRSTBAD, *words], out)


def installed_command(project: Project, work: Path, tests: str) -> str:
    environment = work / f"env-{project.release}"
    if not environment.exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        subprocess.run(
            [environment / "bin/pip", "install", "-q", *project.needs], check=True, capture_output=True
        )
    return f"PYTHONPATH={project.source} {environment}/bin/python -m pytest -q {tests}"


def sooner(case: str, git: Timing, ours: Timing, target: str = "") -> Row:
    assert git.is_right
    ratio = git.seconds / ours.seconds
    said = f"{ratio:.1f}× sooner" if ratio >= 1 else f"{1 / ratio:.1f}× later"
    return case, *(f"{side.seconds:.1f} s, {side.runs} runs" for side in (git, ours)), said, target


def priors(work: Path) -> Iterator[Row]:
    files = histories.sdist_files(PACKAGING, CACHE)
    command = installed_command(PACKAGING, work, "tests/test_utils.py tests/test_structures.py")
    runs = []
    for seed in range(12):
        fault = PACKAGING.faults[seed % len(PACKAGING.faults)]
        built = histories.with_history(work / f"priors-{seed}", files, fault, COMMITS, seed)
        runs.append(firstbad_run(built, command, "--confirm", "1").search_runs)
    plain, mean = math.log2(COMMITS), statistics.mean(runs)
    case = f"Search runs when the failure points at the file, {len(runs)} histories"
    yield case, f"{plain:.0f} runs", f"{mean:.1f} runs", f"{mean / plain:.2f} of log₂ n", "at most 0.5"


def jobs(work: Path) -> Iterator[Row]:
    built = histories.generated(work / "jobs", COMMITS, 50)
    one, four = (firstbad_run(built, f"sleep 2; {OK}", "--jobs", count) for count in "14")
    yield sooner("Four jobs against our one, a test that waits 2 s", one, four, "2× sooner")


def instant(work: Path) -> Iterator[Row]:
    for case, commits, files in (
        ("100,000 commits", 100_000, 50),
        ("1,000 commits of 20,000 files", 1000, 20_000),
    ):
        built = histories.generated(work / f"instant-{commits}", commits, files)
        pairs = [(git_bisect(built, OK), firstbad_run(built, OK)) for _ in range(5)]
        git, ours = (sorted(side, key=lambda timing: timing.seconds)[2] for side in zip(*pairs, strict=True))
        ratio = (ours.seconds / ours.runs) / (git.seconds / git.runs)
        row = sooner(f"Instant test, {case}, median of 5", git, ours)
        yield *row[:3], f"{ratio:.1f}× a run, {ours.megabytes:.0f} MB", "2× a run, 200 MB"


def costly(work: Path) -> Iterator[Row]:
    for case, commits in (("A range of three commits", 3), ("A command that cannot be narrowed", COMMITS)):
        built = histories.generated(work / f"costly-{commits}", commits, 50)
        command = f"sleep 2; {OK}"
        yield sooner(
            f"{case}, a test that waits 2 s", git_bisect(built, command), firstbad_run(built, command)
        )


def main() -> None:
    cases = {case.__name__: case for case in (priors, jobs, instant, costly)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default=",".join(cases))
    chosen = parser.parse_args().only.split(",")
    print(f"{machine()}\n")
    print("| Case | `git bisect run` | firstbad | Result | Target |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as work:
        for name in chosen:
            for row in cases[name](Path(work)):
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
