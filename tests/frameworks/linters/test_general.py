import pytest

from firstbad.frameworks import read_failure
from tests.support.linting import linted


def test_only_files_of_the_repository_are_believed(history):
    said = "docs/a.md:3:1: MD009 trailing space\nb.md:1: error: not ours\n"
    bench, _ = linted(history, "cat said; exit 1", {"docs/a.md": "", "said": said})
    assert bench.found.failed == ("docs/a.md: MD009 trailing space",)


@pytest.mark.parametrize(
    "line",
    [
        "app.py:3: in main",
        "app.py:3: ValueError",
        "app.py:3: DeprecationWarning: old",
        "app.rb:3:in 'main': boom (RuntimeError)",
        "    app.go:12: got 1",
        "app_test.go:12: got 1",
        "tests/sum.c:12: got 1",
        "sum.cc:12: Failure",
        "sum.c:12: main: Assertion `x' failed.",
        "a.c:1:2: warning: unused variable 'u' [-Wunused-variable]",
        "a.c:1:2: note: declared here",
        "Makefile:2: recipe for target 'test' failed",
        "/usr/lib/a.sh:1: error: not ours",
        "12:30:01: started",
        "example.org:443 is down",
    ],
)
def test_tracebacks_and_log_lines_are_no_diagnostics(line):
    assert not read_failure(line).tests
