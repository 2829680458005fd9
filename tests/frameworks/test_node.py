import pytest

from firstbad.frameworks.common.ids import Case
from firstbad.frameworks.node import FRAMEWORK
from tests.support import suites
from tests.support.judging import assert_finds_y_past_x, assert_reads
from tests.support.suites import javascript_test, logged_output


@pytest.mark.parametrize(
    ("command", "lists_passes"),
    [("node --test --test-reporter=tap", True), ("FORCE_COLOR=1 node --test --test-reporter=spec", True)],
)
def test_real_output(tmp_path, command, lists_passes):
    output = logged_output(tmp_path, suites.NODE, command)
    assert_reads(output, FRAMEWORK, suites.JAVASCRIPT_FAILED, "sums > is fine", lists_passes)


def test_ids_come_apart():
    assert FRAMEWORK.split("x::y > z") == Case("", ("x::y",), "z")


def one_test(test, passes):
    return javascript_test(test, passes, 'const { it } = require("node:test");\n')


def test_a_search_passes_over_another_failure(history):
    assert_finds_y_past_x(history, "node --test", one_test, "y.test.js::y")
