"""Times firstbad beside `git bisect run`, with the same command, to a confirmed culprit.

python -m benchmarks.speed [--only action,cli,priors,jobs,instant,costly]
"""

import argparse
import json
import math
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks import histories
from benchmarks.histories import Built, Fault, Project
from tests.support.github_red_run import red_run
from tests.support.github_server import StandIn

COMMITS = 128
CACHE = Path(__file__).parents[1] / ".tools/sdists"
FIRSTBAD = (sys.executable, "-m", "firstbad")
OK = "grep -q ok state"

PACKAGING = Project(
    "packaging==25.0",
    "src",
    ("pytest", "pretend", "tomli_w"),
    "tests",
    (
        Fault("src/packaging/utils.py", '.rpartition("-")\n', '.rpartition("-")[1:]\n'),
        Fault("src/packaging/_structures.py", 'return "-Infinity"', 'return "-" + Infinity'),
    ),
)
MORE_ITERTOOLS = Project(
    "more-itertools==10.8.0",
    ".",
    ("pytest",),
    "tests",
    (
        Fault(
            "more_itertools/recipes.py",
            "return sum(map(pred, iterable))",
            "return sum(map(iterable, pred))",
        ),
    ),
)


@dataclass(frozen=True)
class Timing:
    seconds: float
    runs: int
    megabytes: float = 0
    search_runs: int = 0


Row = tuple[str, str, str, str, str]


def timed(argv: list[str], folder: Path, env: dict[str, str] | None = None) -> tuple[float, str, float]:
    # Python's usual caching of bytecode is part of what both sides pay for.
    usual = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryFile("w+") as output:
        began = time.perf_counter()
        process = subprocess.Popen(argv, cwd=folder, env=usual | (env or {}), stdout=output, stderr=output)
        usage = os.wait4(process.pid, 0)[2]
        seconds = time.perf_counter() - began
        process.returncode = 0
        output.seek(0)
        return seconds, output.read(), usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def git_bisect(built: Built, command: str) -> Timing:
    script = 'git bisect start "$1" "$2" && git bisect run sh -c "$3"'
    seconds, output, _ = timed(
        ["sh", "-c", script, "-", built.commits[-1], built.commits[0], command], built.folder
    )
    assert f"{built.culprit} is the first bad commit" in output, output[-2000:]
    subprocess.run("git bisect reset && git clean -qffdx", shell=True, cwd=built.folder, capture_output=True)
    return Timing(seconds, sum(line.startswith("running ") for line in output.splitlines()))


def our_timing(built: Built, argv: list[str], out: Path, env: dict[str, str] | None = None) -> Timing:
    seconds, output, megabytes = timed(argv, built.folder, env)
    result = json.loads((out / "result.json").read_text())
    assert (result["culprit"] or {}).get("sha") == built.culprit, output[-2000:]
    steps = result["steps"]
    return Timing(seconds, len(steps), megabytes, sum(step["phase"] == "search" for step in steps))


def firstbad_run(built: Built, command: str, *options: str) -> Timing:
    out = Path(tempfile.mkdtemp(dir=built.folder.parent))
    words = ["run", "--no-explain", "--good", built.commits[0], "--out", str(out), *options, "--", command]
    return our_timing(built, [*FIRSTBAD, *words], out)


def firstbad_action(built: Built, log: str) -> Timing:
    """The whole action, against the API stand-in: look-ups, clone, replay, search and comment."""
    job = Path(tempfile.mkdtemp(dir=built.folder.parent))
    with StandIn({"git": built.folder}) as hub:
        env = red_run(hub, built.commits[0], built.commits[-1], built.folder, job, log)
        env |= {"INPUT_NO-EXPLAIN": "true", "INPUT_OUT": str(job / "out")}
        return our_timing(built, [*FIRSTBAD, "action"], job / "out", env)


def installed_command(project: Project, work: Path, tests: str = "") -> str:
    environment = work / f"env-{project.release}"
    if not environment.exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        subprocess.run(
            [environment / "bin/pip", "install", "-q", *project.needs], check=True, capture_output=True
        )
    return f"PYTHONPATH={project.source} {environment}/bin/python -m pytest -q {tests or project.tests}"


def install_line(project: Project) -> str:
    return f"python3 -m venv --clear .venv && .venv/bin/pip install -q {' '.join(project.needs)}"


def sooner(case: str, git: Timing, ours: Timing, target: str = "") -> Row:
    ratio = git.seconds / ours.seconds
    said = f"{ratio:.1f}× sooner" if ratio >= 1 else f"{1 / ratio:.1f}× later"
    return case, *(f"{side.seconds:.1f} s, {side.runs} runs" for side in (git, ours)), said, target


def real_project(work: Path, project: Project, through_action: bool) -> Iterator[Row]:
    files = histories.sdist_files(project, CACHE)
    installed, install = installed_command(project, work), install_line(project)
    own = f"PYTHONPATH={project.source} .venv/bin/python -m pytest -q {project.tests}"
    log = ""
    for command, setup in ((installed, ""), (own, install)):
        steps = f"      - run: {setup}\n" if setup else ""
        files[".github/workflows/ci.yml"] = histories.WORKFLOW.format(install=steps, command=command).encode()
        built = histories.with_history(
            Path(tempfile.mkdtemp(dir=work)), files, project.faults[0], COMMITS, seed=0
        )
        git = git_bisect(built, f"{setup} && {command}" if setup else command)
        if through_action:
            log = log or timed(["sh", "-c", installed], built.folder)[1]
            ours, case, target = firstbad_action(built, log), "Action, log names the tests", "10× sooner"
        else:
            ours = firstbad_run(built, command, *(["--setup", setup] if setup else []))
            case, target = "Command line, no log, one job", "3× sooner"
        if setup:
            yield sooner("The same, install included", git, ours)
        else:
            yield sooner(
                f"{case}: {project.release}, suite of {git.seconds / git.runs:.0f} s", git, ours, target
            )


def action(work: Path) -> Iterator[Row]:
    return real_project(work, PACKAGING, through_action=True)


def cli(work: Path) -> Iterator[Row]:
    return real_project(work, MORE_ITERTOOLS, through_action=False)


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
    cases = {case.__name__: case for case in (action, cli, priors, jobs, instant, costly)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default=",".join(cases))
    chosen = parser.parse_args().only.split(",")
    git = subprocess.check_output(["git", "--version"], text=True).strip()
    print(f"{platform.system()}, {os.cpu_count()} cores, Python {platform.python_version()}, {git}\n")
    print("| Case | `git bisect run` | firstbad | Result | Target |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as work:
        for name in chosen:
            for row in cases[name](Path(work)):
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
