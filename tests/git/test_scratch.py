import subprocess

import pytest

from firstbad.folders import remove
from firstbad.git import scratch
from firstbad.git.repo import Repo
from firstbad.git.scratch import ALL_EXTRAS, ScratchTree
from firstbad.git.store import Store
from firstbad.git.submodules import Submodules
from tests.support.history import History


def test_a_submodule_that_is_gone_is_not_removed_through_a_link(history, tmp_path):
    library = History(tmp_path / "shared/lib")
    library.commit({"code": "x"})
    history.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.path), "vendor/lib")
    with_submodule = history.commit()
    history.git("rm", "-qf", "vendor/lib")
    remove(history.path / "vendor")
    (history.path / "vendor").symlink_to(tmp_path / "shared")
    with_link = history.commit()
    store = Store.of(Repo(history.path), tmp_path / "store")
    tree = ScratchTree(store, tmp_path / "tree", tmp_path / "control", Submodules(tmp_path / "modules"), None)
    for sha in (with_submodule, with_link, with_submodule):
        tree.check_out(sha, ALL_EXTRAS)
        assert (tree.path / "vendor/lib/code").is_file()
    assert (library.path / "code").is_file()


def test_only_the_kept_paths_outlast_a_checkout(history, tmp_path):
    first = history.commit({"app/code": "x", "src/code": "x", ".gitignore": "*.o\n"})
    history.git("rm", "-qr", "app")
    second = history.commit({"vendor/tracked": "x"})
    store = Store.of(Repo(history.path), tmp_path / "store")
    tree = ScratchTree(store, tmp_path / "tree", tmp_path / "control", Submodules(tmp_path / "modules"), None)
    tree.check_out(first, ALL_EXTRAS)
    kept = ["app/modules/a", "vendor/b"]
    for name in (*kept, "app/junk", "src/code.o", "src/new/.git/HEAD", "vendor2/c", "src/code"):
        (tree.path / name).parent.mkdir(parents=True, exist_ok=True)
        (tree.path / name).write_text("y")
    (tree.path / "src/empty").mkdir()
    (tree.path / "src/link").symlink_to(history.path)
    tree.check_out(second, ALL_EXTRAS, ["app/modules", "vendor"])
    remove(tree.path / ".git")
    found = {path.relative_to(tree.path).as_posix() for path in tree.path.rglob("*")}
    folders = {"app", "app/modules", "src", "vendor"}
    assert found == {*kept, *folders, ".gitignore", "src/code", "vendor/tracked"}
    assert (tree.path / "src/code").read_text() == (history.path / "src/code").read_text() == "x"


@pytest.mark.parametrize("is_fresh", [True, False])
def test_a_large_tree_starts_clean_however_little_was_done_to_it(history, tmp_path, monkeypatch, is_fresh):
    monkeypatch.setattr(scratch, "LARGE_INDEX", 0)
    first = history.commit({"a/b/one": "1", "a/b/two": "2", "state": "x"})
    second = history.commit({"a/new/three": "3", "state": "y"})
    store = Store.of(Repo(history.path), tmp_path / "store")
    tree = ScratchTree(store, tmp_path / "tree", tmp_path / "control", Submodules(tmp_path / "modules"), None)
    cleaned, clean = [], tree._clean
    monkeypatch.setattr(tree, "_clean", lambda keep: (cleaned.append(keep), clean(keep)))

    def after(script, sha, keep=()):
        subprocess.run(script, shell=True, cwd=tree.path, check=True)
        tree._first_written = 2**40 if is_fresh else 0
        tree.check_out(sha, ALL_EXTRAS, keep)
        found = (path for path in tree.path.rglob("*") if ".git" not in path.parts)
        return {path.relative_to(tree.path).as_posix(): path.is_file() and path.read_text() for path in found}

    tree.check_out(first, ALL_EXTRAS)
    at_first, at_second = after("true", first), after("true", second)
    assert (at_second["state"], cleaned) == ("y", [])
    for script in (
        "touch a/new/junk; touch -r a/b a/new",
        "mkdir a/b/empty",
        "printf 9 > a/b/one; touch -r a/b/two a/b/one",
        "printf z > state",
        "rm a/new/three; mkdir a/new/three; touch a/new/three/junk",
    ):
        assert (after(script, first), after("true", second)) == (at_first, at_second), script
    assert "kept" in after("touch kept", first, ["kept"])
    assert after("true", first) == at_first
