"""The program in the predicate's zip file. It runs the test once, under the search's own judge.

Its arguments are a shell line; or the file of a workflow step ('' when that is not shell) and the words that
run it. It exits as the test did, and leaves the predicate's exit code in the file `verdict`.
With no arguments it only checks that it can judge.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Any

from firstbad.errors import FirstbadError
from firstbad.git import history
from firstbad.git.repo import QuickRepo
from firstbad.judges import settings as kinds
from firstbad.judges.factory import make_judge
from firstbad.judges.metric import MetricJudge
from firstbad.model import Failure, Outcome, Symptom, Verdict
from firstbad.report.messages import runs as messages
from firstbad.report.reasons import readings
from firstbad.sandbox.interfaces import Exit, Launch
from firstbad.sandbox.log import OutputReader, for_judges
from firstbad.sandbox.secrets import Secrets
from firstbad.sandbox.shell import shell_argv

EXIT_CODES = {Outcome.PASS: 0, Outcome.FAIL: 1, Outcome.SKIP: 125}
STOP = 255  # `git bisect run` gives up, and marks nothing.


class CheckoutRun:
    """A `Run` in the user's own checkout. `predicate.sh` keeps the time limit."""

    scratch = False
    leave_out: tuple[str, ...] = ()
    user: int | None = None

    def __init__(self, folder: Path, failure: Failure) -> None:
        self.env, self.failure = dict(os.environ), failure
        self.sha, self.tree = self.env["FIRSTBAD_FILES"], Path(self.env["FIRSTBAD_TREE"]).resolve()
        self.temp = self.state = self.cache = Path(tempfile.mkdtemp(dir=folder))

    def execute(
        self,
        argv: Sequence[str],
        *,
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
        timeout: float | None = None,
    ) -> Exit:
        with OutputReader(_show) as output:
            began = time.perf_counter()
            try:
                code = subprocess.call(
                    argv, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=output.pipe, stderr=output.pipe
                )
            except OSError as error:
                code = output.not_started(argv[0], error)
            seconds = time.perf_counter() - began
            text = for_judges(output.so_far())
        return Exit(code if code >= 0 else 128 - code, text, seconds, cut=output.cut)

    def note(self, text: str) -> None:
        print(text, file=sys.stderr)

    def share(self, path: Path) -> None:
        pass

    def defer(self, action: Callable[[], None]) -> None:
        raise NotImplementedError


def main(folder: Path, words: Sequence[str]) -> int:
    given = json.loads((folder / "settings.json").read_bytes(), object_hook=_with_tuples)
    settings, failure = getattr(kinds, given["kind"])(**given["settings"]), Failure(**given["failure"])
    failure = replace(
        failure, symptoms=tuple((test, Symptom(**how)) for test, how in given["failure"]["symptoms"])
    )
    secrets = Secrets({name: os.environ.get(name, "") for name in given["secrets"]})
    settings, failure = secrets.reveal((settings, failure))
    run = CheckoutRun(folder, failure)
    objects = {"GIT_ALTERNATE_OBJECT_DIRECTORIES": str(folder / "objects")}
    repo = QuickRepo(Path(run.env["FIRSTBAD_CHECKOUT"]), objects)
    if isinstance(settings, kinds.ByTests) and not history.find(repo, settings.ids_at):
        if not words:
            run.note(messages.commit_missing(settings.ids_at))
        settings = replace(settings, ids_at=run.sha)
    judge = make_judge(settings, failure, repo, Path(run.env["FIRSTBAD_OUT"]))
    if not words:
        return 0

    # A run that is cut short must leave no verdict, not even that of an earlier step.
    file = folder / "verdict"
    earlier = file.read_text() if file.exists() else ""
    file.unlink(missing_ok=True)
    ended = _test(run, words, lambda launch: judge.prepare(run, launch))
    verdict = judge.judge(run, ended)
    if isinstance(judge, MetricJudge) and verdict.values:
        verdict = _by_median(run, judge, verdict, folder / "numbers", given["runs"])
    if verdict.picture:
        run.note(secrets.redact(verdict.excerpt) or messages.SAME_PICTURE)
    if verdict.outcome is Outcome.SKIP and ended.code == 0 and earlier:
        file.write_text(earlier)  # This step of the job passed and tested nothing.
        return 0
    if verdict.outcome is Outcome.SKIP:
        run.note(messages.untestable(secrets.redact(verdict.reason)))
    file.write_text(str(EXIT_CODES[verdict.outcome]))
    return ended.code or 0


def _test(run: CheckoutRun, words: Sequence[str], prepare: Callable[[Launch], Launch]) -> Exit:
    first, *argv = words
    script = os.fsdecode(Path(first).read_bytes()) if first and argv else first
    launch = prepare(Launch(script, run.env, Path.cwd()))
    if first and argv:
        Path(first).write_bytes(os.fsencode(launch.script))
    return run.execute(argv or shell_argv(launch.script), cwd=launch.cwd, env=launch.env)


def _by_median(run: CheckoutRun, judge: MetricJudge, verdict: Verdict, folder: Path, runs: int) -> Verdict:
    """Every run but the last passes."""
    name, limit = judge.settings.name or next(iter(verdict.values)), judge.settings.limit
    if name not in verdict.values:
        return Verdict.because(readings.no_result(name))
    folder.mkdir(exist_ok=True)
    (folder / run.env.get("FIRSTBAD_REPEAT", "0")).write_text(repr(verdict.values[name]))
    numbers = [float(file.read_text()) for file in folder.iterdir()]
    if len(numbers) < runs or limit is None:
        return Verdict(Outcome.PASS)
    run.note(messages.measured(median(numbers), limit))
    return Verdict(judge.outcome({**verdict.values, name: median(numbers)}))


def _with_tuples(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}


def _show(data: bytes) -> None:
    while data:  # Unbuffered, as the reader's thread may outlive this program.
        data = data[os.write(1, data) :]


if __name__ == "__main__":
    try:
        sys.exit(main(Path(sys.argv[0]), sys.argv[1:]))
    except Exception as error:  # Python's own exit code would read as a failing test.
        print(error if isinstance(error, FirstbadError) else traceback.format_exc(), file=sys.stderr)
        Path(sys.argv[0], "verdict").write_text(str(STOP))
        sys.exit(STOP)
