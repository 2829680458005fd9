import os
import shutil
import sys

import pytest

from tests.support.history import History

NODE = shutil.which("node")
TOOLS = "bash sh git cat cp mkdir mktemp rm rmdir touch tar gzip find sleep rev tr ln chmod dirname timeout env grep"
TOOLS += " awk sed ip"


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


@pytest.fixture
def with_node(bare_machine, shell_tools, tmp_path, monkeypatch):
    if not NODE:
        pytest.skip("Node is not on PATH")
    (tmp_path / "node").mkdir()
    (tmp_path / "node/node").symlink_to(NODE)
    monkeypatch.setenv("PATH", f"{tmp_path / 'node'}{os.pathsep}{shell_tools}")


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Commits files to a repository on a server that is a folder, and moves its tag."""
    monkeypatch.setenv("GITHUB_SERVER_URL", (tmp_path / "server").as_uri())

    def publish(uses, files):
        name, tag = uses.split("@")
        repository = History(tmp_path / "server" / name)
        commit = repository.commit(files)
        repository.git("tag", "--force", tag)
        return commit

    return publish
