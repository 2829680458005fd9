import pytest

from firstbad.frameworks.nextest import FRAMEWORK
from firstbad.model import Failure, Outcome
from tests.support.judging import Bench, assert_finds_y_past_x, assert_found, assert_reads, search
from tests.support.suites import logged_output, need, rust_test

MANIFEST = {"Cargo.toml": '[package]\nname = "my-calc"\nversion = "0.1.0"\nedition = "2021"\n'}
PROJECT = {
    **MANIFEST,
    ".config/nextest.toml": """[profile.default]
slow-timeout = { period = "10s" }
[[profile.default.overrides]]
filter = "test(retried)"
retries = 1
[[profile.default.overrides]]
filter = "test(hangs)"
slow-timeout = { period = "100ms", terminate-after = 1 }
""",
    "src/lib.rs": """#[cfg(test)] mod tests {
    #[test] fn fine() {}
    #[test] fn adds() { println!("noise"); assert_eq!(1 + 2, 4) }
    #[test] fn aborts() { std::process::abort() }
    #[test] fn hangs() { loop { std::thread::park() } }
    #[test] #[ignore] fn skipped() {}
    #[test] fn retried() { assert!(std::fs::create_dir("tried").is_err()) }
}""",
    "tests/api.rs": "#[test] fn works() { panic!() }",
}
FAILED = {"my-calc tests::adds", "my-calc tests::aborts", "my-calc tests::hangs", "my-calc::api works"}


@pytest.fixture(autouse=True)
def _installed():
    need("cargo", "cargo-nextest")


@pytest.mark.parametrize(
    ("options", "lists_passes"),
    [
        ("", True),
        ("--color always --status-level fail --retries 1", False),
        ("--no-capture --status-level all", True),
    ],
)
def test_real_output(tmp_path, options, lists_passes):
    output = logged_output(tmp_path, PROJECT, f"cargo nextest run --no-fail-fast {options}")
    assert_reads(output, FRAMEWORK, FAILED, "my-calc tests::fine", lists_passes)


def test_a_search_passes_over_another_failure(history):
    assert_finds_y_past_x(history, "cargo nextest run -j 1", rust_test, "m y::works")


def test_a_new_test_has_been_failing_since_it_was_added(history):
    changes = {0: rust_test("x", True) | {"src/y.rs": ""}, 1: rust_test("x", False)}
    commits = history.line(3, {**changes, 2: rust_test("x", True) | rust_test("y", False)})
    result = search(history, commits, "cargo nextest run")
    assert_found(result, commits[2])
    assert "since it was added" in result["summary"]


def test_behind_make(history):
    def project(test, other="panic!()"):
        return {"src/lib.rs": f"#[test] fn other() {{ {other} }}", "tests/web-api.rs": test}

    make = "test:\n\tcargo nextest run -j 1 --max-fail 1 --status-level fail --partition count:1/1\n"
    absent = history.commit({**MANIFEST, "Makefile": make} | project(""))
    passes = history.commit(project("#[test] fn adds() {}"))
    ignored = history.commit(project("#[test] #[ignore] fn adds() {}"))
    broken = history.commit(project("#[test] fn adds() { missing() }"))
    moved = history.commit(project("mod old { #[test] fn adds() { panic!() } }"))
    history.commit(project('#[test] fn adds() { panic!("boom") }', other=""))
    runs = Bench(history, "make test")
    assert runs.failure == Failure(("my-calc::web-api adds",), "nextest")
    assert runs.found.files == ("tests/web-api.rs",)
    assert runs.found.excerpt.split("\n")[2:] == ["boom"]
    states = [runs.state(sha) for sha in (absent, ignored, broken, moved)]
    assert states == ["absent", "skipped", "not_run", "failed"]
    verdict = runs.at(passes)
    assert (verdict.outcome, verdict.narrowed, runs.code) == (Outcome.PASS, "only the failing test", 0)
    verdict = runs.at(passes, narrow=False)
    assert (verdict.outcome, verdict.failed) == (Outcome.PASS, ("my-calc other",))
    assert runs.judge(Failure(runs.failure.tests)).runner == "nextest"
