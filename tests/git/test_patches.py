import pytest

from firstbad.git import patches
from firstbad.git.repo import Repo
from firstbad.git.store import Store


@pytest.mark.parametrize(
    ("attributes", "default"), [("* merge=union", "text"), ("* merge=ours", "text"), ("", "union")]
)
@pytest.mark.parametrize("raw", [False, True])
def test_no_merge_driver_hides_a_reverts_conflict(history, tmp_path, attributes, default, raw):
    parent, culprit, bad = (history.commit({"file": text}) for text in ("a\n", "a\nb\n", "a\nb\nc\n"))
    (tmp_path / "attributes").write_text(attributes)
    history.git("config", "--global", "core.attributesFile", str(tmp_path / "attributes"))
    history.git("config", "--global", "merge.ours.driver", "true")
    history.git("config", "--global", "merge.default", default)
    store = Store.of(Repo(history.path), tmp_path / "store")
    if raw:
        store.keep_raw_bytes()
    assert patches.revert(store, culprit, parent, bad) is None
