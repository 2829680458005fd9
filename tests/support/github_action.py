"""A small project on the stand-in, and the real `firstbad action` run on it as a runner would."""

import itertools
import json
import os
import subprocess
import threading
import time
from dataclasses import dataclass

import pytest

from firstbad.action.console import Console
from firstbad.action.context import ActionContext
from firstbad.action.inputs import Inputs
from firstbad.action.phases import run_phase
from firstbad.action.plan import Plan
from firstbad.action.runner import RunnerEnv
from firstbad.model import Commit, Status
from firstbad.report.result_json import to_json
from firstbad.result import Result
from tests.support.github_server import StandIn
from tests.support.github_state import BOT
from tests.support.history import FIRSTBAD

TOKEN = "token-for-the-stand-in"
WORKFLOW = """\
name: CI
on: [push, pull_request]
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - name: Test
        run: sh check.sh
"""
START = {".github/workflows/ci.yml": WORKFLOW, "check.sh": "test ! -e broken\n"}
BREAK = {"broken": "yes\n"}


def job(conclusion, name="test", step="Test", **more):
    steps = [["Set up job", "success"], ["Run actions/checkout@v4", "success"], [step, conclusion]]
    return {"name": name, "conclusion": conclusion, "steps": steps, **more}


@dataclass
class Done:
    code: int
    log: str
    outputs: dict
    summary: str


def _done(files, code, log):
    paths = (files / "outputs", files / "summary")
    outputs, summary = (path.read_text("utf-8") if path.exists() else "" for path in paths)
    return Done(code, log, dict(line.split("=", 1) for line in outputs.splitlines()), summary)


def found(commits, number, **fields):
    good, parent, culprit, bad = (Commit(commits[at], "", "") for at in (0, number - 1, number, -1))
    return Result(Status.FOUND, "It broke.", good=good, bad=bad, culprit=culprit, parent=parent, **fields)


def pytest_log(*failing):
    lines = ["=== short test summary info ===", *(f"FAILED {test} - assert 0" for test in failing)]
    lines = ["##[group]Run sh check.sh", "##[endgroup]", *lines, f"=== {len(failing)} failed in 0.1s ==="]
    lines.append("##[error]Process completed with exit code 1.")
    return "\ufeff" + "".join(f"2026-01-01T00:00:00.0000000Z {line}\n" for line in lines)


class Impatient(threading.Event):
    """Does not sleep between retries."""

    def wait(self, timeout=None):
        return self.is_set()


