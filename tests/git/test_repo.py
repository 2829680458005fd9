import os

import pytest

from firstbad.git.repo import GitError, QuickRepo, Repo
from tests.support.history import History

pytestmark = pytest.mark.parametrize("kind", [Repo, QuickRepo])


@pytest.mark.parametrize("inherits", [False, True])
def test_inherited_variables_are_neither_obeyed_nor_changed(history, tmp_path, monkeypatch, kind, inherits):
    head, other = history.commit(), History(tmp_path / "other")
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    if inherits:
        monkeypatch.setenv("GIT_DIR", str(other.path / ".git"))
    before = dict(os.environ)
    assert kind(history.path).text("rev-parse", "HEAD") == head
    assert os.environ == before


def test_a_missing_folder_or_git_is_named(history, tmp_path, monkeypatch, kind):
    monkeypatch.chdir(history.path)
    with pytest.raises(GitError, match=r"The folder .*gone was not found"):
        kind(tmp_path / "gone").run("status")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(GitError, match=r"^git was not found"):
        kind(history.path).run("status")
