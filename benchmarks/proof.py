"""How often firstbad names the right commit, and a wrong one, in generated histories with a known truth.

    python -m benchmarks.proof --seeds 0:1000 --out proof.jsonl [--workers 2]
    python -m benchmarks.proof --out proof.jsonl                  # Only the table.
    python -m benchmarks.proof --seeds 10000:10050 --check-truth  # The model against the real tools.
    python -m benchmarks.proof --keep 10007 /tmp/history          # One history to look at.

Publish a figure from seeds below 10000 that no fix was made for; 0 to 3999 have led to fixes. Work on firstbad with
seeds from 10000 up. Needs Linux.
"""

import argparse
import dataclasses
import json
import multiprocessing
import os
import shlex
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import psutil

from tests.support.generated import tools
from tests.support.generated.commits import generate
from tests.support.generated.repository import build
from tests.support.generated.search import graded_search, model_errors

GRADES = ("RIGHT", "MISSED", "WRONG", "CRASH")
_servers = []


def start_worker(parent, plain):
    folder = Path(tempfile.mkdtemp(dir=parent))
    for name in [name for name in os.environ if name.startswith(("PYTHON", "PYTEST_", "GITHUB_", "GIT_"))]:
        del os.environ[name]
    os.environ.update(PATH=tools.install(folder / "tools"), HOME=str(folder), TMPDIR=str(folder))
    tempfile.tempdir = None
    if not plain:
        _servers.append(tools.start_fork_server(folder / "tools"))


def cpu_seconds():
    return sum(
        sum(psutil.Process(pid).cpu_times()[:4]) for pid in (None, *(server.pid for server in _servers))
    )


def search(seed):
    before, history = cpu_seconds(), generate(seed)
    with tempfile.TemporaryDirectory() as folder:
        graded = graded_search(history, Path(folder))
    truth = [dataclasses.asdict(fault) for fault in history.faults]
    row = {"seed": seed, "tool": history.project.tool, "events": history.events, "truth": truth}
    row |= {"from_ci": history.from_ci, "explain": history.explain}
    return row | graded | {"cpu": round(cpu_seconds() - before, 2)}


def check(seed):
    with tempfile.TemporaryDirectory() as folder:
        return [f"seed {seed}, {error}" for error in model_errors(generate(seed), Path(folder))]


def in_workers(work, seeds, arguments):
    with tempfile.TemporaryDirectory(prefix="proof-") as folder:
        context, start = multiprocessing.get_context("fork"), (folder, arguments.plain)
        with ProcessPoolExecutor(arguments.workers, context, start_worker, start) as pool:
            yield from pool.map(work, seeds)


def read_rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()] if path and path.exists() else []


def print_table(rows):
    print(
        "| Tool | Histories | Right | Missed | Wrong | Crashed | Right, of those with a culprit | Runs | CPU seconds |"
    )
    print("|---" * 9 + "|")
    for tool in (*sorted({row["tool"] for row in rows}), "all"):
        if chosen := [row for row in rows if tool in (row["tool"], "all")]:
            grades = Counter(row["grade"] for row in chosen)
            right = [row["grade"] == "RIGHT" for row in chosen if row["truth"]]
            share = f"{sum(right)} of {len(right)} ({sum(right) / max(1, len(right)):.1%})"
            means = [f"{sum(row[name] for row in chosen) / len(chosen):.1f}" for name in ("runs", "cpu")]
            print(
                "|",
                " | ".join(map(str, (tool, len(chosen), *(grades[name] for name in GRADES), share, *means))),
                "|",
            )


def keep(seed, folder):
    history = generate(seed)
    shas = build(history, folder / "shop")
    for number, commit in enumerate(history.commits):
        seen = history.project.outcomes(commit.state)
        red = [name if test.shown else f"[{name}]" for name, test in seen.items() if test.red]
        parents = "+".join(map(str, commit.parents))
        print(
            f"c{number:<2} {shas[number][:7]} on {parents:<5} {commit.event:<22} {commit.subject:<38} {', '.join(red)}"
        )
    print(
        "Red tests are on the right, in brackets where they do not run.\nEvents:", ", ".join(history.events)
    )
    print("Truth:", *history.faults or ["nobody"], sep="\n  ")
    print("With CI's log as a hint:", history.from_ci)
    variables = tools.set_luck(folder / "server", history.luck)
    programs = tools.install(folder / "tools").split(os.pathsep)[:2]
    print(
        f"cd {folder}/shop && : > ../server/calls && SHOP_SERVER={variables['SHOP_SERVER']}",
        f"PATH={os.pathsep.join(programs)}:$PATH {Path(sys.executable).with_name('firstbad')} run --good {shas[0][:7]}",
        f"{'' if history.explain else '--no-explain '}-- {shlex.quote(history.command)}",
    )


def seed_range(text):
    return range(*map(int, text.split(":"))) if ":" in text else [int(seed) for seed in text.split(",")]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seeds", type=seed_range, default=(), metavar="A:B", help="B is left out; or A,B,C")
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument(
        "--out", type=Path, help="a JSON line for each history; seeds already there are skipped"
    )
    parser.add_argument(
        "--plain", action="store_true", help="start pytest anew for each run, without the fork server"
    )
    parser.add_argument("--check-truth", action="store_true", help="run the whole command at every commit")
    parser.add_argument("--keep", nargs=2, metavar=("SEED", "DIR"), help="build one history and describe it")
    arguments = parser.parse_args()
    if arguments.keep:
        return keep(int(arguments.keep[0]), Path(arguments.keep[1]).resolve())
    if arguments.check_truth:
        errors = [error for found in in_workers(check, arguments.seeds, arguments) for error in found]
        print(*errors, f"{len(errors)} differences in {len(arguments.seeds)} histories.", sep="\n")
        return bool(errors)
    rows = read_rows(arguments.out)
    done = {row["seed"] for row in rows}
    for row in in_workers(search, [seed for seed in arguments.seeds if seed not in done], arguments):
        rows.append(row)
        print(row["seed"], row["tool"], row["grade"], file=sys.stderr)
        if arguments.out:
            with arguments.out.open("a") as file:
                print(json.dumps(row), file=file)
    return print_table(rows)


if __name__ == "__main__":
    sys.exit(main())
