from firstbad.folders import remove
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
