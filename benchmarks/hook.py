"""Times `firstbad hook`, from process start to exit, on a large tree. The target is 150 ms at 5,000 files.

python benchmarks/hook.py [--files 5000] [--turns 30]
"""

import argparse
import json
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TARGET_MS = 150
FIRSTBAD = (sys.executable, "-m", "firstbad")


def make_repository(root: Path, count: int) -> list[Path]:
    files = [root / f"package{number // 500}/part{number // 20}/file{number}.py" for number in range(count)]
    for number, path in enumerate(files):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"value_{number}_{line} = {line * number}\n" for line in range(150)))
    identity = ("-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid")
    for words in (("init",), ("add", "-A"), (*identity, "commit", "-m", "Start")):
        subprocess.run(["git", *words], cwd=root, check=True, capture_output=True)
    return files


def time_hook(root: Path, event: str, prompt: str) -> float:
    payload = json.dumps({"session_id": "s", "cwd": str(root), "hook_event_name": event, "prompt": prompt})
    began = time.perf_counter()
    done = subprocess.run(
        [*FIRSTBAD, "hook", "claude"], input=payload, capture_output=True, text=True, check=True
    )
    if done.stderr:
        sys.exit(done.stderr)
    return (time.perf_counter() - began) * 1000


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=5000)
    parser.add_argument("--turns", type=int, default=30)
    args = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        files = make_repository(root, args.files)
        time.sleep(1)  # Git reads again any file that is as new as its index.
        first = time_hook(root, "UserPromptSubmit", "First")
        starts, ends = [], []
        for turn in range(args.turns):
            starts.append(time_hook(root, "UserPromptSubmit", f"Turn {turn}"))
            for path in [*files[turn :: max(args.files // 5, 1)], root / f"new{turn}.py"]:
                path.write_text(f"turn = {turn}\n")
            ends.append(time_hook(root, "Stop", ""))
        recorded = json.loads(subprocess.check_output([*FIRSTBAD, "checkpoints", "--json"], cwd=root))
    if len(recorded) != args.turns + 1:
        sys.exit(f"{len(recorded)} checkpoints were recorded for {args.turns} turns.")
    print(f"{args.files:,} files, {args.turns} turns; {platform.machine()}, {os.cpu_count()} cores")
    print("| Event | Median | Slowest |\n|---|---|---|")
    for name, times in (("Start of a turn, no change", starts), ("End of a turn, 6 files changed", ends)):
        print(f"| {name} | {statistics.median(times):.0f} ms | {max(times):.0f} ms |")
    print(f"| First checkpoint, which reads every file | {first:.0f} ms | |")
    return int(max(map(statistics.median, (starts, ends))) >= TARGET_MS)


if __name__ == "__main__":
    sys.exit(main())
