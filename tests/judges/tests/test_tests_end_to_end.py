"""Whole searches, through the real command, in which the exit code alone would name an innocent commit."""

import os

import pytest

from tests.support.suites import PACKAGE, need, runner_env

QUICK = ("--no-explain", "--confirm", "1")


def search(history, commits, command, *options):
    env = runner_env()
    return history.bisect("--good", commits[0], *QUICK, *options, "--", command, env=env)


def assert_found(result, commit):
    assert (result["status"], (result["culprit"] or {}).get("sha")) == ("found", commit), result["summary"]


def python(source):
    return lambda test, passes: {f"test_{test}.py": source.format(test=test, result=passes)}


def script(imports):
    return lambda test, passes: {
        "package.json": PACKAGE,
        f"{test}.test.js": f'{imports}it("{test}", () => {{ if ({int(not passes)}) throw new Error("no"); }});\n',
    }


def go(test, passes):
    body = "" if passes else "t.Fail()"
    source = f'package m\nimport "testing"\nfunc Test{test.upper()}(t *testing.T) {{ {body} }}\n'
    return {"go.mod": "module example.com/m\ngo 1.20\n", f"{test}_test.go": source}


def rust(test, passes):
    return {
        "Cargo.toml": '[package]\nname = "m"\nversion = "0.1.0"\n',
        "src/lib.rs": "mod x; mod y;\n",
        f"src/{test}.rs": f"#[test] fn works() {{ assert!({str(passes).lower()}) }}\n",
    }


PLAIN = python("def test_{test}(): assert {result}\n")
CLASS = python("import unittest\nclass T(unittest.TestCase):\n    def test_it(self): assert {result}\n")
RUNNERS = {
    "pytest": ("pytest -x", PLAIN, "test_y.py::test_y"),
    "unittest": ("python -m unittest -f", CLASS, "test_y.T.test_it"),
    "jest": ("jest -i", script(""), "y.test.js::y"),
    "vitest": ("vitest run --globals", script(""), "y.test.js::y"),
    "node:test": ("node --test", script('const { it } = require("node:test");\n'), "y.test.js::y"),
    "go": ("go test -failfast ./...", go, "example.com/m::TestY"),
    "cargo": ("cargo test --lib", rust, "m y::works"),
    "junit": ("python -I -m pytest --junitxml=out.xml -rN --tb=no >/dev/null; exit $?", PLAIN, None),
}


@pytest.mark.parametrize("runner", RUNNERS)
def test_another_failure(history, runner):
    """c1 breaks x, and c3 mends it as it breaks y."""
    command, suite, test = RUNNERS[runner]
    need(command.split()[0])
    changes = {
        0: suite("x", True) | suite("y", True),
        1: suite("x", False),
        3: suite("x", True) | suite("y", False),
    }
    commits = history.line(3, changes)
    result = search(history, commits, command)
    assert_found(result, commits[3])
    assert result["tests"] == [test or "test_y::test_y"]


def test_the_predicate_hunts_the_same_test_under_git_bisect(history, monkeypatch):
    changes = {3: PLAIN("x", False), 5: PLAIN("x", True), 7: PLAIN("y", False)}
    commits = history.line(8, {0: PLAIN("x", True) | PLAIN("y", True), **changes})
    result = search(history, commits, "pytest -q")
    assert_found(result, commits[7])
    assert os.access(result["predicate"], os.X_OK)
    monkeypatch.setenv("PYTEST_ADDOPTS", runner_env()["PYTEST_ADDOPTS"])
    history.git("bisect", "start", commits[8], commits[0])
    assert f"{commits[7]} is the first bad commit" in history.git("bisect", "run", result["predicate"])


NEW_TEST = {
    0: {"lib.py": "VALUE = 1\n", "Makefile": "test:\n\tpytest -q test_new.py\n"},
    2: {"lib.py": "VALUE = 2\n"},
    5: {"test_new.py": "import lib\ndef test_value(): assert lib.VALUE == 1\n"},
}


def test_a_new_test_has_been_failing_since_it_was_added(history):
    need("make")
    commits = history.line(6, NEW_TEST)
    result = search(history, commits, "make test")
    assert_found(result, commits[5])
    assert "since it was added" in result["summary"]


def test_overlaying_a_new_test_finds_the_older_cause(history):
    need("make")
    commits = history.line(6, NEW_TEST)
    assert_found(search(history, commits, "make test", "--overlay", "test_new.py"), commits[2])


@pytest.mark.parametrize("new_name", ["test_value", "test_renamed"], ids=["file", "file and function"])
def test_a_renamed_test_behind_an_earlier_failure(history, new_name):
    source = "import lib\ndef {}(): assert lib.VALUE == 1\n"
    changes = {
        0: {"lib.py": "VALUE = 1\n", "test_old.py": source.format("test_value")} | PLAIN("a", True),
        2: PLAIN("a", False),
        3: {"lib.py": "VALUE = 2\n"},
        6: {"test_old.py": None, "test_new.py": source.format(new_name)} | PLAIN("a", True),
    }
    commits = history.line(7, changes)
    assert_found(search(history, commits, "pytest -x"), commits[3])


def test_a_failure_that_needs_an_earlier_test_falls_back_to_the_whole_command(history):
    source = "seen = []\ndef test_a(): seen.extend({})\ndef test_b(): assert not seen\n"
    commits = history.line(3, {0: {"test_x.py": source.format("[]")}, 2: {"test_x.py": source.format("[1]")}})
    assert_found(search(history, commits, "pytest"), commits[2])
