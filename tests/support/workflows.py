"""Workflows for tests: written in a few lines, and replayed by the real runner."""

import contextlib
import subprocess
import textwrap
from dataclasses import dataclass

from firstbad.errors import Untestable
from firstbad.hunt.engine import hunt
from firstbad.hunt.runs.inputs import read_inputs
from firstbad.judges.exit_code import by_exit_code
from firstbad.model import Failure, Phase
from firstbad.request import Hints, Options, Request, WorkflowCheck
from firstbad.sandbox.interfaces import Exit
from firstbad.sandbox.run_request import Reuse, RunRequest
from firstbad.sandbox.runner import Runner
from firstbad.workflow.jobs.choice import choose_leg, choose_steps
from firstbad.workflow.jobs.legs import written_legs
from firstbad.workflow.syntax.model import load_workflow

CI = ".github/workflows/ci.yml"


def jobs(text, top=""):
    return f"on: push\n{textwrap.dedent(top)}\njobs:\n{textwrap.indent(textwrap.dedent(text), '  ')}"


def job(steps, settings="", top=""):
    """A workflow with the one job `test`."""
    runner = "" if "runs-on" in settings else "runs-on: ubuntu-latest"
    body = f"{runner}\n{settings}\nsteps:\n{textwrap.indent(textwrap.dedent(steps), '  ')}"
    return jobs(f"test:\n{textwrap.indent(body, '  ')}", top)


def composite(steps, top=""):
    return (
        f"name: local\ndescription: local\n{textwrap.dedent(top)}\nruns:\n  using: composite\n  steps:\n"
        + (textwrap.indent(textwrap.dedent(steps), "    "))
    )


def javascript(main, settings="", top="", folder="", **programs):
    """The files of a JavaScript action. `programs` are `pre` and `post`."""
    start = """const fs = require('fs'), env = process.env
const add = (file, line) => fs.appendFileSync(env[file], line + '\\n')
"""
    programs["main"] = main
    runs = "".join(f"  {phase}: {phase}.js\n" for phase in programs)
    return {
        f"{folder}action.yml": f"name: a\ndescription: a\n{top}\nruns:\n  using: node20\n{runs}  {settings}\n",
        **{f"{folder}{phase}.js": start + text for phase, text in programs.items()},
    }


def parsed(text, files=None):
    known = {CI: text, **(files or {})}
    return load_workflow(CI, lambda path: known[path].encode() if path in known else None)


def choose(text, files=None, **names):
    """The leg and the steps that these options of a `WorkflowCheck` select."""
    check = WorkflowCheck(CI, **names)
    leg = choose_leg(written_legs(parsed(text, files), "Linux"), check, "Linux")
    return leg, choose_steps(leg, check, None)


class ExitCodeJudge:
    question = "exit code"

    def __init__(self):
        self.launches = []
        self.ended = None

    def prepare(self, run, launch):
        self.launches.append(launch)
        return launch

    def judge(self, run, ended):
        self.ended = ended
        return by_exit_code(ended.code, run.failure)


@dataclass
class Replayer:
    executor: object
    runner: Runner
    folder: object
    bad: str
    judge: ExitCodeJudge = None

    def run(self, sha=None, failed_step=None, reuse=Reuse.NOTHING) -> Exit:
        """How the test ended. An untestable commit raises."""
        self.judge = ExitCodeJudge()
        trial = RunRequest(
            sha or self.bad, Phase.SEARCH, self.executor, self.judge, Failure(step=failed_step), reuse
        )
        seen = self.runner.run(trial, self.folder / "run.log", lambda output: None)
        if self.judge.ended is None:
            raise Untestable(seen.verdict.reason)
        return self.judge.ended


@contextlib.contextmanager
def replayer(history, options=None, hints=None, **check):
    request = Request(history.path, WorkflowCheck(CI, **check), options or Options(), hints or Hints())
    with read_inputs(request) as ground:
        runner = Runner(request, ground.store, ground.area, ground.executor, ground.overlay)
        yield Replayer(ground.executor, runner, ground.area, ground.bad)


def replay(history, workflow, files=None, options=None, **check):
    """Commit a workflow and replay it once."""
    history.commit({CI: workflow, **(files or {})})
    with replayer(history, options, **check) as replaying:
        return replaying.run()


def run_script(history, workflow, options=None, **check):
    """Commit a workflow and run its executor's script in the checkout. Gives the exit code."""
    history.commit({CI: workflow})
    with replayer(history, options, **check) as replaying:
        script = replaying.executor.script()
    return subprocess.run(["sh", "-c", script], cwd=history.path, check=False).returncode


def search_job(history, workflow, changes, options=None, length=4, **check):
    """The result, and the culprit's number."""
    commits = history.line(length, {**changes, 0: {CI: workflow, **changes.get(0, {})}})
    options = Options(good=commits[0], confirm=1, no_explain=True, **(options or {}))
    result = hunt(Request(history.path, WorkflowCheck(CI, **check), options))
    return result, result.culprit and commits.index(result.culprit.sha)


def predicate_codes(history, result):
    """What the predicate says at the culprit's parent and at the culprit."""
    codes = []
    for commit in (result.parent, result.culprit):
        history.git("checkout", "-q", commit.sha)
        codes.append(subprocess.run([result.predicate], cwd=history.path, check=False).returncode)
    return codes
