"""What a checkpoint holds, and what recording one leaves alone."""

import os
import shutil
import subprocess
import time

import pytest

from firstbad.checkpoints.store import opened
from firstbad.errors import FirstbadError
from tests.support.history import History
from tests.support.turns import checkpoint, held, recorded


def outside_our_store(history):
    files, _, worktrees = history.snapshot()
    ours = (".git/objects/", ".git/refs/firstbad-")
    return {name: data for name, data in files.items() if not name.startswith(ours)}, worktrees


def test_a_turn_that_only_adds_an_untracked_file_is_in_the_snapshot(history):
    history.commit({"a.txt": "a", ".gitignore": "*.log\n"})
    point = checkpoint(history, {"new/b.txt": "b", "noise.log": "x"})
    assert held(history, point) == [".gitignore", "a.txt", "new/b.txt"]


def test_it_holds_the_working_copy_and_leaves_index_head_and_stash_alone(history):
    history.commit({"a.txt": "committed", "gone.txt": "x", ".gitignore": "*.log\n"})
    history.write({"a.txt": "stashed"})
    history.git("stash")
    history.write({"a.txt": "staged", "forced.log": "x"})
    history.git("add", "-f", "a.txt", "forced.log")
    history.write({"a.txt": "working", "gone.txt": None})
    before = outside_our_store(history)
    point = checkpoint(history)
    assert history.git("show", f"{point.sha}:a.txt") == "working"
    assert held(history, point) == [".gitignore", "a.txt", "forced.log"]
    assert outside_our_store(history) == before


def test_an_edit_of_the_same_size_in_the_same_instant_is_seen(history):
    for number in range(5):
        point = checkpoint(history, {"v": f"V={number}"})
        assert history.git("show", f"{point.sha}:v") == f"V={number}"


def test_it_survives_gc_and_is_not_pushed(history, tmp_path):
    history.commit({"a.txt": "a"})
    first = checkpoint(history, {"draft.txt": "first"})
    checkpoint(history, {"draft.txt": "second"})
    history.git("reflog", "expire", "--expire=now", "--all")
    history.git("gc", "--prune=now")
    assert history.git("show", f"{first.sha}:draft.txt") == "first"
    remote = History(tmp_path / "remote", "--bare")
    for how in ("--all", "--tags", "--mirror", "refs/*:refs/*"):
        history.git("push", str(remote.path), how)
    assert remote.git("for-each-ref", "--format=%(refname)") == "refs/heads/main"
    assert first.sha not in remote.git("cat-file", "--batch-all-objects", "--batch-check")


def test_a_snapshot_that_was_never_recorded_is_not_trusted_after_gc(history):
    checkpoint(history, {"a.txt": "a"})
    history.write({"b.txt": "only in the cache"})
    os.utime(history.path / "b.txt", (1, 1))
    with opened(history.path) as store:
        store.capture()
    history.git("gc", "--prune=now")
    assert history.git("show", f"{checkpoint(history).sha}:b.txt") == "only in the cache"
    history.git("fsck")


def test_a_damaged_cache_is_rebuilt(history):
    checkpoint(history, {"a.txt": "a"})
    (cache,) = history.path.glob(".git/firstbad/checkpoints/git/index-*")
    cache.write_bytes(b"DIRC broken")
    assert held(history, checkpoint(history, {"b.txt": "b"})) == ["a.txt", "b.txt"]


def test_labels_stay_out_of_git_objects(history):
    checkpoint(history, {"a.txt": "a"}, "use the password hunter2")
    assert "hunter2" not in history.git("cat-file", "--batch-all-objects", "--batch")


def test_before_the_first_commit_and_with_no_files(history):
    assert held(history, checkpoint(history)) == []
    assert held(history, checkpoint(history, {"a.txt": "a"})) == ["a.txt"]
    assert history.git("rev-parse", "--verify", "-q", "HEAD", check=False) == ""


