"""Each reader on its runner's real output, as a terminal and as a CI log would hold it."""

import pytest

from firstbad.frameworks import READERS, read_failure
from firstbad.frameworks.ids import Case, split
from firstbad.frameworks.lines import plain_lines
from firstbad.model import Failure, TestState
from tests.support import suites

PROJECTS = {
    "pytest": (suites.PYTEST, suites.PYTEST_FAILED, "tests/test_calc.py::test_fine"),
    "unittest": (suites.UNITTEST, suites.UNITTEST_FAILED, "tests.test_calc.Sums.test_fine"),
    "jest": (suites.JEST, suites.JAVASCRIPT_FAILED, "src/calc.test.js::sums > is fine"),
    "vitest": (suites.VITEST, suites.JAVASCRIPT_FAILED, "src/calc.test.js::sums > is fine"),
    "node:test": (suites.NODE, suites.JAVASCRIPT_FAILED, "sums > is fine"),
    "go": (suites.GO, suites.GO_FAILED, "example.com/m/calc::TestFine"),
    "cargo": (suites.CARGO, suites.CARGO_FAILED, "calc tests::fine"),
}
# The runner, its command, and whether that output lists passes.
STYLES = [
    ("pytest", "pytest --color=yes", False),
    ("pytest", "pytest -q -rs", False),
    ("pytest", "pytest -rN --tb=short", False),
    ("pytest", "pytest -vv --tb=no -rN", True),
    ("pytest", "CI=true pytest -qq -rA", True),
    ("pytest", "pytest -v -n 1 -rN", True),
    ("unittest", "python -m unittest", False),
    ("unittest", "python -m unittest -v", True),
    ("jest", "jest -i", False),
    ("jest", "jest -i --verbose --colors", True),
    ("vitest", "GITHUB_ACTIONS=true vitest run", False),
    ("vitest", "FORCE_COLOR=1 vitest run --reporter=verbose", True),
    ("node:test", "node --test --test-reporter=tap", True),
    ("node:test", "FORCE_COLOR=1 node --test --test-reporter=spec", True),
    ("go", "go test ./...", False),
    ("go", "go test -v ./...", True),
    ("go", "go test -json ./...", True),
    ("cargo", "cargo test --no-fail-fast --color always -- --color always", True),
    ("cargo", "cargo test --no-fail-fast -- --nocapture --test-threads 1", True),
]


def run(tmp_path, files, command):
    """As on one of GitHub's runners, whose workspace a log's absolute paths start with."""
    suites.need(next(word for word in command.split() if "=" not in word))
    return suites.output_of(command, suites.write(tmp_path / "work/app/app", files))


def as_ci_log(output):
    lines = ["##[group]Run make test", "##[endgroup]", *output.split("\n"), "##[error]Process completed"]
    return "\ufeff" + "".join(f"2026-03-01T10:00:00.1234567Z {line}\r\n" for line in lines)


@pytest.mark.parametrize(("runner", "command", "lists_passes"), STYLES, ids=[style[1] for style in STYLES])
def test_real_output(tmp_path, runner, command, lists_passes):
    files, failed, passing = PROJECTS[runner]
    output = run(tmp_path, files, command)
    prefixed = "".join(f"web:test: {line}\n" for line in output.split("\n"))
    for text in (output, as_ci_log(output), output + output, prefixed):
        failure = read_failure(text)
        assert (failure.runner, set(failure.tests)) == (runner, failed), text
    report = READERS[runner](plain_lines(output))
    assert (report.states.get(passing) is TestState.PASSED) is lists_passes
    assert not [
        test for test, state in report.states.items() if "skipped" in test.lower() and state == "passed"
    ]
    assert report.clean | report.unfailed <= {
        "tests/test_other.py",
        "src/other.test.js",
        "example.com/m/other",
    }


@pytest.mark.parametrize("options", ["", "-q -rs"])
def test_a_pytest_collection_error_is_named_by_its_file(tmp_path, options):
    output = run(tmp_path, {"tests/test_a b.py": "import gone\n"}, f"pytest {options}")
    assert read_failure(output) == Failure(("tests/test_a b.py",), "pytest")


def test_a_session_quoted_by_a_failing_test_is_not_ours(tmp_path):
    source = """
def test_outer(pytester):
    pytester.makepyfile(test_inner="def test_inner(): assert False")
    assert pytester.runpytest().ret == 0
"""
    output = run(tmp_path, {"test_a.py": source}, "pytest -p pytester")
    assert read_failure(output).tests == ("test_a.py::test_outer",)


def test_quiet_cargo_leaves_out_the_crate(tmp_path):
    output = run(tmp_path, suites.CARGO, "cargo test -q --lib")
    assert set(read_failure(output).tests) == {"tests::adds", "tests::panics"}


def test_a_project_name_before_the_path_is_not_part_of_the_id(tmp_path):
    package = '{"jest": {"displayName": "@scope/web", "transform": {}}}'
    config = (
        "export default { test: { globals: true, projects: [{ extends: true, test: { name: 'web' } }] } };"
    )
    files = {**suites.VITEST, "vitest.config.mjs": config, "package.json": package}
    for command in ("NO_COLOR=1 vitest run", "FORCE_COLOR=1 vitest run", "jest -i --colors"):
        assert set(read_failure(run(tmp_path, files, command)).tests) == suites.JAVASCRIPT_FAILED, command


@pytest.mark.parametrize(
    "log",
    [
        "",
        "error: linking failed\nFAILED: build/main.o\nERROR something - went wrong\nFAIL: disk (full)\n",
        "not ok 1 - a bats test\n✖ 3 problems (3 errors, 0 warnings)\n",
        "test connection ... FAILED\n",
    ],
)
def test_other_tools_name_no_tests(log):
    assert read_failure(log) == Failure()


@pytest.mark.parametrize(
    ("runner", "test", "case"),
    [
        ("pytest", "a/b.py::A::B::t[x::y[0]]", Case("a/b.py", ("A", "B"), "t", "[x::y[0]]")),
        ("unittest", "a.b.C.test_d", Case("a.b", ("C",), "test_d")),
        ("unittest", "a.test_b", Case("a.test_b")),
        ("jest", "a.test.ts::x::y > z", Case("a.test.ts", ("x::y",), "z")),
        ("node:test", "x::y > z", Case("", ("x::y",), "z")),
        ("go", "example.com/m::TestA/b/c", Case("example.com/m", (), "TestA", "/b/c")),
        ("cargo", "calc a::b::c", Case("calc", ("a", "b"), "c")),
        ("junit", "x.FooTest::bar(int)[1]", Case("x.FooTest", (), "bar", "(int)[1]")),
    ],
)
def test_ids_come_apart(runner, test, case):
    assert split(runner, test) == case
