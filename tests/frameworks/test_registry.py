import ast
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import firstbad
from firstbad.frameworks import FRAMEWORKS, read_failure
from firstbad.model import Failure

SOURCE = Path(firstbad.__file__).parent
FROM_ZIP = """
import sys
sys.path.insert(0, sys.argv[1])
import firstbad.judges.tests
from firstbad.frameworks import FRAMEWORKS
from firstbad.frameworks.common.injection import Selection
print([(one.name, dict(one.inject(Selection()).files)) for one in FRAMEWORKS])
"""


@pytest.mark.parametrize(
    "log",
    [
        "",
        "error: linking failed\nFAILED: build/main.o\nERROR something - went wrong\nFAIL: disk (full)\n",
        "not ok 1 - a bats test\n✖ 3 problems (3 errors, 0 warnings)\n",
        "test connection ... FAILED\n",
    ],
)
def test_other_tools_name_no_tests(log):
    assert read_failure(log) == Failure()


def test_a_bare_python_finds_every_runner_and_hook_in_a_zip(tmp_path):
    archive = shutil.make_archive(str(tmp_path / "packed"), "zip", SOURCE.parent, SOURCE.name)
    zipped, unzipped = (
        subprocess.check_output([sys.executable, "-I", "-S", "-B", "-c", FROM_ZIP, path], text=True)
        for path in (archive, SOURCE.parent)
    )
    assert zipped == unzipped
    assert "def pytest_configure" in zipped


def test_each_runner_has_its_own_name_and_rank():
    assert len({one.name for one in FRAMEWORKS}) == len({one.rank for one in FRAMEWORKS}) == len(FRAMEWORKS)


def test_the_judge_names_no_runner():
    paths = [
        *SOURCE.glob("judges/tests/*.py"),
        SOURCE / "judges/caches.py",
        SOURCE / "frameworks/__init__.py",
    ]
    nodes = [node for path in paths for node in ast.walk(ast.parse(path.read_bytes()))]
    assert not {node.value for node in nodes if isinstance(node, ast.Constant)} & {
        one.name for one in FRAMEWORKS
    }
