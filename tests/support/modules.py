"""A project of one module `m` and tests that check it, for histories in which only the module changes."""

from tests.support.searching import search

UNITTEST = "python -m unittest"
PYTEST = "python -m pytest -q"


def unittests(**checks):
    methods = "".join(f"    def {name}(self):\n        {check}\n" for name, check in checks.items())
    return {"test_m.py": f"import os, unittest, m\nclass T(unittest.TestCase):\n{methods}"}


def module(*lines):
    return {"m.py": "".join(f"{line}\n" for line in lines)}


def named(history, shas, command=UNITTEST, **options):
    """The result, and the number of its culprit or None."""
    result = search(history, command, **{"good": shas[0], "confirm": 1, **options})
    return result, shas.index(result.culprit.sha) if result.culprit else None
