import pytest

from firstbad.frameworks import read_failure, read_symptoms
from firstbad.frameworks.common.ids import Case
from firstbad.frameworks.common.symptoms import ASSERTION
from firstbad.frameworks.pytest import FRAMEWORK
from firstbad.model import Failure, Symptom
from tests.support import suites
from tests.support.judging import Bench, assert_finds_y_past_x, assert_reads
from tests.support.suites import function_test, logged_output


@pytest.mark.parametrize(
    ("command", "lists_passes"),
    [
        ("pytest --color=yes", False),
        ("pytest -q -rs", False),
        ("pytest -rN --tb=short", False),
        ("pytest -vv --tb=no -rN", True),
        ("CI=true pytest -qq -rA", True),
        ("pytest -v -n 1 -rN", True),
    ],
)
def test_real_output(tmp_path, command, lists_passes):
    output = logged_output(tmp_path, suites.PYTEST, command)
    assert_reads(output, FRAMEWORK, suites.PYTEST_FAILED, "tests/test_calc.py::test_fine", lists_passes)


@pytest.mark.parametrize("options", ["", "-q -rs"])
def test_a_pytest_collection_error_is_named_by_its_file(tmp_path, options):
    output = logged_output(tmp_path, {"tests/test_a b.py": "import gone\n"}, f"pytest {options}")
    assert read_failure(output) == Failure(("tests/test_a b.py",), "pytest")


def test_a_session_quoted_by_a_failing_test_is_not_ours(tmp_path):
    source = """
def test_outer(pytester):
    pytester.makepyfile(test_inner="def test_inner(): assert False")
    assert pytester.runpytest().ret == 0
"""
    output = logged_output(tmp_path, {"test_a.py": source}, "pytest -p pytester")
    assert read_failure(output).tests == ("test_a.py::test_outer",)


def test_the_plugin_loads_where_pytest_loads_none_by_itself(history):
    """Nothing in the output names the test. The user's own plugin stays, and ours is hidden from the test."""
    source = "import os\ndef test_a(mine):\n    assert os.environ['PYTEST_PLUGINS'] != 'own'\n"
    history.commit({"test_a.py": source, "own.py": "import pytest\n@pytest.fixture\ndef mine(): pass\n"})
    env = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_PLUGINS": "own"}
    found = Bench(history, "python -m pytest >/dev/null", **env).found
    assert (found.failed, found.symptoms["test_a.py::test_a"].kind) == (("test_a.py::test_a",), ASSERTION)


def test_ids_come_apart():
    assert FRAMEWORK.split("a/b.py::A::B::t[x::y[0]]") == Case("a/b.py", ("A", "B"), "t", "[x::y[0]]")


def test_a_search_passes_over_another_failure(history):
    assert_finds_y_past_x(history, "pytest -x", function_test, "test_y.py::test_y")


def test_a_log_in_any_style_gives_the_kind_that_the_plugin_records_or_none(history):
    raising = """
class Odd(Exception): pass
def test_chain():
    try: {}[1]
    except KeyError: raise Odd(object())
def test_bare(): assert 1 + 2 == 2
def test_syntax(): compile("(", "x.py", "exec")
def test_path(tmp_path): open(tmp_path / "gone")
def test_add(): raise TypeError("a namesake")
"""
    history.commit(suites.PYTEST | {"tests/test_more.py": raising, "tests/test_gone.py": "import gone\n"})
    styles = ("--tb=long", "--tb=native", "--tb=line", "--tb=short -rN")
    runs = Bench(
        history, "; ".join(f"echo NEXT; pytest -q {style}" for style in styles), Failure(runner="pytest")
    )
    recorded = runs.at(runs.bad).symptoms
    assert {test.rpartition("::")[2]: symptom for test, symptom in recorded.items()}.items() >= {
        "tests/test_gone.py": Symptom("ModuleNotFoundError", "load", "No module named 'gone'"),
        "test_setup": Symptom("OSError", "setup", "no fixture"),
        "test_chain": Symptom("Odd", "", "<object object at <address>>"),
        "test_bare": Symptom("AssertionError", "", "assert (1 + 2) == 2"),
        "test_path": Symptom("FileNotFoundError", "", "[Errno 2] No such file or directory: '<tmp>'"),
    }.items()
    logs = [read_symptoms(log) for log in runs.output.split("NEXT")[1:]]
    for logged in logs:
        assert logged["tests/test_more.py::test_chain"].kind == "Odd"
        assert not {test for test, symptom in logged.items() if symptom.kind not in ("", recorded[test].kind)}
    assert all(logs[0][test] == recorded[test] for test in recorded if "test_add" not in test)