def test_in_the_middle_of_a_merge(history):
    history.commit({"a.txt": "base\n"})
    history.git("checkout", "-b", "side")
    history.commit({"a.txt": "side\n"})
    history.git("checkout", "main")
    history.commit({"a.txt": "main\n"})
    history.git("merge", "side", check=False)
    before = outside_our_store(history)
    assert "<<<<<<<" in history.git("show", f"{checkpoint(history).sha}:a.txt")
    assert outside_our_store(history) == before


def test_each_worktree_has_its_own_list_and_a_removed_one_is_released(history, tmp_path):
    history.commit({"a.txt": "a"})
    history.git("config", "firstbad.keepCheckpoints", "1")
    history.git("worktree", "add", "--detach", str(tmp_path / "linked tree"))
    linked = History.__new__(History)
    linked.path, linked.clock = tmp_path / "linked tree", history.clock
    theirs = checkpoint(linked, {"b.txt": "b"}, "linked")
    checkpoint(history, {"c.txt": "c"})
    checkpoint(history, {"c.txt": "cc"}, "main")
    history.git("gc", "--prune=now")
    assert held(history, theirs) == ["a.txt", "b.txt"]
    assert [point.label for point in recorded(linked) + recorded(history)] == ["linked", "main"]
    history.git("worktree", "remove", "--force", str(linked.path))
    ours = checkpoint(history, {"c.txt": "ccc"})
    assert history.git("for-each-ref", "--format=%(objectname)", "refs/firstbad-*") == ours.sha


@pytest.mark.parametrize("has_commit", [False, True])
def test_a_nested_repository_is_listed_and_the_rest_recorded(history, has_commit):
    nested = History(history.path / "sub")
    nested.commit() if has_commit else nested.write({"inner.txt": "x"})
    point = checkpoint(history, {"a.txt": "a"})
    assert held(history, point) == ["a.txt"]
    assert point.left_out == {"sub": "a nested repository"}


def test_a_submodule_is_recorded_at_its_checked_out_commit(history):
    nested = History(history.path / "sub")
    nested.commit()
    history.commit({"a.txt": "a"})
    checkpoint(history)
    moved = nested.commit()
    point = checkpoint(history)
    assert history.git("rev-parse", f"{point.sha}:sub") == moved
    assert list(point.left_out) == ["sub"]


def test_a_large_file_that_changes_every_turn_is_capped_and_listed(history):
    history.git("config", "firstbad.maxFileSize", "1k")
    checkpoint(history, {"a.txt": "a", "dump.bin": "small at first"})
    for _ in range(3):
        point = checkpoint(history, {"dump.bin": os.urandom(1025)})
        assert held(history, point) == ["a.txt"]
        assert point.left_out == {"dump.bin": "larger than 1,024 bytes"}
    assert "1025" not in history.git("cat-file", "--batch-all-objects", "--batch-check=%(objectsize)")


def test_a_large_tracked_file_stands_as_the_index_has_it(history):
    history.git("config", "firstbad.maxFileSize", "10")
    history.commit({"fixture.bin": "committed and large"})
    for content in ("edited and large", "edited again, still large"):
        point = checkpoint(history, {"fixture.bin": content})
        assert history.git("show", f"{point.sha}:fixture.bin") == "committed and large"
        assert list(point.left_out) == ["fixture.bin"]


def test_pruning_by_count_lets_gc_free_the_files(history):
    history.git("config", "firstbad.keepCheckpoints", "3")
    for number in range(5):
        checkpoint(history, {"a.txt": f"version {number}"})
    assert [point.id for point in recorded(history)] == ["3", "4", "5"]
    history.git("gc", "--prune=now")
    stored = history.git("cat-file", "--batch-all-objects", "--batch")
    assert [number for number in range(5) if f"version {number}" in stored] == [2, 3, 4]


def test_pruning_by_age_keeps_the_state_before_recent_work(history, monkeypatch):
    now = time.time()
    for days_ago in (50, 40, 31, 29, 0):
        monkeypatch.setattr(time, "time", lambda moment=now - days_ago * 86400: moment)
        checkpoint(history, {"a.txt": str(days_ago)}, str(days_ago))
    assert [point.label for point in recorded(history)] == ["31", "29", "0"]


