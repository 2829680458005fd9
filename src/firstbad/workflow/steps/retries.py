"""Steps that run only when an earlier one has failed, to try it again."""

import re
from collections.abc import Sequence

from firstbad.workflow.syntax.model import StepDefinition

_OUTCOME = r"steps\.([\w-]+)\.(?:outcome|conclusion)"
_FAILED = re.compile(
    rf"(?i){_OUTCOME} *(?:== *'failure'|!= *'success')|(?:'failure' *==|'success' *!=) *{_OUTCOME}"
)


def retried_ids(step: StepDefinition) -> set[str]:
    return {(one or other).lower() for one, other in _FAILED.findall(step.text("if"))}


def earlier_attempts(steps: Sequence[StepDefinition], index: int) -> set[int]:
    """The steps whose failure makes this one run, and those whose failure makes them run."""
    found, wanted = set(), retried_ids(steps[index])
    for at in reversed(range(index)):
        if steps[at].id.lower() in wanted:
            found.add(at)
            wanted |= retried_ids(steps[at])
    return found
