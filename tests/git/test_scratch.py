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
