"""Runs commits under a `TestJudge`, and the checks that every test runner must pass."""

import shutil
import subprocess
from types import SimpleNamespace

from firstbad.frameworks import read_failure
from firstbad.frameworks.common.lines import plain_lines
from firstbad.git.repo import Repo
from firstbad.judges.tests import TestJudge
from firstbad.model import Failure, TestState
from firstbad.sandbox.interfaces import Exit, Launch
from tests.support.suites import need, runner_env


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


def as_ci_log(output):
    lines = ["##[group]Run make test", "##[endgroup]", *output.split("\n"), "##[error]Process completed"]
    return "\ufeff" + "".join(f"2026-03-01T10:00:00.1234567Z {line}\r\n" for line in lines)


def assert_reads(output, framework, failed, passing, lists_passes):
    """As a terminal and as a CI log would hold it. Tests named `skipped` are, and only `other` files are clean."""
    prefixed = "".join(f"web:test: {line}\n" for line in output.split("\n"))
    for text in (output, as_ci_log(output), output + output, prefixed):
        failure = read_failure(text)
        assert (failure.runner, set(failure.tests)) == (framework.name, failed), text
    results = framework.read(plain_lines(output))
    assert (results.states.get(passing) is TestState.PASSED) is lists_passes
    assert not [
        test for test, state in results.states.items() if "skipped" in test.lower() and state == "passed"
    ]
    assert all("other" in place for place in results.clean | results.unfailed)


def search(history, commits, command, *options):
    quick = ("--no-explain", "--confirm", "1")
    return history.bisect("--good", commits[0], *quick, *options, "--", command, env=runner_env())


def assert_found(result, commit):
    assert (result["status"], (result["culprit"] or {}).get("sha")) == ("found", commit), result["summary"]


def assert_finds_y_past_x(history, command, one_test, test_id):
    """c1 breaks x, and c3 mends it as it breaks y: the exit code alone would name c1."""
    need(command.split()[0])
    changes = {
        0: one_test("x", True) | one_test("y", True),
        1: one_test("x", False),
        3: one_test("x", True) | one_test("y", False),
    }
    commits = history.line(3, changes)
    result = search(history, commits, command)
    assert_found(result, commits[3])
    assert result["tests"] == [test_id]
