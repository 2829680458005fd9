import shutil

import pytest

from firstbad.frameworks import read_symptoms
from firstbad.frameworks.common.ids import Case
from firstbad.frameworks.unittest import FRAMEWORK
from firstbad.model import Failure, Symptom
from tests.support import suites
from tests.support.judging import Bench, assert_finds_y_past_x, assert_reads
from tests.support.suites import logged_output


@pytest.mark.parametrize(
    ("command", "lists_passes"), [("python -m unittest", False), ("python -m unittest -v", True)]
)
def test_real_output(tmp_path, command, lists_passes):
    output = logged_output(tmp_path, suites.UNITTEST, command)
    assert_reads(output, FRAMEWORK, suites.UNITTEST_FAILED, "tests.test_calc.Sums.test_fine", lists_passes)


def test_ids_come_apart():
    assert FRAMEWORK.split("a.b.C.test_d") == Case("a.b", ("C",), "test_d")
    assert FRAMEWORK.split("a.test_b") == Case("a.test_b")


def one_test(test, passes):
    return {
        f"test_{test}.py": f"import unittest\nclass T(unittest.TestCase):\n    def test_it(self): assert {passes}\n"
    }


def test_a_search_passes_over_another_failure(history):
    assert_finds_y_past_x(history, "python -m unittest -f", one_test, "test_y.T.test_it")


def unittests(body, name="test_b", before=""):
    source = f"import unittest\n{before}\nclass Sums(unittest.TestCase):\n    def test_it(self): {body}\n"
    return {"tests/__init__.py": "", f"tests/{name}.py": source}


@pytest.mark.parametrize("narrow", [True, False], ids=["narrowed", "whole"])
def test_unittest(history, narrow):
    other = unittests("assert False", "test_a", "open('collected-other', 'w')")
    absent = history.commit(other)
    passes = history.commit(unittests("pass"))
    skipped = history.commit(unittests("self.skipTest('later')"))
    broken = history.commit(unittests("pass", before="import gone"))
    moved = history.commit({"tests/test_b.py": None, **unittests("assert False", "test_old")})
    history.commit({"tests/test_old.py": None, **unittests("assert False")})
    runs = Bench(history, "python -m unittest -f", Failure(("tests.test_b.Sums.test_it",), "unittest"))
    states = [runs.state(sha, narrow) for sha in (absent, passes, skipped, broken, moved)]
    assert states == ["absent", "passed", "skipped", "not_run", "failed"]
    assert runs.touched("collected-other") is not narrow


def test_unittest_without_the_hook_passes_only_by_clean_totals(history):
    skipped = history.commit(unittests("self.skipTest('later')"))
    passes = history.commit(unittests("pass"))
    history.commit(unittests("assert False"))
    runs = Bench(history, f"{shutil.which('python')} -E -m unittest")
    assert (runs.state(passes), runs.state(skipped)) == ("passed", "not_run")


def test_a_failing_class_fixture_is_hunted(history):
    fixture = "\n    @classmethod\n    def setUpClass(cls): assert {}"
    passes = history.commit(unittests("pass" + fixture.format(True)))
    history.commit(unittests("pass" + fixture.format(False)))
    runs = Bench(history, "python -m unittest")
    assert runs.failure.tests == ("tests.test_b.Sums",)
    assert (runs.state(passes), runs.state(runs.bad)) == ("passed", "failed")


def test_a_fixture_is_hunted_beside_another_that_always_fails(history):
    source = """import unittest
def tearDownModule(): {}
class Fine(unittest.TestCase):
    def test_it(self): pass
class Unready(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise KeyError(1)
    def test_never(self): pass
"""
    passes = history.commit({"test_a.py": source.format("pass")})
    history.commit({"test_a.py": source.format("raise OSError('busy')")})
    runs = Bench(history, "python -m unittest", Failure(("test_a", "test_a.Fine.test_it"), "unittest"))
    verdict = runs.at(runs.bad)
    assert list(verdict.tests.values()) == ["failed", "passed"]
    assert verdict.symptoms == read_symptoms(runs.output)
    assert verdict.symptoms["test_a"] == Symptom("OSError", "teardown", "busy")
    assert set(runs.at(passes).tests.values()) == {"passed"}
