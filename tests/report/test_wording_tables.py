"""The type checker cannot see whether a call gives the values that a table's entry names."""

import ast
import string
from pathlib import Path

import firstbad
from firstbad.report.errors.expressions import ExpressionFault
from firstbad.report.errors.workflows import JobRefusal, WorkflowFault
from firstbad.report.messages.replay import ReplayNote
from firstbad.report.reasons.replay import JobSkip

TABLES = (ExpressionFault, WorkflowFault, JobRefusal, ReplayNote, JobSkip)
ENTRIES = {f"{table.__name__}.{entry.name}": entry for table in TABLES for entry in table}
ADDED_BY_SELF_ERROR = {"source", "path", "line"}


def fields(entry):
    texts = entry.value if isinstance(entry.value, tuple) else [entry.value]
    return {
        name.partition(".")[0] for text in texts for _, name, _, _ in string.Formatter().parse(text) if name
    }


def calls():
    """`ENTRY.method(...)` and `function(ENTRY, ...)`, each with the names that it gives."""
    source = Path(firstbad.__file__).parent
    for path in (*source.glob("workflow/**/*.py"), *source.glob("replay/**/*.py")):
        for call in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(call, ast.Call):
                given = {keyword.arg for keyword in call.keywords}
                if isinstance(call.func, ast.Attribute) and call.func.attr == "error" and call.args:
                    given |= ADDED_BY_SELF_ERROR
                for node in (getattr(call.func, "value", None), *call.args[:1]):
                    if isinstance(node, ast.Attribute) and ast.unparse(node) in ENTRIES:
                        yield ast.unparse(node), given


def test_every_entry_is_used_and_gets_its_values():
    found = list(calls())
    assert {name for name, _ in found} == ENTRIES.keys()
    assert [name for name, given in found if fields(ENTRIES[name]) - given] == []
