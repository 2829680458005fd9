"""Accuracy and run counts of the statistical searches, beside `git bisect run` and git-bayesect.

    python -m pip install git-bayesect
    python -m benchmarks.accuracy [--seeds 200] [--first-seed 0]

Every tool meets the same simulated histories, of up to 1,000 commits: a seed fixes the culprit and the luck of the
nth run. Git is the real program on a real repository. git-bayesect's own `Bisector` is driven as its `run`
command drives it.
"""

import argparse
import functools
import importlib.util
import math
import os
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # The matrices are tiny, and threads only slow them.

from firstbad.model import Outcome
from tests.support.noisy import FlakyWorld, TimedWorld, search_flaky, steps_in

COMMITS = 1000
CONFIDENCE = 0.95
TOOLS = ("firstbad", "git", "bayesect")
PEER_PATIENCE = 500  # git-bayesect cannot conclude "no culprit", so it has to be stopped.
EXIT_CODES = {Outcome.PASS: 0, Outcome.FAIL: 1, Outcome.SKIP: 125}
FLAKY_ROWS = {
    "0 / 100%": (0, 1),
    "0 / 30%": (0, 0.3),
    "10% / 60%": (0.1, 0.6),
    "5% / 100%": (0.05, 1),
    "0 / 100%, 81 commits exit 125": (0, 1, 81),
    "0 / 30%, 81 commits exit 125": (0, 0.3, 81),
    "20% / 20%, no culprit": (0.2, 0.2),
}
LOUD = {"noise": 0.2, "commits": 512}
TIMED_ROWS = {
    "25-fold step, 20% noise": {"steps": (24,), **LOUD},
    "25-fold step, 20% noise, heavy tails": {"steps": (24,), "heavy_tails": True, **LOUD},
    "6-fold step, 20% noise": {"steps": (5,), **LOUD},
    "6-fold step, 20% noise, busy machine": {"steps": (5,), "busy": 0.15, **LOUD},
    "2-fold step, 20% noise": {"steps": (1,), **LOUD},
    "25-fold and 2-fold steps, 20% noise": {"steps": (24, 1), **LOUD},
    "No change, 20% noise": LOUD,
    "10% step": {"steps": (0.1,)},
    "10% step, drifting machine": {"steps": (0.1,), "drift": 0.01},
    "10% step, 1 run in 10 wild": {"steps": (0.1,), "outliers": 0.1},
    "10% step, no noise": {"steps": (0.1,), "noise": 0},
    "Two 10% steps": {"steps": (0.1, 0.1)},
    "No change": {},
    "No change, drifting machine": {"drift": 0.01},
    "30% creep, no step": {"creep": 0.3},
}


class GitBisect:
    """The check that git runs hands each commit to this process, and exits as it is told."""

    CHECK = 'read -r sha < .git/BISECT_HEAD; echo "ask $sha"; read -r code; exit "$code"'

    def __init__(self, folder):
        self.folder = folder
        self.moves = {}
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        self.env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "LC_ALL": "C"}
        commits = (
            f"commit refs/heads/main\ncommitter A <a@example.invalid> {n + 1} +0000\ndata <<.\nc{n}\n.\n"
            for n in range(COMMITS + 1)
        )
        self.git("init", "-q", "-b", "main")
        self.git("fast-import", "--quiet", stdin="".join(commits))
        self.numbers = {sha: n for n, sha in enumerate(self.git("rev-list", "--reverse", "main").split())}

    def git(self, *args, stdin=None):
        options = {"cwd": self.folder, "env": self.env, "text": True, "capture_output": True}
        return subprocess.run(["git", *args], input=stdin, check=True, **options).stdout

    def search(self, outcome_at, commits):
        """Git's next move follows from the answers so far, so it is only run for answers that are new."""
        answers = []
        while isinstance(move := self.moves.get((commits, *answers)), int):
            answers.append(outcome_at(move))
        if move is not None:
            return move
        given = []

        def answer(number):
            self.moves[(commits, *given)] = number
            given.append(answers[len(given)] if len(given) < len(answers) else outcome_at(number))
            return given[-1]

        named = self.run(answer, commits)
        self.moves[(commits, *given)] = named
        return named

    def run(self, outcome_at, commits):
        self.git("bisect", "start", "--no-checkout", f"main~{COMMITS - commits}", f"main~{COMMITS}")
        named = []
        with subprocess.Popen(
            ["git", "bisect", "run", "eval", self.CHECK],
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        ) as process:
            for line in process.stdout:
                first, *rest = line.split() or [""]
                if first == "ask":
                    print(EXIT_CODES[outcome_at(self.numbers[rest[0]])], file=process.stdin, flush=True)
                elif first in self.numbers:  # The first bad commit, or one that skips leave open.
                    named.append(self.numbers[first])
        return named


