"""What the hunk search may claim when runs mislead it. The commits are real; the runs are played."""

import pytest

from firstbad.explain.hunks.likelihood import FailingRun
from firstbad.explain.hunks.patch import Patch
from firstbad.explain.hunks.search import HunkSearch
from firstbad.git import history as git_history
from firstbad.git.repo import Repo
from firstbad.git.store import Store
from firstbad.model import Observation, Outcome, Phase, Verdict


def seen(fails, warm=False, code=1):
    return Observation(
        "", Phase.EXPLAIN, Verdict(Outcome.FAIL if fails else Outcome.PASS), code * fails, warm=warm
    )


@pytest.fixture
def searching(history):
    parent, culprit = history.commit(), history.commit(dict.fromkeys("abcd", "new\n"))
    store = Store.of(Repo(history.path), history.path.parent / "store")

    def start(answer):
        def run(sha, warm):
            return answer({change.path for change in git_history.changes(store, parent, sha)}, warm)

        return HunkSearch(Patch(store, parent, culprit), [seen(True)], run, FailingRun())

    return start


def found(search):
    search.search()
    return [hunk.change.path for hunk in search.found]


@pytest.mark.parametrize("stale", [True, False])
def test_a_stale_install_is_found_out(searching, stale):
    assert found(searching(lambda files, warm: seen(stale if warm else "c" in files, warm))) == ["c"]


def test_a_failure_that_does_not_come_again_names_nothing(searching):
    answers = iter([True, True, False])
    search = searching(lambda files, warm: seen(next(answers)))
    assert found(search) == []
    assert "did not fail again" in search.note


def test_another_exit_code_is_another_failure(searching):
    search = searching(lambda files, warm: seen(True, code=2) if files == {"a", "b"} else seen("c" in files))
    assert found(search) == ["c"]


@pytest.mark.parametrize(("reused", "kept"), [(False, ["a", "b"]), (True, [])])
def test_a_stop_keeps_only_what_fresh_runs_showed(searching, reused, kept):
    answers = [seen(True, reused)]
    search = searching(lambda files, warm: answers.pop())
    with pytest.raises(IndexError):
        search.search()
    assert [hunk.change.path for hunk in search.found] == kept
