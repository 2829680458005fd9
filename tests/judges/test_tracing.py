import shutil
import sys
from threading import Event

import pytest

from firstbad.hunt.explaining import ExplainingRuns
from firstbad.hunt.progress import Listener
from firstbad.hunt.runs.opening import open_session
from firstbad.hunt.runs.target import Target
from firstbad.judges.settings import ByTests
from tests.support.searching import request_for


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_a_run_tells_its_python_lines_and_its_javascript_functions(history):
    good = history.commit()
    bad = history.commit(
        {
            "src/a.py": "def f(x):\n    if x:\n        return 1\n    return 2\n\ndef g():\n    pass\n",
            "b.js": "function used() {}\nfunction unused() {}\nused()\n",
        }
    )
    command = f"PYTHONPATH=src {sys.executable} -c 'import a; a.f(0)'; node b.js"
    with open_session(request_for(history, command, good=good), Listener(), Event()) as session:
        seen = ExplainingRuns(session, Target(bad, good, ByTests(bad))).run_tracing(bad, ["src/a.py", "b.js"])
    assert (seen.outcome, seen.verdict.executed) == ("pass", {"src/a.py": (2, 4), "b.js": ("used",)})
