from hypothesis import given
from hypothesis import strategies as st

from firstbad.frameworks import FRAMEWORKS, linters, read_failure

# fmt: off
PIECES = [
    "\n", " ", "  ", "a.py", "a.go", "a.rs", "a.c", ":1", ":", ": ", "error", " --> ", "F401 ", "(1,2)", " - ",
    "[", "]", "::error ", "file=", "::", "'", "1:2", "%", "Would reformat: ",
]
# fmt: on


def test_no_linter_has_the_name_of_another_or_of_a_test_runner():
    assert len(linters.NAMES | {one.name for one in FRAMEWORKS}) == len(linters.LINTERS) + len(FRAMEWORKS)


def test_failing_tests_outrank_diagnostics():
    log = "a.py:1:1: F401 'os' imported but unused\n=== short test summary info ===\nFAILED test_a.py::test_a - no"
    assert read_failure(log).tests == ("test_a.py::test_a",)


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=30).map("".join))
def test_any_text_is_read(text):
    for name, one in linters.errors(linters.read(text.split("\n"))).items():
        assert linters.owner(name, one.tool) in linters.LINTERS
