import pytest

from firstbad.frameworks import read_failure
from firstbad.model import Symptom
from tests.support.linting import assert_names, linted

LONG = f"x = {'1' * 90}\n"
IDS = ["a.py: F401 `os` imported but unused", "a.py: E501 Line too long (N > N)"]


@pytest.mark.parametrize("layout", ["full", "concise", "grouped", "github"])
def test_every_format_gives_the_same_ids(history, layout):
    command = f"ruff check --select F,E501 --output-format {layout}"
    bench, _ = linted(history, command, {"a.py": f"import os\n{LONG}{LONG}"})
    assert_names(bench, "ruff", [*IDS, f"{IDS[1]} #2"])
    assert bench.found.symptoms[IDS[0]] == Symptom("F401", message="`os` imported but unused")


def test_the_log_of_an_annotation_keeps_only_its_message():
    log = "##[error]a.py:1:8: F401 `os` imported but unused\n  help: Remove unused import: `os`"
    assert read_failure(log).tests == (IDS[0],)
