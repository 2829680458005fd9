import pytest

from firstbad.frameworks.vitest import FRAMEWORK
from tests.support import suites
from tests.support.judging import assert_finds_y_past_x, assert_reads
from tests.support.suites import javascript_test, logged_output


@pytest.mark.parametrize(
    ("command", "lists_passes"),
    [("GITHUB_ACTIONS=true vitest run", False), ("FORCE_COLOR=1 vitest run --reporter=verbose", True)],
)
def test_real_output(tmp_path, command, lists_passes):
    output = logged_output(tmp_path, suites.VITEST, command)
    assert_reads(
        output, FRAMEWORK, suites.JAVASCRIPT_FAILED, "src/calc.test.js::sums > is fine", lists_passes
    )


def test_a_search_passes_over_another_failure(history):
    assert_finds_y_past_x(history, "vitest run --globals", javascript_test, "y.test.js::y")
