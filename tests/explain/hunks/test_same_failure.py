import pytest

from firstbad.explain.hunks.same_failure import outcome
from firstbad.judges import error_lines
from firstbad.model import Observation, Outcome, Phase, Verdict

SCRIPT = 'Traceback (most recent call last):\n  File "check.py", line 1, in <module>\n    {}'


def failing(output):
    verdict = Verdict(Outcome.FAIL, excerpt=output, error_lines=error_lines.of_output(output.split("\n")))
    return Observation("", Phase.EXPLAIN, verdict, 1)


@pytest.mark.parametrize(
    "error",
    [
        SCRIPT.format("import shop\nImportError: cannot import name '{}' from 'shop.money' (shop/money.py)"),
        SCRIPT.format("run()\nAttributeError: module 'shop' has no attribute '{}'"),
        SCRIPT.format("assert {}()\nAssertionError"),
        "TypeError: cart.{} is not a function",
        "./cart.go:7:2: undefined: {}",
        "error[E0425]: cannot find function `{}` in this scope",
        "check.sh: 3: {}: not found",
    ],
)
def test_the_same_kind_of_error_about_something_else_is_not_the_failure(error):
    at_culprit = [failing(error.format("total"))]
    assert outcome(failing(error.format("total")), at_culprit) is Outcome.FAIL
    assert outcome(failing(error.format("tax")), at_culprit) is Outcome.SKIP


def test_the_same_assertion_with_another_value_is_the_failure():
    error = SCRIPT.format("assert total() == 4, total()\nAssertionError: {}")
    assert outcome(failing(error.format(5)), [failing(error.format(3))]) is Outcome.FAIL
