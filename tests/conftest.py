import os
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.history import History

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

REAL_HOME = Path.home()
SHARED_FOLDERS = {
    "RUSTUP_HOME": REAL_HOME / ".rustup",
    "PIP_CACHE_DIR": REAL_HOME / ".cache/pip",
    "GOCACHE": Path(__file__).parents[1] / ".tools/go-cache",  # Go compiles its standard library into it.
}


@pytest.fixture(scope="session", autouse=True)
def no_real_docker(tmp_path_factory):
    """Keep every test, and all that it starts, away from the machine's Docker engine and from ~/.docker."""
    folder = tmp_path_factory.mktemp("docker")
    (folder / "config.json").write_text("{}")  # Without one, the SDK goes on to look in the home folder.
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("DOCKER_")]:
            patch.delenv(name)
        patch.setenv("DOCKER_HOST", f"unix://{folder}/no-engine")
        patch.setenv("DOCKER_CONFIG", str(folder))
        yield


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    """Keep a test away from the developer's home, git settings, temporary files and CI variables."""
    for name in list(os.environ):
        if name.startswith(("GITHUB_", "INPUT_", "RUNNER_", "ACTIONS_", "GH_", "PYTEST_XDIST", "GIT_CONFIG")):
            monkeypatch.delenv(name)
    for name, folder in SHARED_FOLDERS.items():
        monkeypatch.setenv(name, os.environ.get(name, str(folder)))
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.setenv("TMPDIR", str(tmp_path_factory.mktemp("tmp")))
    monkeypatch.setattr(tempfile, "tempdir", None)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file:git:http:ssh")  # So no action is fetched from GitHub.
    # Plugins of our own tests, which would nearly double the time of every pytest that a search starts.
    monkeypatch.setenv("PYTEST_ADDOPTS", "-p no:hypothesispytest -p no:benchmark")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture
def history(tmp_path):
    return History(tmp_path / "repo")
