"""GitHub's own conformance cases for expressions, from the actions/languageservices repository."""

import json
import os
from pathlib import Path

import pytest

from firstbad.workflow.expressions.evaluate import Scope
from firstbad.workflow.expressions.values import ExpressionError

FOLDER = os.environ.get("FIRSTBAD_EXPRESSION_CASES")
KINDS = {"Null": type(None), "Boolean": bool, "Number": float, "String": str, "Array": list, "Object": dict}


def fault(case):
    contexts = json.loads(json.dumps(case.get("contexts", {})), parse_int=float)
    try:
        value = Scope({name.lower(): value for name, value in contexts.items()}).evaluate(case["expr"])
    except ExpressionError as error:
        return None if "err" in case else str(error)
    wanted = case.get("result")
    return (
        None
        if wanted and isinstance(value, KINDS[wanted["kind"]]) and value == wanted["value"]
        else repr(value)
    )


@pytest.mark.skipif(not FOLDER, reason="FIRSTBAD_EXPRESSION_CASES does not name the folder of cases")
def test_every_case_gives_its_value_or_an_error():
    groups = [
        group for path in Path(FOLDER).glob("*.json") for group in json.loads(path.read_bytes()).values()
    ]
    cases = [case for group in groups for case in group]
    assert len(cases) >= 1020
    assert [(case["expr"][:80], found) for case in cases if (found := fault(case))] == []
