import pytest

from firstbad.frameworks.common.ids import Case
from firstbad.frameworks.jest import FRAMEWORK
from firstbad.model import Failure
from tests.support import suites
from tests.support.judging import Bench, assert_finds_y_past_x, assert_reads
from tests.support.suites import PACKAGE, javascript_test, logged_output, need


@pytest.mark.parametrize(
    ("command", "lists_passes"), [("jest -i", False), ("jest -i --verbose --colors", True)]
)
def test_real_output(tmp_path, command, lists_passes):
    output = logged_output(tmp_path, suites.JEST, command)
    assert_reads(
        output, FRAMEWORK, suites.JAVASCRIPT_FAILED, "src/calc.test.js::sums > is fine", lists_passes
    )


def test_ids_come_apart():
    assert FRAMEWORK.split("a.test.ts::x::y > z") == Case("a.test.ts", ("x::y",), "z")


def test_a_search_passes_over_another_failure(history):
    assert_finds_y_past_x(history, "jest -i", javascript_test, "y.test.js::y")


def test_jest_that_the_hook_does_not_reach_passes_only_a_file_with_no_skips(history):
    need("jest")
    skips = 'it.skip("adds", () => {}); it("more", () => {});'
    passes = history.commit(
        {"package.json": PACKAGE, "a.test.js": skips, "b.test.js": 'it("adds", () => {});'}
    )
    runs = Bench(history, "NODE_OPTIONS= jest -i", Failure(("a.test.js::adds", "b.test.js::adds"), "jest"))
    assert [state.value for state in runs.at(passes).tests.values()] == ["not_run", "passed"]
