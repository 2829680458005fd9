import os
import shutil
import sys

import pytest

TOOLS = "bash sh git cat cp mkdir mktemp rm rmdir touch tar gzip find sleep rev tr ln chmod dirname timeout env grep"


@pytest.fixture(scope="session")
def shell_tools(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bin")
    for name in TOOLS.split():
        if found := shutil.which(name):
            (folder / name).symlink_to(found)
    return folder


@pytest.fixture(autouse=True)
def bare_machine(isolated, shell_tools, monkeypatch):
    """With no Python or Node to make private, a run takes a fraction of the time."""
    monkeypatch.setenv("PATH", str(shell_tools))


@pytest.fixture
def with_python(bare_machine, shell_tools, monkeypatch):
    monkeypatch.setenv("PATH", f"{os.path.dirname(sys.executable)}{os.pathsep}{shell_tools}")
