"""A check's predicate and the search's own runs of it, side by side, with no search around them."""

import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from firstbad.git.repo import Repo
from firstbad.git.store import Store
from firstbad.judges.factory import make_judge
from firstbad.judges.settings import ByTests
from firstbad.model import Failure, Phase
from firstbad.predicate import script
from firstbad.predicate.repeats import Repeats
from firstbad.replay.executor import WorkflowExecutor
from firstbad.request import CommandCheck, Options, Request
from firstbad.sandbox.command import CommandExecutor
from firstbad.sandbox.overlay import Overlay
from firstbad.sandbox.run_request import RunRequest
from firstbad.sandbox.runner import Runner

OUTCOMES = {0: "pass", 1: "fail", 125: "skip"}


class Check:
    """`check` is a shell line or a `WorkflowCheck`. The bad end is the history's tip."""

    def __init__(self, history, check, line=(), **options):
        self.history, self.bad = history, history.git("rev-parse", "HEAD")
        self.area = Path(tempfile.mkdtemp())
        self.out = self.area / "the output's folder"
        self.out.mkdir()
        self.path = self.out / script.FILE_NAME
        self.store = Store.of(Repo(history.path), self.area / "store")
        is_line = isinstance(check, str)
        check = CommandCheck((check,)) if is_line else check
        self.request = Request(history.path, check, Options(**options), line=line)
        self.executor = (
            CommandExecutor(check, options.get("setup"), lambda path: None)
            if is_line
            else WorkflowExecutor(self.request, self.store, self.bad)
        )
        given = options.get("overlay", ())
        self.overlay = Overlay(given, history.path, self.store, self.bad, self.area / "overlay")
        self.runner = Runner(self.request, self.store, self.area, self.executor, self.overlay)
        self.failure, self.settings = Failure(), ByTests(self.bad)

    def observe(self, sha):
        judge = make_judge(self.settings, self.failure, self.store, self.out)
        run = RunRequest(sha, Phase.SEARCH, self.executor, judge, self.failure)
        return self.runner.run(run, self.area / f"{os.urandom(4).hex()}.log", lambda last_line: None)

    def hunt_tests(self, narrow=True):
        """Those that fail at the bad end."""
        seen = self.observe(self.bad)
        assert seen.verdict.failed
        self.failure = Failure(seen.verdict.failed, seen.verdict.runner, seen.step)
        return self.write(replace(self.settings, narrow=narrow))

    def write(self, settings=None, python=None, **repeats):
        """By default for a machine whose Python has no packages at all."""
        self.settings = settings or self.settings
        parts = self.request, self.executor, self.overlay, self.failure, self.settings, Repeats(**repeats)
        assert script.write(self.out, *parts)
        if python is None:
            subprocess.run([sys.executable, "-m", "venv", "--without-pip", self.area / "bare"], check=True)
            python = self.area / "bare/bin/python"
        self.path.write_text(self.path.read_text().replace(f"in {sys.executable} ", f"in {python} "))
        return self

    def run(self, sha=None, cwd=None, **env):
        if sha:
            self.history.git("checkout", "-q", sha)
        folder, env = cwd or self.history.path, os.environ | env
        done = subprocess.run([self.path], cwd=folder, env=env, capture_output=True, text=True, check=False)
        print(done.stdout, done.stderr)  # Shown when a test fails.
        return done

    def agreed(self, shas):
        """The outcomes at these commits, which must be the same both ways."""
        searched = [self.observe(sha).outcome.value for sha in shas]
        assert [OUTCOMES[self.run(sha).returncode] for sha in shas] == searched
        return " ".join(searched)

    def bisect(self, good):
        self.history.git("bisect", "start", self.bad, good)
        self.history.git("bisect", "run", str(self.path), check=False)
        return self.history.git("rev-parse", "refs/bisect/bad")
