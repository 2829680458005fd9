"""Runs commits under a `TestJudge`, with no search around it."""

import shutil
import subprocess
from types import SimpleNamespace

from firstbad.git.repo import Repo
from firstbad.judges.tests import TestJudge
from firstbad.model import Failure
from firstbad.sandbox.interfaces import Exit, Launch
from tests.support.suites import runner_env


class Bench:
    """Discovers the failure at the history's tip, then judges any commit by it."""

    def __init__(self, history, command, failure=None, **env):
        self.history, self.command, self.env = history, command, env
        self.bad = history.git("rev-parse", "HEAD")
        self.notes = []
        self.failure = failure
        if failure is None:
            self.found = self.run(self.bad, self.judge(Failure()))
            self.failure = Failure(self.found.failed, self.found.runner)

    def judge(self, failure=None, narrow=False):
        return TestJudge(Repo(self.history.path), self.bad, failure or self.failure, narrow)

    def at(self, sha, narrow=True):
        return self.run(sha, self.judge(narrow=narrow))

    def state(self, sha, narrow=True):
        (state,) = self.at(sha, narrow).tests.values()
        return state.value

    def run(self, sha, judge):
        self.tree, temp = (self.history.path.parent / "a run" / name for name in ("tree", "temp"))
        shutil.rmtree(self.tree.parent, ignore_errors=True)
        temp.mkdir(parents=True)
        self.history.git("clone", "-q", "--no-checkout", ".", str(self.tree))
        self.history.git("-C", str(self.tree), "checkout", "-q", sha)
        run = SimpleNamespace(
            sha=sha, tree=self.tree, temp=temp, note=self.notes.append, share=lambda _: None
        )
        launch = judge.prepare(run, Launch(self.command, runner_env() | self.env, self.tree))
        done = subprocess.run(
            ["sh", "-c", launch.script],
            cwd=launch.cwd,
            env=launch.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            check=False,
        )
        self.code, self.output = done.returncode, done.stdout.decode(errors="replace")
        print(self.output)  # Shown when a test fails.
        return judge.judge(run, Exit(self.code, self.output))

    def touched(self, name):
        """Tests leave a file behind to show that they ran."""
        return any(self.tree.rglob(name))
