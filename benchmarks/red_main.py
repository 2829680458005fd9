"""Times the action on a red main, beside the red job itself and `git bisect run` with the same steps.

    python -m benchmarks.red_main [--commits 1,4,128]    # A made-up job: 12 s install, 6 s lint, 12 s suite.
    python -m benchmarks.red_main CLONE --workflow FILE --job 'build (3.11)' --step NAME --fault PATH RIGHT WRONG

With a clone, its own last commits and workflow are used, and the fault is planted in them. The job's steps really
run, each time in a new virtual environment, so it must be a Python job that you trust. Needs Linux.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import histories
from benchmarks.histories import Built, Fault
from benchmarks.timing import FIRSTBAD, Timing, git_bisect, machine, our_timing, timed
from firstbad.hunt.runs.inputs import read_inputs
from firstbad.request import Request, WorkflowCheck
from tests.support.github_red_run import red_run
from tests.support.github_server import StandIn

CI = ".github/workflows/ci.yml"
MADE_UP = {
    CI: f"""\
name: CI
on: push
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - name: Install
        run: sleep 12
      - name: Lint
        run: sleep 6
      - name: Test
        run: {sys.executable} -m pytest -q -p no:hypothesispytest -p no:benchmark
""",
    "prices.py": "def total(prices):\n    return sum(prices)\n",
    "test_prices.py": "from prices import total\n\ndef test_total():\n    assert total([1, 2]) == 3\n",
    **{f"test_{name}.py": "import time\n\ndef test_slow():\n    time.sleep(3)\n" for name in "abyz"},
    **{f"part{number}.py": "" for number in range(20)},
}
MADE_UP_FAULT = Fault("prices.py", "sum(", "max(")


def job_script(built: Built, check: WorkflowCheck, work: Path) -> str:
    """The job's steps as a plain shell line. A new environment stands for its set-up actions."""
    with read_inputs(Request(built.folder, check)) as inputs:
        (work / "job.sh").write_text(inputs.executor.script())
    python = shlex.quote(str(work / "python"))
    start = f"{sys.executable} -m venv --clear {python} && export PATH={python}/bin:$PATH"
    has_own_python = "uses: actions/setup-python" in (built.folder / check.path).read_text()
    needs_one = has_own_python and "python3 -m venv" not in (work / "job.sh").read_text()
    return f"git clean -qffdx; {start if needs_one else ':'}; sh {work}/job.sh"


def action(built: Built, check: WorkflowCheck, log: str, work: Path) -> Timing:
    """All of it, against the stand-in for GitHub's API: look-ups, clone, replay, search and comment."""
    with StandIn({"git": built.folder}) as hub:
        env = red_run(hub, built.commits[0], built.commits[-1], built.folder, work, log, check)
        env |= {"INPUT_NO-EXPLAIN": "true", "INPUT_OUT": str(work / "out")}
        return our_timing(built, [*FIRSTBAD, "action"], work / "out", env)


def row(built: Built, check: WorkflowCheck, work: Path, warm_up: bool) -> str:
    script = job_script(built, check, work)
    for _ in range(1 + warm_up):  # The first fills the installer's cache, as CI's own is filled.
        job, log, _ = timed(["sh", "-c", script], built.folder)
    subprocess.run(["git", "clean", "-qffdx"], cwd=built.folder, check=True)
    commits = len(built.commits) - 1
    ours = action(built, check, log, work)
    git = "runs nothing"
    if commits > 1:
        theirs = git_bisect(built, script)
        git = f"{theirs.seconds / job:.1f}×{'' if theirs.is_right else ', to a wrong commit'}"
    return f"| {commits} | {job:.1f} s | {ours.seconds:.1f} s, {ours.runs} runs | {ours.seconds / job:.2f}× | {git} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clone", nargs="?", type=Path)
    parser.add_argument("--commits", default="1,4,128")
    parser.add_argument("--workflow", default=CI)
    parser.add_argument("--job", default="test", help="as GitHub shows it")
    parser.add_argument("--step", default="Test", help="the one that the fault makes fail")
    parser.add_argument("--fault", nargs=3, metavar=("PATH", "RIGHT", "WRONG"))
    given = parser.parse_args()
    if given.clone and not given.fault:
        parser.error("a clone needs --fault")
    check, files = WorkflowCheck(given.workflow, given.job, step=given.step), MADE_UP.items()
    os.environ["GIT_ALLOW_PROTOCOL"] = "file:http"  # The stand-in is the only server.
    print(
        f"{machine()}\n\n| Commits | The job | firstbad | To the job | `git bisect run` |\n|---|---|---|---|---|"
    )
    for number, commits in enumerate(map(int, given.commits.split(","))):
        with tempfile.TemporaryDirectory() as folder:
            work = Path(folder)
            if given.clone:
                built = histories.with_fault(work / "project", given.clone, Fault(*given.fault), commits)
            else:
                made_up = {path: text.encode() for path, text in files}
                built = histories.with_history(work / "project", made_up, MADE_UP_FAULT, commits, seed=1)
            print(row(built, check, work, warm_up=bool(given.clone) and number == 0), flush=True)


if __name__ == "__main__":
    main()
