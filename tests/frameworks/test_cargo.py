import pytest

from firstbad.frameworks import read_failure
from firstbad.frameworks.cargo import FRAMEWORK
from firstbad.frameworks.common.ids import Case
from firstbad.model import Failure
from tests.support import suites
from tests.support.judging import Bench, assert_finds_y_past_x, assert_reads
from tests.support.suites import logged_output, need


@pytest.mark.parametrize(
    ("command", "lists_passes"),
    [
        ("cargo test --no-fail-fast --color always -- --color always", True),
        ("cargo test --no-fail-fast -- --nocapture --test-threads 1", True),
    ],
)
def test_real_output(tmp_path, command, lists_passes):
    output = logged_output(tmp_path, suites.CARGO, command)
    assert_reads(output, FRAMEWORK, suites.CARGO_FAILED, "calc tests::fine", lists_passes)


def test_quiet_cargo_leaves_out_the_crate(tmp_path):
    output = logged_output(tmp_path, suites.CARGO, "cargo test -q --lib")
    assert set(read_failure(output).tests) == {"tests::adds", "tests::panics"}


def test_ids_come_apart():
    assert FRAMEWORK.split("calc a::b::c") == Case("calc", ("a", "b"), "c")


def test_a_search_passes_over_another_failure(history):
    assert_finds_y_past_x(history, "cargo test --lib", suites.rust_test, "m y::works")


def test_cargo(history):
    need("cargo")

    def crate(test, module="tests", other="panic!()"):
        source = f"#[cfg(test)] mod {module} {{ {test} }}\n#[test] fn other() {{ {other} }}\n"
        return {"src/lib.rs": source}

    manifest = '[package]\nname = "calc"\nversion = "0.1.0"\n[lib]\ndoctest = false\n'
    absent = history.commit({"Cargo.toml": manifest} | crate(""))
    passes = history.commit(crate("#[test] fn adds() {}"))
    ignored = history.commit(crate("#[test] #[ignore] fn adds() {}"))
    broken = history.commit(crate("#[test] fn adds() { missing() }"))
    moved = history.commit(crate("#[test] fn adds() { panic!() }", "old"))
    history.commit(crate('#[test] fn adds() { panic!("boom") }', other=""))
    runs = Bench(history, "cargo test --offline -- --test-threads 1")
    assert runs.failure == Failure(("calc tests::adds",), "cargo")
    assert runs.found.files == ("src/lib.rs",)
    states = [runs.state(sha) for sha in (absent, ignored, broken, moved, passes)]
    assert (states, runs.code) == (["absent", "skipped", "not_run", "failed", "passed"], 0)
    runs.command, runs.failure = "cargo test -q --offline", Failure(("tests::adds",), "cargo")
    assert [runs.state(sha, narrow=False) for sha in (passes, runs.bad)] == ["passed", "failed"]
