import re
import shutil

import pytest

from firstbad.ecosystems.installers import defaults


def test_pip_tells_its_own_index_and_not_the_users(monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", "https://mirror.example/simple")
    found = defaults.python_index.__wrapped__()
    assert re.fullmatch(r"https://[\w.-]+/simple/", found)
    assert "mirror" not in found


@pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")
def test_npm_tells_its_registry():
    assert re.fullmatch(r"https?://\S+/", defaults.npm_registry())
