"""Wall times of firstbad and of `git bisect run`, each checked against the known culprit."""

import json
import os
import platform
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from benchmarks.histories import Built

FIRSTBAD = (sys.executable, "-m", "firstbad")


@dataclass(frozen=True)
class Timing:
    seconds: float
    runs: int
    megabytes: float = 0
    search_runs: int = 0
    is_right: bool = True


def machine() -> str:
    git = subprocess.check_output(["git", "--version"], text=True).strip()
    return f"{platform.system()}, {os.cpu_count()} cores, Python {platform.python_version()}, {git}"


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
    subprocess.run("git bisect reset && git clean -qffdx", shell=True, cwd=built.folder, capture_output=True)
    runs = sum(line.startswith("running ") for line in output.splitlines())
    return Timing(seconds, runs, is_right=f"{built.culprit} is the first bad commit" in output)


def our_timing(built: Built, argv: list[str], out: Path, env: dict[str, str] | None = None) -> Timing:
    temp = Path(tempfile.mkdtemp(dir=built.folder.parent))
    seconds, output, megabytes = timed(argv, built.folder, {**(env or {}), "TMPDIR": str(temp)})
    while any(temp.glob("firstbad-*")):  # Deleting would slow what is timed next.
        time.sleep(0.1)
    result = json.loads((out / "result.json").read_text())
    assert (result["culprit"] or {}).get("sha") == built.culprit, output[-2000:]
    steps = result["steps"]
    return Timing(seconds, len(steps), megabytes, sum(step["phase"] == "search" for step in steps))
