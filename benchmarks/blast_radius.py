"""Times the blast radius on generated repositories: `python benchmarks/blast_radius.py [--scale 0.1]`."""

import argparse
import random
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from firstbad.explain.blast_radius.collect import blast_radius
from firstbad.git.repo import Repo
from firstbad.git.store import Store
from firstbad.model import Commit

REPEATS = 3
PER_FOLDER = 50
PYTHON_BODY = (
    'def work{0}(items):\n    """Add up."""\n    return sum(item.price * {0} for item in items)\n\n\n'
)
SCRIPT_BODY = "export function work{0}(items: Item[]) {{\n  return items.map((it) => it.price * {0});\n}}\n\n"


def module(number, count, rng):
    """A path and about 8 kB of source with eight imports. Half are Python, and one in five is a test."""
    imported = [rng.randrange(number // 2 or 1) * 2 + number % 2 for _ in range(8)]
    folder, is_test = number // PER_FOLDER, number > count * 0.8
    if number % 2:
        path = f"web/p{folder}/m{number}{'.test' if is_test else ''}.ts"
        head = [f"import {{ work1 }} from '../p{other // PER_FOLDER}/m{other}';\n" for other in imported]
    else:
        path = f"app/p{folder}/{'test_' if is_test else ''}m{number}.py"
        head = [f"from app.p{other // PER_FOLDER}.m{other} import work1\n" for other in imported]
    body = (SCRIPT_BODY if number % 2 else PYTHON_BODY).format
    return path, "".join(head + [body(index) for index in range(90)])


def source_history(files, commits):
    """The culprit, half way along, changes 40 files in both languages."""
    rng = random.Random(1)
    tree = dict(module(number, files, rng) for number in range(files))
    paths = list(tree)
    yield {**tree, "CODEOWNERS": "app/ @shop/backend\nweb/ @shop/frontend\n"}
    for number in range(1, commits + 1):
        changed = paths[:40] if number == commits // 2 else rng.sample(paths, 3)
        tree |= {path: f"{tree[path]}x{number} = 1\n" for path in changed}
        yield {path: tree[path] for path in changed}


def data_history(files, commits):
    yield {f"data/d{number // PER_FOLDER}/f{number}.txt": f"{number}\n" for number in range(files)}
    for number in range(commits):
        yield {"value.txt": f"{number}\n"}


def build(folder, history):
    subprocess.run(["git", "init", "-q", "--bare", "-b", "main", folder], check=True)
    with subprocess.Popen(["git", "fast-import", "--quiet"], cwd=folder, stdin=subprocess.PIPE) as git:
        for number, files in enumerate(history):
            stream = (
                f"commit refs/heads/main\ncommitter A <a@example.invalid> {10**9 + number} +0000\ndata 0\n"
            )
            stream += "".join(
                f"M 644 inline {path}\ndata {len(text)}\n{text}" for path, text in files.items()
            )
            git.stdin.write(stream.encode())


def measure(name, history, files, commits):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        build(folder / "repo", history(files, commits))
        store = Store.of(Repo(folder / "repo"), folder / "store")
        back = commits - commits // 2
        culprit, parent, bad = store.text("rev-parse", f"main~{back}", f"main~{back + 1}", "main").split()
        times = []
        for _ in range(REPEATS):
            began = time.perf_counter()
            found = blast_radius(store, Commit(culprit, "", ""), parent, bad)
            times.append(time.perf_counter() - began)
    assert found.items
    assert not [note for note in found.notes if "leaves out" in note], found.notes
    print(f"| {name} | {files:,} | {commits:,} | {len(found.items)} | {median(times):.2f} s |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0, help="shrink or grow every repository")
    scale = parser.parse_args().scale
    print(f"| The culprit changes | Files | Commits | Items | Median of {REPEATS} |\n|---|---|---|---|---|")
    measure("40 Python and TypeScript files", source_history, round(5000 * scale), round(2000 * scale))
    measure("One data file, wide tree", data_history, round(20_000 * scale), 128)
    measure("One data file, long history", data_history, 10, round(100_000 * scale))


if __name__ == "__main__":
    main()
