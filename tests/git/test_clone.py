import shutil

import pytest

from firstbad.errors import FirstbadError
from firstbad.git import history as questions
from firstbad.git.clone import Clone, remote_hosts
from firstbad.git.repo import Repo
from tests.support.github_server import StandIn
from tests.support.history import History

TOKEN = "token-for-the-stand-in"


@pytest.fixture
def hub(history):
    with StandIn({"git": history.path, "token": TOKEN, "private": True}) as hub:
        yield hub


def test_the_token_is_in_no_file_and_is_not_used_once_given_up(history, hub, tmp_path):
    history.commit()
    clone = Clone(tmp_path / "clone", None, hub.url, "o/r", TOKEN)
    early, late = history.commit(), history.commit()

    assert clone.obtain(early)
    clone.forget_token()
    assert not clone.obtain(late)
    assert "extraheader" not in clone.repo.text("config", "--list")
    assert not any(
        TOKEN.encode() in path.read_bytes() for path in clone.repo.folder.rglob("*") if path.is_file()
    )


def test_a_refused_clone_names_the_permission(history, hub, tmp_path):
    history.commit()

    with pytest.raises(FirstbadError, match="contents: read"):
        Clone(tmp_path / "clone", None, hub.url, "o/r", "wrong")


def test_a_password_in_the_workspaces_origin_is_not_copied(history, hub, tmp_path):
    history.commit()
    workspace = History(tmp_path / "workspace")
    workspace.git("remote", "add", "origin", hub.url.replace("//", "//me:hunter2@") + "/o/r")

    clone = Clone(tmp_path / "clone", workspace.path, hub.url, "o/r", TOKEN)

    assert not any(b"hunter2" in path.read_bytes() for path in clone.repo.folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("origin", [None, "gone"])
def test_a_workspace_with_no_working_origin_serves_by_itself(history, tmp_path, origin):
    commits = history.line(2, {})
    if origin:
        history.git("remote", "add", "origin", tmp_path / origin)

    clone = Clone(tmp_path / "clone", history.path, "http://127.0.0.1:9", "o/r", "")

    assert [sha for sha, _ in questions.mainline(clone.repo, clone.tip("main"))] == commits[::-1]


def test_the_submodules_of_the_whole_range_are_fetched_beforehand(history, tmp_path):
    library = History(tmp_path / "library")
    pinned = library.line(1, {})
    good = history.commit()
    history.write({".gitmodules": '[submodule "lib"]\npath = lib\nurl = ../library\n'})
    history.git("add", ".gitmodules")
    for sha in pinned:
        history.git("update-index", "--add", "--cacheinfo", f"160000,{sha},lib")
        history.git("commit", "-qm", "Move the submodule")
    bad = history.commit({".gitmodules": None})
    history.git("clone", "-q", history.path, tmp_path / "workspace")
    clone = Clone(tmp_path / "clone", tmp_path / "workspace", "http://127.0.0.1:9", "o/r", "")

    clone.fetch_extras(good, bad)

    module = Repo(clone.repo.git_dir / "modules/lib")
    assert [questions.find(module, sha) for sha in pinned] == pinned


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="git-lfs is not installed")
def test_the_lfs_objects_of_the_whole_range_are_fetched_beforehand(history, tmp_path):
    history.git("lfs", "install", "--local")
    history.git("lfs", "track", "*.bin")
    commits = history.line(2, {number: {"data.bin": f"version {number}"} for number in range(3)})
    workspace = History(tmp_path / "workspace")
    workspace.git("remote", "add", "origin", history.path.as_uri())
    clone = Clone(tmp_path / "clone", workspace.path, "http://127.0.0.1:9", "o/r", "")

    clone.fetch_extras(commits[0], commits[2])

    stored = {path.read_text() for path in (clone.repo.git_dir / "lfs/objects").rglob("*") if path.is_file()}
    assert stored == {"version 0", "version 1", "version 2"}


def test_remote_hosts(history):
    history.git("remote", "add", "origin", "git@one.example:o/r.git")
    history.git("remote", "add", "other", "https://me@two.example:8443/o/r")

    assert remote_hosts(Repo(history.path)) == {"one.example", "two.example"}
