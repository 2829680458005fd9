from firstbad.frameworks import read_failure
from tests.support.linting import assert_names, linted
from tests.support.suites import need


def test_the_rule_may_come_on_a_later_line(history):
    need("pyright")
    bench, _ = linted(history, "pyright", {"a.py": "x: int = 1.5\nx == 1\n"})
    assert_names(
        bench, "pyright", ['a.py: reportAssignmentType Type "float" is not assignable to declared type "int"']
    )


def test_warnings_count_when_nothing_else_failed_the_run():
    log = "  a.py:2:1 - warning: Unused (reportUnusedExpression)\n0 errors, 1 warning, 0 informations\n"
    assert read_failure(log).tests == ("a.py: reportUnusedExpression Unused",)
    assert not read_failure(f"{log}the next check broke").tests
