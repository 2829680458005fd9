"""Tested code writes the output, so no text may crash a reader."""

import contextlib

from hypothesis import given, settings
from hypothesis import strategies as st

from firstbad.errors import Untestable
from firstbad.frameworks import FRAMEWORKS, jest, junit
from firstbad.frameworks.common import excerpt, records
from firstbad.frameworks.common.lines import MAX_LINE, plain_lines
from firstbad.frameworks.common.results import MAX_ID_TEXT, Results

# fmt: off
PIECES = [
    "\n", "\n", "\n", " ", "  ", "    ", "\t", "\r", "\x1b[", "::", "[", "]", "(", ")", " - ", " > ", ".", "/",
    "a", "1", "a.py", "a.test.js", "= FAILURES =\n", "= short test summary info =\n", "= test session starts =\n",
    "___ ", " ___", "ERROR collecting ", "FAILED ", " PASSED", "[gw0] ", "1 passed in 0.1s", "SUBFAILED(",
    "=====\nFAIL: ", "a (a.B)", " ... ", "ok", "Ran 1 test in 0.1s\n", "FAIL ", " FAIL  ", "  ● ", "✓ ", "○ ",
    "# Subtest: ", "not ok 1 - ", "\n# duration_ms 1\n", "✖ ", "▶ ", " (1ms)", "✖ failing tests:\n",
    "test at a.js:1:1\n", "--- FAIL: ", " (0.0s)", "FAIL\ta\t0.1s", '{"Action":', '"Package":', '"Output":', "}",
    "running 1 test\n", "test ", "failures:\n", "---- a stdout ----", "  Time elapsed: 1 <<< ERROR!", "failed\t",
    "\n  1 passing (1ms)\n", "  1 failing\n", "  1) ", ":", "Starting 1 test across 1 binary\n", "FAIL [ 1s] a ",
    "\n1..1\n", "not ok", " {", "Files=1\n", "a.t ..\n", "#   Failed test", " at a.t line 1", "# pass  1\n",
]
XML = ["<testsuite>", "</testsuite>", "<testcase name='a'>", "</testcase>", "<failure/>", "<skipped/>", "&", "\0"]
# fmt: on


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=40).map("".join))
def test_any_text_is_read_and_every_id_can_be_used(text):
    lines = plain_lines(text)
    for results in (*(framework.read(lines) for framework in FRAMEWORKS), records.read([text])):
        for test in results.failed:
            assert test
            for framework in FRAMEWORKS:
                framework.split(test)
                assert len(excerpt.of_test(test, lines, framework.excerpt).split("\n")) <= excerpt.MAX_LINES
    assert len(excerpt.of_output(lines).split("\n")) <= excerpt.MAX_LINES
    assert len(excerpt.paths_in(lines)) <= excerpt.MAX_PATHS


@given(st.lists(st.sampled_from(XML), max_size=12).map("".join).map(str.encode) | st.binary())
def test_any_file_is_read_or_refused(data):
    results = Results()
    with contextlib.suppress(Untestable):
        junit.read_xml("out.xml", data, results)
    assert len(results.states) <= data.count(b"<testcase")


def test_long_suite_names_cannot_multiply_into_a_flood_of_ids():
    suites = ["  " * depth + "s" * 1900 for depth in range(1, 11)]
    results = jest.read(["PASS a.test.js", *suites, *(f"{'  ' * 11}✓ {n}" for n in range(2000))])
    assert MAX_ID_TEXT / 2 < sum(map(len, results.states)) <= MAX_ID_TEXT


def test_a_flood_on_one_line_is_cut_before_any_pattern_sees_it():
    assert plain_lines("FAILED " + "[" * 1_000_000) == [("FAILED " + "[" * MAX_LINE)[:MAX_LINE]]
