from tests.support.linting import assert_names, linted
from tests.support.suites import need


def test_lints_come_after_types(history):
    need("cargo", "cargo-clippy")
    package = '[package]\nname = "p"\nversion = "0.1.0"\nedition = "2021"\n'
    older = [
        {"Cargo.toml": package, "src/lib.rs": 'pub fn f() -> i32 { return ""; }\n'},
        {"src/lib.rs": "pub fn f(x: &Vec<u8>) -> usize { x.len() }\n"},
    ]
    today = {"src/lib.rs": "pub fn f() -> i32 { return 1; }\n"}
    bench, commits = linted(history, "cargo clippy --offline -- -D warnings", today, older)
    assert_names(bench, "rustc", ["src/lib.rs: clippy::needless_return unneeded `return` statement"])
    first = bench.at(commits[0])
    assert (first.outcome, first.failed) == ("skip", ("src/lib.rs: E0308 mismatched types",))
    assert bench.state(commits[1]) == "passed"
