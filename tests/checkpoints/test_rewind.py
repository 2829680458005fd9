import errno
import os
import shutil
from pathlib import Path

import pytest

from firstbad.errors import FirstbadError
from tests.support.history import History
from tests.support.turns import checkpoint, files_of, recorded, rewind, take_back, undo


def there_and_back(history, first, change):
    """Rewind over a change that no checkpoint holds yet, then undo that."""
    point, then = checkpoint(history, first), files_of(history)
    change()
    now = files_of(history)
    assert now != then
    rewind(history, point)
    assert files_of(history) == then
    undo(history)
    assert files_of(history) == now


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_files_go_back_and_forth_and_git_state_stays(tmp_path, object_format):
    history = History(tmp_path / "a repo", f"--object-format={object_format}")
    head = history.commit({"edited": "1", "deleted": "1"})
    index = (history.path / ".git/index").read_bytes()
    change = {"edited": "2", "deleted": None, "untracked": None, "new/deep/file": "2"}
    there_and_back(history, {"untracked": "1"}, lambda: history.write(change))
    assert (history.git("rev-parse", "HEAD"), (history.path / ".git/index").read_bytes()) == (head, index)
    history.git("fsck", "--strict")


def test_awkward_names(history):
    names = [
        "with space",
        "tab\there",
        "new\nline",
        "-dash",
        ":colon",
        "*",
        '"quoted"',
        os.fsdecode(b"caf\xe9"),
    ]
    change = dict.fromkeys(names, "2") | {f"{name}.d/{name}": "new" for name in names}
    there_and_back(history, dict.fromkeys(names, "1"), lambda: history.write(change))


def test_links_modes_and_files_that_become_folders(history):
    def change():
        shutil.rmtree(history.path / "folder")
        history.write(
            {"folder": "now a file", "file": None, "file/inner": "x", "link": None, ".env": "KEY=2"}
        )
        (history.path / "link").symlink_to("nowhere")
        (history.path / "run.sh").chmod(0o644)

    history.write({"folder/inner": "x", "file": "x", "run.sh": "#!/bin/sh\n", ".env": "KEY=1"})
    (history.path / "link").symlink_to("folder")
    (history.path / ".env").chmod(0o600)
    there_and_back(history, {}, change)


def test_empty_folders_give_way_to_a_file(history):
    def change():
        history.write({"name": None})
        (history.path / "name/empty/too").mkdir(parents=True)

    there_and_back(history, {"name": "x"}, change)


@pytest.mark.parametrize("autocrlf", ["true", "input"])
def test_bytes_come_back_exactly_whatever_git_would_convert(history, autocrlf):
    history.git("config", "core.autocrlf", autocrlf)
    history.git("config", "core.safecrlf", "true")
    first = {
        ".gitattributes": "* text=auto ident\n*.bat eol=crlf\n",
        "a": "$Id$\n",
        "b": "x\r\n",
        "c.bat": "x\r\ny\n",
    }
    there_and_back(history, first, lambda: history.write({"a": "$Id$\r\n", "b": "x\n", "c.bat": "x\ny\n"}))


def test_a_folder_covered_by_an_uncommitted_ignore_rule_survives_rewind_and_undo(history):
    before_rule = checkpoint(history, {"a.txt": "1"})
    checkpoint(history, {".gitignore": "data/\n", "data/results.csv": "precious"})
    rewind(history, before_rule)
    assert sorted(files_of(history)) == ["a.txt", "data/results.csv"]
    undo(history)
    assert sorted(files_of(history)) == [".gitignore", "a.txt", "data/results.csv"]


def test_what_one_rewind_uncovers_survives_the_next(history):
    first = checkpoint(history, {"a.txt": "1"})
    second = checkpoint(history, {"a.txt": "2", "b.txt": "2"})
    checkpoint(history, {".gitignore": "data/\n", "data/results.csv": "precious"})
    rewind(history, second)
    assert list(rewind(history, first).left_alone) == ["data/results.csv"]
    assert sorted(files_of(history)) == ["a.txt", "data/results.csv"]


def test_a_file_that_was_ignored_at_the_checkpoint_survives(history):
    point = checkpoint(history, {"sub/.gitignore": "data/\n", "sub/data/results.csv": "precious"})
    history.write({"sub/.gitignore": None, "sub/new.txt": "x"})
    assert list(rewind(history, point).left_alone) == ["sub/data/results.csv"]
    assert sorted(files_of(history)) == ["sub/.gitignore", "sub/data/results.csv"]


def test_undo_removes_what_the_rewind_made_even_if_it_is_ignored(history):
    change = {"build/out": None, ".gitignore": "build/\n"}
    there_and_back(history, {"build/out": "x"}, lambda: history.write(change))


def test_nothing_unrecorded_is_replaced_or_deleted(history, tmp_path):
    history.git("config", "firstbad.maxFileSize", "100")
    first = dict.fromkeys(("grew", "now-ignored", "now-folder", "now-link/file", "now-repo/file"), "old")
    point = checkpoint(history, first | {"shrank": "x" * 200})
    shutil.rmtree(history.path / "now-link")
    (tmp_path / "outside").mkdir()
    (history.path / "now-link").symlink_to(tmp_path / "outside")
    History(history.path / "now-repo").write({"file": "new"})
    history.write(
        {".git/info/exclude": "now-ignored\nnow-link\n*.db\n", "now-ignored": "new", "now-folder": None}
    )
    history.write({"now-folder/kept.db": "new", "grew": "x" * 200, "big": "x" * 200, "shrank": "new"})
    before = files_of(history)
    assert set(rewind(history, point).left_alone) == {*first, "shrank"}
    assert files_of(history) == before
    assert not list((tmp_path / "outside").iterdir())


