from tests.support.linting import assert_names, linted
from tests.support.suites import need


def test_vet_comes_after_the_compiler(history):
    need("go")
    older = [
        {"go.mod": "module m\ngo 1.20\n", "p/a.go": "package p\nfunc F(x int) { x = y }\n"},
        {"p/a.go": "package p\nfunc F(y int) { y = y }\n"},
    ]
    today = {"p/a.go": "package p\nfunc F(x int) { x = x }\n"}
    bench, commits = linted(history, "go build ./... && go vet ./...", today, older)
    assert_names(bench, "go build", ["p/a.go: vet self-assignment of x"])
    first = bench.at(commits[0])
    assert (first.outcome, first.failed) == ("skip", ("p/a.go: compile undefined: y",))
    assert bench.state(commits[1]) == "passed"
