"""A handful of the generated histories. `python -m benchmarks.proof --keep SEED DIR` shows one."""

import os
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support.generated import tools
from tests.support.generated.commits import generate
from tests.support.generated.search import graded_search, model_errors
from tests.support.generated.truth import Fault, grade
from tests.support.suites import need

SEEDS = {
    "ruff": (10000, 10005, 134, 422, 500, 584, 706, 2641, 2674, 2797, 2798, 3387, 3447),
    "pytest": (10311, 10405, 2283, 2295, 3176, 3489, 3775),
    "jest": (10767,),
}


@pytest.fixture(autouse=True)
def real_tools(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", tools.install(tmp_path / "tools"))


@pytest.fixture
def quick_pytest(real_tools):
    if sys.platform != "linux":
        yield
        return
    with tempfile.TemporaryDirectory(dir="/tmp") as short:  # A socket's path has at most 107 characters.
        os.environ["PATH"] = tools.install(Path(short, "tools"))
        with tools.start_fork_server(Path(short, "tools")):
            yield


@pytest.mark.parametrize(("tool", "seed"), [(tool, seed) for tool in SEEDS for seed in SEEDS[tool]])
def test_the_true_culprit_is_named(tool, seed, tmp_path, request):
    need(tool)
    if tool == "pytest":
        request.getfixturevalue("quick_pytest")
    history = generate(seed)
    assert history.project.tool == tool

    graded = graded_search(history, tmp_path)

    assert graded["grade"] == "RIGHT", (graded["answer"], history.faults)


def test_the_model_agrees_with_the_real_tool(tmp_path):
    assert model_errors(generate(10004), tmp_path) == []


def test_grades():
    plain, hidden = Fault("a", (4,), hidden=False), Fault("b", (7,), hidden=True)

    assert grade([plain, hidden], [4, 7], []) == "RIGHT"
    assert grade([plain, hidden], [4, 5], []) == "WRONG"
    assert grade([plain, hidden], [], [6, 7]) == "RIGHT"
    assert grade([plain, hidden], [], [3, 4]) == "MISSED"
    assert grade([plain], [], []) == "MISSED"
    assert grade([], [], []) == "RIGHT"
    assert grade([], [4], []) == "WRONG"