def test_files_outside_a_sparse_checkout_stay_away(history):
    history.commit({"in/a": "1", "out/b": "1"})
    point = checkpoint(history)
    history.commit({"in/a": "2", "in/new": "2", "out/b": "2"})
    history.git("sparse-checkout", "set", "in")
    assert rewind(history, point).left_alone == {"out/b": "outside the sparse checkout"}
    assert {name: data for name, (data, _) in files_of(history).items()} == {"in/a": b"1"}


def test_undo_goes_back_through_several_rewinds(history):
    points = [checkpoint(history, {"v": str(number)}) for number in range(3)]
    rewind(history, points[1])
    rewind(history, points[0])
    for expected in ("1", "2"):
        undo(history)
        assert (history.path / "v").read_text() == expected
    with pytest.raises(FirstbadError, match="no rewind to undo"):
        undo(history)


def test_one_turn_is_taken_back_and_later_work_in_the_same_file_stays(history):
    checkpoint(history, {"code": "a\nb\nc\nd\ne\n", "picture": b"\0one"})
    guilty = checkpoint(history, {"code": "a\nBROKEN\nc\nd\ne\n", "picture": b"\0two", "added": "x"})
    checkpoint(history, {"code": "a\nBROKEN\nc\nlater\ne\n", "later": "x"})
    before = files_of(history)
    take_back(history, guilty)
    contents = {name: data for name, (data, _) in files_of(history).items()}
    assert contents == {"code": b"a\nb\nc\nlater\ne\n", "picture": b"\0one", "later": b"x"}
    undo(history)
    assert files_of(history) == before


def test_a_turn_is_taken_back_from_a_file_that_was_renamed_since(history):
    checkpoint(history, {"old": "a\nb\nc\n"})
    guilty = checkpoint(history, {"old": "a\nBROKEN\nc\n"})
    checkpoint(history, {"old": None, "new": "a\nBROKEN\nc\n"})
    take_back(history, guilty)
    assert {name: data for name, (data, _) in files_of(history).items()} == {"new": b"a\nb\nc\n"}


@pytest.mark.parametrize("later", ["later\n", None])
def test_taking_back_a_turn_that_later_work_built_on_changes_nothing(history, later):
    first = checkpoint(history, {"code": "a\n", "other": "a\n"})
    guilty = checkpoint(history, {"code": "b\n", "other": "b\n"})
    history.write({"code": later})
    before = files_of(history)
    with pytest.raises(FirstbadError, match=r"changed code\. No file was changed.*rewind 1"):
        take_back(history, guilty)
    with pytest.raises(FirstbadError, match="earliest"):
        take_back(history, first)
    assert files_of(history) == before


def test_a_working_tree_on_another_disk_than_its_git_directory(history, monkeypatch):
    def replace(source, target, real=Path.replace):
        if "aside" in source.parts:
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        return real(source, target)

    monkeypatch.setattr(Path, "replace", replace)
    there_and_back(history, {"run.sh": "#!1"}, lambda: history.write({"run.sh": "#!2"}))


def test_a_checkpoint_that_git_has_lost_is_refused(history):
    lost = checkpoint(history, {"v": "1"})
    history.git("update-ref", "-d", history.git("for-each-ref", "--format=%(refname)"))
    history.git("gc", "--prune=now")
    with pytest.raises(FirstbadError, match="no longer has"):
        rewind(history, lost)
    assert len(recorded(history)) == 1


@pytest.mark.parametrize("attribute", ["merge=union", "merge=ours", "merge=binary", "-merge", "binary"])
@pytest.mark.parametrize(
    "where", [".gitattributes", ".git/info/attributes", "../home/.config/git/attributes"]
)
def test_no_merge_attribute_changes_what_is_taken_back(history, tmp_path, monkeypatch, attribute, where):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    history.git("config", "merge.ours.driver", "true")
    checkpoint(history, {where: f"* {attribute}\n", "near": "a\n", "far": "a\nb\nc\n"})
    near = checkpoint(history, {"near": "a\nBROKEN\n"})
    far = checkpoint(history, {"far": "BROKEN\nb\nc\n"})
    history.write({"near": "a\nBROKEN\nlater\n", "far": "BROKEN\nb\nlater\n"})
    with pytest.raises(FirstbadError, match="conflicts with later work"):
        take_back(history, near)
    take_back(history, far)
    assert (history.path / "far").read_text() == "a\nb\nlater\n"


@pytest.mark.parametrize(
    ("turn", "later", "why"),
    [
        ({}, {"other": "x"}, "changed no file"),
        ({"code": "b"}, {"code": "a"}, "gone already"),
        ({"new": "b"}, {"new": "x" * 200}, r"new \(larger than"),
        ({"new": "b"}, {".gitignore": "new"}, r"new \(ignored"),
        ({"code": None}, {".gitignore": "code", "code": "mine"}, "in the way"),
    ],
)
def test_taking_back_is_refused_when_it_would_change_no_file(history, turn, later, why):
    history.git("config", "firstbad.maxFileSize", "100")
    checkpoint(history, {"code": "a"})
    point = checkpoint(history, turn)
    history.write(later)
    before = files_of(history)
    with pytest.raises(FirstbadError, match=f"not taken back.*{why}"):
        take_back(history, point)
    assert files_of(history) == before
    with pytest.raises(FirstbadError, match="no rewind to undo"):
        undo(history)


def test_the_part_of_a_turn_that_cannot_be_taken_back_is_listed(history):
    checkpoint(history, {"code": "a"})
    point = checkpoint(history, {"code": "b", "settings": "b"})
    history.write({".gitignore": "settings"})
    done = take_back(history, point)
    assert (done.written, list(done.left_alone)) == (["code"], ["settings"])