def bayesect(outcome_at, commits, patience=100 * PEER_PATIENCE):
    """None when it was stopped."""
    import numpy as np
    from git_bayesect import Bisector

    bisector = Bisector(np.ones(commits + 1))  # Its index 0 is the newest commit.
    for _ in range(patience):
        index = bisector.select()
        bisector.record(index, outcome_at(commits - index) is not Outcome.PASS)
        if bisector.distribution.max() >= CONFIDENCE:
            return [commits - int(bisector.distribution.argmax())]
    return None


def flaky_search(tool, world):
    if tool is bayesect and (world.rates[0] == world.rates[1] or world.untestable):
        return bayesect(world.run, world.commits, PEER_PATIENCE)
    return tool(world.run, world.commits) if tool else search_flaky(world, CONFIDENCE)


def timed_search(tool, world):
    """The peers need an exit code, so they are told a limit: halfway up the first step as a ratio, or 5% up."""
    if tool is None:
        return steps_in(world)[0]
    limit = 100 * math.sqrt(1 + (world.steps[0] if world.steps else world.creep or 0.1))
    tool = functools.partial(bayesect, patience=PEER_PATIENCE) if tool is bayesect else tool
    return tool(lambda number: Outcome.FAIL if world.run(number) > limit else Outcome.PASS, world.commits)


def table(title, rows, search, tools):
    print(f"\n| {title} | {' | '.join(tools)} |\n|{'---|' * (len(tools) + 1)}")
    for label, worlds in rows.items():
        cells = []
        for tool in tools.values():
            grades, runs = Counter(), []
            for world in worlds():
                named = search(tool, world)
                grades["stopped" if named is None else world.grade(named)] += 1
                runs.append(world.runs)
            stopped = f", {grades['stopped']} stopped" if grades["stopped"] else ""
            cells.append(f"{grades['right']} / {grades['wrong']} / {sum(runs) / len(runs):.0f}{stopped}")
        print(f"| {label} | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seeds", type=int, default=200, help="searches for each row (default: 200)")
    parser.add_argument("--first-seed", type=int, default=0, help="seeds under 10,000 were tuned on")
    parser.add_argument("--only", choices=("flaky", "metric"), help="print one of the two tables")
    parser.add_argument("--tools", nargs="+", choices=TOOLS, default=TOOLS, help="the columns to print")
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + args.seeds)
    with tempfile.TemporaryDirectory() as folder:
        tools = {"firstbad": None} if "firstbad" in args.tools else {}
        if "git" in args.tools:
            tools["`git bisect run`"] = GitBisect(Path(folder)).search
        if "bayesect" in args.tools and importlib.util.find_spec("git_bayesect"):
            tools["git-bayesect"] = bayesect
        elif "bayesect" in args.tools:
            print("git-bayesect is left out: install it with `python -m pip install git-bayesect`.")
        print(f"Each cell: right answers / wrong names / mean runs, in {args.seeds} searches.")
        if args.only != "metric":
            rows = {k: lambda row=row: (FlakyWorld(s, *row) for s in seeds) for k, row in FLAKY_ROWS.items()}
            table("Failure rate before / after", rows, flaky_search, tools)
        if args.only != "flaky":
            rows = {k: lambda row=row: (TimedWorld(s, **row) for s in seeds) for k, row in TIMED_ROWS.items()}
            table("Timing", rows, timed_search, tools)


if __name__ == "__main__":
    main()
