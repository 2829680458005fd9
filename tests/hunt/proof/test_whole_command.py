import pytest

from firstbad.request import Hints
from tests.support.modules import module, named, unittests

USES = (
    "import unittest, pkg\n{}\nclass T(unittest.TestCase):\n    def test_it(self): self.assertEqual({}, 1)\n"
)


@pytest.mark.parametrize("logged", [False, True])
def test_a_test_that_fails_only_alone_blames_nobody_until_the_suite_fails(history, logged):
    value = "getattr(getattr(pkg, 'sub', None), 'A', 0)"
    first = {
        "pkg/__init__.py": "",
        "pkg/sub.py": "A = 1",
        "test_a.py": "import unittest\nclass T(unittest.TestCase):\n    def test_a(self): import pkg.sub\n",
        "test_b.py": USES.format("import pkg.sub", value),
    }
    shas = history.line(13, {0: first, 4: {"test_b.py": USES.format("", value)}, 12: {"pkg/sub.py": "A = 0"}})
    log = "FAIL: test_it (test_b.T.test_it)\n" + "-" * 70 + "\nAssertionError: 0 != 1\n"
    assert named(history, shas, hints=Hints(log=log * logged))[1] == 12


def test_a_test_that_another_had_made_fail_before_it_failed_alone(history):
    first = {**unittests(test_b="self.assertEqual(m.A, 1)"), **module("A = 1")}
    shares = unittests(test_a="m.A += 1", test_b="self.assertEqual(m.A, 1)")
    assert named(history, history.line(4, {0: first, 1: shares, 3: module("A = 5")}))[1] == 1
