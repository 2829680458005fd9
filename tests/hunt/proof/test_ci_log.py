"""The replay must fail as CI did."""

import os
import subprocess

import pytest

from firstbad.request import Hints
from tests.support.modules import UNITTEST, module, named, unittests

CHECKS = {
    "a test calls it": (UNITTEST, "import subprocess; subprocess.run(['syncer'])"),
    "a test calls it through the shell": (UNITTEST, "assert os.system('syncer') == 0"),
    "a script calls it": (
        "python -S -c 'import m; assert m.A == 1, m.A'",
        "import os; os.system('syncer') and exit(1)",
    ),
}


@pytest.mark.parametrize("name", CHECKS)
def test_a_program_that_only_ci_has(history, tmp_path, monkeypatch, name):
    command, use = CHECKS[name]
    uses = (
        unittests(test_a=f"{use}\n        assert m.A == 1") if command == UNITTEST else module("A = 1", use)
    )
    breaks = module("A = 2") if command == UNITTEST else module("A = 2", use)
    shas = history.line(
        4, {0: {**unittests(test_a="assert m.A == 1"), **module("A = 1")}, 1: uses, 3: breaks}
    )
    (tmp_path / "syncer").write_text("#!/bin/sh\n")
    (tmp_path / "syncer").chmod(0o755)
    path = f"{tmp_path}{os.pathsep}{os.environ['PATH']}"
    in_ci = subprocess.run(
        command, shell=True, cwd=history.path, env={"PATH": path}, capture_output=True, text=True
    )
    hints = Hints(log=in_ci.stderr, ci_failed=True)
    result, culprit = named(history, shas, command, hints=hints)
    assert (result.status, culprit) == ("unsupported", None)
    assert all(
        words in result.summary for words in ("CI: ", "AssertionError", "Here: ", "`syncer` is missing")
    )
    monkeypatch.setenv("PATH", path)
    assert named(history, shas, command, hints=hints)[1] == 3


def test_another_test_than_cis_is_not_hunted(history):
    suite = {**unittests(test_ci="assert m.A", test_here="assert m.B"), **module("A = B = 1")}
    shas = history.line(2, {0: suite, 1: module("A, B = 1, 0")})
    result, _ = named(history, shas, hints=Hints(log="FAIL: test_ci (test_m.T.test_ci)\n" + "-" * 70))
    assert (result.status, "test_ci" in result.summary, "test_here" in result.summary) == (
        "unsupported",
        True,
        True,
    )
