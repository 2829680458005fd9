"""A real history: one commit for each release of Markdown, from its wheels."""

import os
import shutil
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.searching import culprit_of, search

WHEELS = Path(__file__).parents[2] / ".tools/markdown-wheels"
RELEASES = [
    "2.6.11",
    "3.0",
    "3.0.1",
    "3.1",
    "3.1.1",
    "3.2",
    "3.2.1",
    "3.2.2",
    "3.3",
    "3.3.1",
    "3.3.7",
    "3.4",
    "3.4.1",
    "3.5",
]
CHECK = """\
import sys
try:
    import markdown
except Exception:
    sys.exit(125)
html = markdown.markdown("```python\\n1\\n```", extensions=["markdown.extensions.fenced_code"])
sys.exit('class="python"' not in html)
"""


def wheel(release):
    folder = WHEELS / release
    if not any(folder.glob("*.whl")):
        wanted = ["--no-deps", "--only-binary=:all:", "-d", folder, f"Markdown=={release}"]
        subprocess.run(
            [sys.executable, "-m", "pip", "download", "-q", "--retries=1", *wanted], capture_output=True
        )
    return next(folder.glob("*.whl"), None)


@pytest.fixture(scope="module")
def wheels():
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(wheel, RELEASES))
    if None in found and not os.environ.get("CI"):
        pytest.skip("needs Markdown's wheels from a package index")
    return found


@pytest.mark.slow
def test_the_release_that_prefixed_the_language_class(history, wheels):
    commits = {}
    for release, file in zip(RELEASES, wheels, strict=True):
        shutil.rmtree(history.path / "markdown", ignore_errors=True)
        with zipfile.ZipFile(file) as archive:
            files = {name: archive.read(name) for name in archive.namelist() if name.startswith("markdown/")}
        commits[release] = history.commit(files, f"Markdown {release}")
    history.write({"check.py": CHECK})
    for good in (commits["2.6.11"], None):
        result = search(history, "python -S check.py", good=good, overlay=("check.py",))
        assert (culprit_of(result), result.parent.sha) == (commits["3.3"], commits["3.2.2"])
        assert "skip" in [step.outcome for step in result.steps]
