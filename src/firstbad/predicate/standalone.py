"""What a predicate runs to judge a number or a picture in a checkout: FOLDER SETTINGS SCRIPT."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

from firstbad.errors import FirstbadError, Untestable
from firstbad.judges import written
from firstbad.judges.exit_code import CANNOT_TEST
from firstbad.judges.metric import MetricJudge
from firstbad.judges.settings import ByNumber, ByPicture
from firstbad.model import Outcome
from firstbad.sandbox.interfaces import Exit
from firstbad.sandbox.shell import posix_shell, shell_argv


def main(folder: str, settings: str, script: str) -> int:
    given = json.loads(settings)
    try:
        with tempfile.TemporaryDirectory() as temp:
            if "metric" in given:
                return _judge_number(given, script, Path(temp))
            return _judge_picture(given, script, Path(temp), Path(folder))
    except (Untestable, FirstbadError, ImportError, OSError) as reason:
        print(f"Untestable: {reason}", file=sys.stderr)
        return CANNOT_TEST


def _judge_number(given: dict[str, Any], script: str, temp: Path) -> int:
    judge, numbers = MetricJudge(ByNumber(**given["metric"])), []
    name = str(judge.settings.name)
    for _ in range(given["runs"]):
        if given["reset"] and subprocess.run(shell_argv(given["reset"]), check=False).returncode:
            raise Untestable("the reset command failed")
        judge.note_files(Path.cwd(), temp)
        values = judge.measure(Path.cwd(), temp, _run(script))
        if name not in values:
            raise Untestable(f"there is no result for {name}")
        numbers.append(values[name])
    print(f"Measured {median(numbers):g}; the limit is {judge.settings.limit:g}.")
    return int(judge.outcome({name: median(numbers)}) is Outcome.FAIL)


def _judge_picture(given: dict[str, Any], script: str, temp: Path, folder: Path) -> int:
    from firstbad.judges.picture import PictureJudge

    judge = PictureJudge(ByPicture(given["image"], tuple(given["models"])), folder)
    written.note(Path(given["image"]), temp)
    change = judge.change(judge.take(Path.cwd(), temp, _run(script)))
    print(change or "The picture matches the baseline.")
    return int(bool(change))


def _run(script: str) -> Exit:
    argv, began = [posix_shell(), "-c", script], time.perf_counter()
    done = subprocess.run(argv, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
    seconds = time.perf_counter() - began
    sys.stdout.buffer.write(done.stdout)
    sys.stdout.flush()
    return Exit(done.returncode, done.stdout.decode(errors="replace"), seconds)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