@pytest.mark.parametrize("value", ["lots", "0", "-1", "1.5m", ""])
def test_a_bad_setting_is_named(history, value):
    history.git("config", "firstbad.maxFileSize", value)
    with pytest.raises(FirstbadError, match=r"firstbad\.maxFileSize"):
        checkpoint(history)


def test_a_folder_replaced_by_a_link_or_a_file(history):
    history.commit({"one/a.txt": "a", "two/b.txt": "b", "three": "c", "real/a.txt": "other"})
    checkpoint(history)
    for name in ("one", "two"):
        shutil.rmtree(history.path / name)
    (history.path / "one").symlink_to("real")
    point = checkpoint(history, {"two": "file", "three": None, "three/c.txt": "c"})
    assert held(history, point) == ["one", "real/a.txt", "three/c.txt", "two"]


def test_the_users_hooks_and_filters_do_not_run(history, tmp_path):
    history.commit({"a.txt": "a"})
    trap = f"#!/bin/sh\ntouch '{tmp_path}/ran'\nexit 1\n"
    names = ("reference-transaction", "post-index-change", "pre-commit", "post-checkout")
    history.write({f".git/hooks/{name}": trap for name in names})
    for key in ("filter.trap.clean", "core.fsmonitor", "gpg.program"):
        history.git("config", "--global", key, str(history.path / ".git/hooks/pre-commit"))
    history.git("config", "--global", "commit.gpgSign", "true")
    checkpoint(history, {".gitattributes": "* filter=trap\n", "b.txt": "b"})
    assert not (tmp_path / "ran").exists()


def test_inherited_git_variables_do_not_redirect_it(history, tmp_path, monkeypatch):
    other = History(tmp_path / "other")
    other.commit()
    before = other.snapshot()
    with monkeypatch.context() as inherited:
        inherited.setenv("GIT_DIR", str(other.path / ".git"))
        inherited.setenv("GIT_WORK_TREE", str(other.path))
        inherited.setenv("GIT_INDEX_FILE", str(other.path / ".git/index"))
        point = checkpoint(history, {"a.txt": "a"})
    assert held(history, point) == ["a.txt"]
    assert other.snapshot() == before


def test_a_sparse_partial_clone_records_the_whole_tree_without_fetching(history, tmp_path):
    history.commit({"in/a.txt": "a", "out/b.txt": "b", "out/.gitignore": "x\n"})
    history.git("config", "uploadpack.allowFilter", "true")
    clone = History.__new__(History)
    clone.path, clone.clock = tmp_path / "clone", history.clock
    clone_command = [
        "git",
        "clone",
        "-q",
        "--filter=blob:none",
        "--sparse",
        history.path.as_uri(),
        clone.path,
    ]
    subprocess.run(clone_command, check=True)
    clone.git("sparse-checkout", "set", "--sparse-index", "in")
    shutil.rmtree(history.path)
    point = checkpoint(clone, {"in/a.txt": "edited"})
    assert held(clone, point) == ["in/a.txt", "out/.gitignore", "out/b.txt"]
    assert point.left_out == {}


def test_outside_a_working_tree(tmp_path):
    with pytest.raises(FirstbadError, match="not in a git repository"), opened(tmp_path):
        pass
    with pytest.raises(FirstbadError, match="working tree"), opened(History(tmp_path / "b", "--bare").path):
        pass


def test_a_second_writer_waits_then_gives_up(history):
    with (
        opened(history.path),
        pytest.raises(FirstbadError, match="Another firstbad"),
        opened(history.path, 0.05),
    ):
        pass


def test_pruning_deletes_only_refs_that_we_made(history):
    head = history.commit()
    history.git("update-ref", "refs/firstbad-my-notes", head)
    history.git("config", "firstbad.keepCheckpoints", "1")
    for text in "12":
        checkpoint(history, {"a": text})
    assert history.git("rev-parse", "refs/firstbad-my-notes") == head