class Project:
    def __init__(self, history, hub, folder):
        self.history, self.hub, self.folder = history, hub, folder
        self._numbers = itertools.count()

    def line(self, length=4, changes=None):
        """Commits c0 to c<length>; c2 breaks the check unless other changes are given."""
        changes = {2: BREAK} if changes is None else changes
        return self.history.line(length, {**changes, 0: START | changes.get(0, {})})

    def ci(self, sha, conclusion, log=None, **fields):
        return self.hub.add_run(sha, conclusion, **{"jobs": [job(conclusion, log=log)], **fields})

    def red_main(self):
        """The commits, and the red run of the last one."""
        commits = self.line()
        self.ci(commits[0], "success")
        return commits, self.ci(commits[-1], "failure")

    def after_run(self, run, **how):
        return self.act("workflow_run", self.hub.run_event(run), **how)

    def search_run(self, run, **how):
        return self.phase("all", "workflow_run", self.hub.run_event(run), **how)

    def say(self, issue, body, user="ann", **how):
        return self.act(
            "issue_comment", self.hub.comment_event(self.hub.add_comment(issue, body, user)), **how
        )

    def act(self, event_name, event=None, *, code=0, **how):
        process, finish = self.start(event_name, event, **how)
        done = finish(process.communicate()[0])
        assert "Traceback (most recent call last)" not in done.log, done.log
        assert done.code == code, done.log
        return done

    def variables(self, event_name, event=None, env=None, **inputs):
        """Inputs are named as in Python. Searches confirm once and do not explain, unless told to."""
        files = self.folder / f"job-{next(self._numbers)}"
        (files / "workspace").mkdir(parents=True)
        (files / "event.json").write_text(
            json.dumps({"repository": self.hub.shapes.repository(), **(event or {})})
        )
        inputs = {"token": TOKEN, "confirm": 1, "repeat": 1, "no_explain": "true", **inputs}
        variables = {
            "GITHUB_API_URL": self.hub.api_url,
            "GITHUB_EVENT_NAME": event_name,
            "GITHUB_EVENT_PATH": files / "event.json",
            "GITHUB_JOB": inputs.get("phase", "all").replace("all", "bisect"),
            "GITHUB_OUTPUT": files / "outputs",
            "GITHUB_REF": "refs/heads/main",
            "GITHUB_REPOSITORY": self.hub.name,
            "GITHUB_RUN_ID": 1,
            "GITHUB_SERVER_URL": self.hub.url,
            "GITHUB_SHA": self.history.git("rev-parse", "main"),
            "GITHUB_STEP_SUMMARY": files / "summary",
            "GITHUB_WORKSPACE": files / "workspace",
            "RUNNER_TEMP": files / "temp",
            **{
                f"INPUT_{name.rstrip('_').upper().replace('_', '-')}": value for name, value in inputs.items()
            },
            **(env or {}),
        }
        return files, {name: str(value) for name, value in variables.items()}

    def start(self, event_name, event=None, **how):
        files, variables = self.variables(event_name, event, **how)
        process = subprocess.Popen(
            [*FIRSTBAD, "action"],
            cwd=files,
            env={**os.environ, **variables},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        return process, lambda log: _done(files, process.returncode, log)

    def phase(self, phase, event_name, event=None, **how):
        """In this process, which is much quicker. It has no log, and does not hide the token as `act` does."""
        files, variables = self.variables(event_name, event, phase=phase, **how)
        console = Console(variables)
        inputs, runner = Inputs.read(variables), RunnerEnv.read(variables)
        run_phase(ActionContext(inputs, runner, console, files, Impatient(), time.time()))
        console.write_outputs()
        return _done(files, 0, "")

    def plan(self, event_name, event=None, **how):
        text = self.phase("plan", event_name, event, **how).outputs["plan"]
        return Plan.decode(text) if text else None

    def plan_run(self, run, **how):
        return self.plan("workflow_run", self.hub.run_event(run), **how)

    def plan_comment(self, issue, body, user="ann", **how):
        return self.plan(
            "issue_comment", self.hub.comment_event(self.hub.add_comment(issue, body, user)), **how
        )

    def report(self, plan, result=None, **how):
        """The report phase, given this result from the bisect job: a `Result`, raw bytes, or none."""
        out = self.folder / f"out-{next(self._numbers)}"
        out.mkdir()
        if result is not None:
            content = result if isinstance(result, bytes) else json.dumps(to_json(result)).encode()
            (out / "result.json").write_bytes(content)
        return self.phase("report", "workflow_run", plan=plan.encode(), out=out, **how)

    @property
    def comments(self):
        return [comment for comment in self.hub.comments.values() if comment["user"] == BOT]

    @property
    def issues(self):
        return [issue for issue in self.hub.state()["issues"] if issue["user"] == BOT]


def pull_request(project, changes, base_changes=(), fork=False, failed=True, check=None):
    """Returns the commits of the base and of the pull request, which has the number 7."""
    history = project.history
    base = [history.commit(START | ({"check.sh": check} if check else {}))]
    history.git("switch", "-q", "--detach")
    own = [history.commit(files) for files in changes]
    history.git("update-ref", "refs/pull/7/head", "HEAD")
    history.git("switch", "-q", "main")
    base += [history.commit(files) for files in base_changes]
    project.hub.add_pull(7, own, merged=False, fork=fork, labels=["bisect"], base_sha=base[-1])
    if failed:
        project.ci(own[-1], "failure", event="pull_request", head_branch="topic", fork=fork)
    return base, own


def label(project, event="pull_request", **how):
    return project.phase("all", event, project.hub.label_event(7, "ann"), **how)


@pytest.fixture
def project(history, tmp_path):
    scenario = {"git": history.path, "token": TOKEN, "private": True, "permissions": {"ann": "write"}}
    with StandIn(scenario) as hub:
        hub.checks_description = False  # One test does that for every endpoint.
        yield Project(history, hub, tmp_path)
