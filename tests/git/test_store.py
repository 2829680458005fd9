from firstbad.git.repo import Repo
from firstbad.git.store import Store


def test_a_store_remembers_its_answers_until_it_fetches(history, tmp_path):
    history.commit()
    history.git("remote", "add", "origin", str(history.path))
    store = Store.of(Repo(history.path), tmp_path / "store")
    first = store.call("for-each-ref")
    assert store.call("for-each-ref") is first
    history.git("tag", "later")
    assert store.deepen() is None
    assert "refs/tags/later" in store.text("for-each-ref")
